//! Making the back end of each kind, and naming its weights for a record.

use std::fs;

use anyhow::{Context, Result, anyhow, ensure};
use gamma_agents::{LanguageModel, ModelReasoner, ModelWriter, NOTHING, Reader};
use gamma_catalog::PackFolder;
use gamma_grounding::{
    box_source::DetectorOrTopic,
    detector::Detector,
    outside::{self, Timeouts, TopicDetector},
};
use gamma_harness::{
    agent::{Reasoner, Writer},
    built_in::{PlanReasoner, RulesWriter},
};
use gamma_storage::{files, setup::Setting};
use gamma_tasks::spec::AgentRole;
use gamma_world::detector::DetectorKind;

use crate::{
    agent::{Agent, Model, ModelRequest},
    conditions::{self, Conditions},
    detectors,
    kind::AgentKind,
    learned::Learned,
    served::Served,
};

/// For a server's schema. The harness raises what does not fit.
const MOST_LINES: usize = 8;

/// A program links libtorch only if it fills this.
#[derive(Clone, Copy)]
pub struct BackEnds(pub Option<&'static dyn Learned>);

pub const WITHOUT_TORCH: BackEnds = BackEnds(None);

/// A language model, and the detector that its adapter must have, which only a window can show.
type Loaded = (Box<dyn LanguageModel>, Option<String>);

impl BackEnds {
    /// With no kind, the pack's own choice.
    pub fn detector(self, kind: Option<DetectorKind>, pack: &PackFolder, sam3: &Model) -> Result<Box<dyn Detector>> {
        let chosen = kind.unwrap_or(pack.pack.spec().detector.default);
        detectors::load(chosen, pack, |classes| self.learned("the sam3 detector")?.sam3(pack, classes, sam3))
    }

    /// The same, for a command that can also read the boxes from a topic.
    pub fn detector_or_topic(
        self,
        kind: Option<DetectorKind>,
        pack: &PackFolder,
        sam3: &Model,
    ) -> Result<DetectorOrTopic> {
        if kind.unwrap_or(pack.pack.spec().detector.default) != DetectorKind::Topic {
            return self.detector(kind, pack, sam3).map(DetectorOrTopic::Detector);
        }
        let topic = TopicDetector::new(&pack.pack, outside::DEFAULT_TOPIC, Timeouts::default());
        Ok(DetectorOrTopic::Topic(Box::new(topic)))
    }

    pub fn writer(self, folder: &PackFolder, agent: &Agent) -> Result<Box<dyn Writer>> {
        let pack = &folder.pack;
        warn_of_an_unused_adapter(AgentRole::Writer, agent);
        if !agent.kind.is_a_model() {
            return Ok(Box::new(RulesWriter(pack.clone())));
        }
        let reader = Reader::new(pack)?;
        let frame = pack.spec().frame;
        let request = ModelRequest {
            role: AgentRole::Writer,
            agent,
            pattern: reader.writers_pattern(),
            line_pattern: format!("{NOTHING}|{}", reader.events_pattern()),
            most_lines: MOST_LINES,
            frame: Some([frame.height, frame.width]),
        };
        let (model, detector) = self.language_model(folder, request)?;
        let mut writer = ModelWriter::new(pack, reader, model);
        writer.detector = detector;
        Ok(Box::new(writer))
    }

    pub fn reasoner(self, folder: &PackFolder, agent: &Agent) -> Result<Box<dyn Reasoner>> {
        let pack = &folder.pack;
        warn_of_an_unused_adapter(AgentRole::Reasoner, agent);
        if !agent.kind.is_a_model() {
            return Ok(Box::new(PlanReasoner::new(pack.clone())));
        }
        let reader = Reader::new(pack)?;
        let pattern = reader.reasoners_pattern();
        let request = ModelRequest {
            role: AgentRole::Reasoner,
            agent,
            line_pattern: pattern.clone(),
            pattern,
            most_lines: 1,
            frame: None,
        };
        let (model, detector) = self.language_model(folder, request)?;
        let mut reasoner = ModelReasoner::new(pack, reader, model);
        reasoner.detector = detector;
        Ok(Box::new(reasoner))
    }

    fn language_model(self, pack: &PackFolder, request: ModelRequest) -> Result<Loaded> {
        if request.agent.kind == AgentKind::OpenAi {
            return Ok((Box::new(Served::new(&request)?), None));
        }
        let learned = self.learned(&format!("the qwen {}", request.role))?;
        let detector = check_adapter(&request, pack, learned)?;
        Ok((learned.qwen(request)?, detector))
    }

    /// What a record keeps of the weights of detectors that have been loaded.
    pub fn detector_models(self, kinds: &[DetectorKind], pack: &PackFolder, sam3: &Model) -> Result<Vec<Setting>> {
        let mut models = vec![];
        for kind in kinds {
            match (kind, &pack.pack.spec().detector.weights) {
                (DetectorKind::Sam3, _) => models.push(self.identity(&sam3.name)?),
                (DetectorKind::Compact, Some(weights)) => {
                    models.push(Setting::new(weights, files::fingerprint(&[pack.folder.join(weights)])?));
                }
                (DetectorKind::Compact | DetectorKind::Color | DetectorKind::Topic, _) => {}
            }
        }
        Ok(models)
    }

    /// The same for a writer or a reasoner.
    pub fn agent_models(self, agent: &Agent) -> Result<Vec<Setting>> {
        match agent.kind {
            AgentKind::BuiltIn => Ok(vec![]),
            AgentKind::OpenAi => Ok(vec![Setting::new(&agent.server.model, format!("served at {}", agent.server.url))]),
            AgentKind::Qwen => {
                let models = [&agent.model.name, &agent.adapter].into_iter().filter(|name| !name.is_empty());
                models.map(|name| self.identity(name)).collect()
            }
        }
    }

    /// In the hub's cache, a folder's name is its commit.
    fn identity(self, name: &str) -> Result<Setting> {
        let folder = fs::canonicalize(self.learned(name)?.folder(name)?)?;
        let mut weights = files::list(&folder)?;
        weights.retain(|path| path.extension().is_some_and(|it| it == "safetensors"));
        Ok(Setting::new(name, format!("{} in {}", files::fingerprint(&weights)?, folder.display())))
    }

    pub fn learned(self, what: &str) -> Result<&'static dyn Learned> {
        self.0.ok_or_else(|| lacks_libtorch(what))
    }
}

pub fn lacks_libtorch(what: &str) -> anyhow::Error {
    anyhow!("{what} needs libtorch, and this gamma was built without it; run `scripts/libtorch`, and build it again")
}

/// Gives the detector that the adapter must have. Under others it does worse, and no open-loop figure shows that.
fn check_adapter(
    ModelRequest { role, agent, .. }: &ModelRequest,
    pack: &PackFolder,
    learned: &dyn Learned,
) -> Result<Option<String>> {
    let adapter = &agent.adapter;
    if adapter.is_empty() {
        return Ok(None);
    }
    let file = learned.file(adapter, conditions::FILE).with_context(|| format!("cannot use the adapter {adapter}"))?;
    let Some(trained) = file.as_deref().map(Conditions::read).transpose()? else {
        log::warn!("{adapter} has no {}, so its tick, detector and prompts are not checked", conditions::FILE);
        return Ok(None);
    };
    if let Some(differences) = trained.differences_from(&Conditions::new(*role, pack, &trained.detector)?) {
        let mismatch = format!("the adapter {adapter} was trained with {differences}");
        ensure!(agent.forces_adapter, "{mismatch}. Train it again, or set `force_adapter` (--force-adapter)");
        log::warn!("{mismatch}");
    }
    Ok((!agent.forces_adapter).then_some(trained.detector))
}

fn warn_of_an_unused_adapter(role: AgentRole, Agent { kind, adapter, .. }: &Agent) {
    if *kind != AgentKind::Qwen && !adapter.is_empty() {
        log::warn!(
            "the {role} is `{}`, which takes no adapter, so {adapter} is not used; choose `qwen`",
            kind.name(role)
        );
    }
}
