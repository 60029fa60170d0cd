//! Choosing the detector, the writer and the reasoner by name.

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::{Context, Result, anyhow, bail, ensure};
use gamma_memory::{
    agents::{PlanReasoner, Reasoner, RulesWriter, Writer},
    language::{self, LanguageModel, ModelReasoner, ModelWriter, NOTHING, Reader},
    pack::Pack,
    setup::Setting,
    yaml::suggestion,
};
use gamma_storage::files;

use crate::{
    catalog::PackFolder,
    chat::Server,
    conditions::{self, Conditions},
    detector::{Color, Detector, DetectorOrTopic},
    labels::{
        Labelled,
        training::{Trained, Training},
    },
    outside::{self, Timeouts, TopicDetector},
};

pub const DETECTORS: [&str; 4] = ["compact", "color", "sam3", outside::NAME];
pub const WRITERS: [&str; 3] = ["rules", QWEN, OPENAI];
pub const REASONERS: [&str; 3] = ["plan", QWEN, OPENAI];
pub const QWEN: &str = "qwen";
pub const OPENAI: &str = "openai";
pub const PRECISIONS: [&str; 3] = ["auto", "f32", "bf16"];

pub const SAM3_MODEL: &str = "facebook/sam3";
pub const QWEN_MODEL: &str = "Qwen/Qwen3.5-9B";
pub const CONTEXT: &str = "8192";

/// For a server's schema. The harness raises what does not fit.
const MOST_LINES: usize = 8;

/// A large model, and where it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// A folder or a hub name.
    pub name: String,
    pub device: String,
    pub precision: String,
}

/// How an agent uses its language model.
#[derive(Clone, Debug)]
pub struct Agent {
    pub model: Model,
    pub context: usize,
    /// Empty for none.
    pub adapter: String,
    /// Whether the adapter is served under other conditions than it was trained for.
    pub forces_adapter: bool,
    pub is_constrained: bool,
    pub checks_drafts: bool,
    pub server: Server,
}

/// An agent's place at its model.
pub struct Seat<'a> {
    pub role: &'static str,
    pub agent: &'a Agent,
    /// Every answer that it can give.
    pub pattern: String,
    /// Every line of one.
    pub line_pattern: String,
    pub most_lines: usize,
    /// The height and width of the frames that it is shown, if any.
    pub frame: Option<[u32; 2]>,
}

/// The back ends that need libtorch.
pub trait Learned: Sync {
    fn compact(&self, pack: &PackFolder) -> Result<Box<dyn Detector>>;
    fn sam3(&self, pack: &PackFolder, model: &Model) -> Result<Box<dyn Detector>>;
    fn qwen(&self, seat: Seat) -> Result<Box<dyn LanguageModel>>;
    /// `progress` gets each step and its loss.
    fn train(
        &self,
        training: Training,
        pack: &Arc<Pack>,
        frames: Vec<Labelled>,
        progress: &mut dyn FnMut(u32, f64),
    ) -> Result<Trained>;
    /// Where a loaded model's or adapter's files are.
    fn folder(&self, name: &str) -> Result<PathBuf>;
    /// A file of a model or an adapter, if it has that.
    fn file(&self, name: &str, file: &str) -> Result<Option<PathBuf>>;
}

/// A program links libtorch only if it fills this.
#[derive(Clone, Copy)]
pub struct BackEnds(pub Option<&'static dyn Learned>);

pub const WITHOUT_TORCH: BackEnds = BackEnds(None);

impl BackEnds {
    /// An empty name is the pack's own choice.
    pub fn detector(self, name: &str, pack: &PackFolder, sam3: &Model) -> Result<Box<dyn Detector>> {
        match detector_name(name, pack) {
            "color" => Ok(Box::new(Color::new(&pack.pack)?)),
            "compact" => self.learned("the compact detector")?.compact(pack),
            "sam3" => self.learned("the sam3 detector")?.sam3(pack, sam3),
            outside::NAME => bail!(
                "the `topic` detector has boxes only for the frames of the grounding node or of a replay, and cannot \
                 look at these pictures; name `compact`, `color` or `sam3` here"
            ),
            name => bail!("`{name}` is no detector; {}", suggestion(name, DETECTORS)),
        }
    }

    /// The same, for a command that can also read the boxes from a topic.
    pub fn detector_or_topic(self, name: &str, pack: &PackFolder, sam3: &Model) -> Result<DetectorOrTopic> {
        if detector_name(name, pack) == outside::NAME {
            let topic = TopicDetector::new(&pack.pack, outside::DEFAULT_TOPIC, Timeouts::default());
            return Ok(DetectorOrTopic::Topic(Box::new(topic)));
        }
        self.detector(name, pack, sam3).map(DetectorOrTopic::Detector)
    }

    /// `name` is one of [`WRITERS`].
    pub fn writer(self, name: &str, folder: &PackFolder, agent: &Agent) -> Result<Box<dyn Writer>> {
        let pack = &folder.pack;
        agent.warn_if_unused("writer", name);
        if !is_a_model(name) {
            return Ok(Box::new(RulesWriter(pack.clone())));
        }
        let (reader, frame) = (Reader::new(pack)?, pack.spec().frame);
        let seat = Seat {
            role: "writer",
            agent,
            pattern: reader.writers_pattern(),
            line_pattern: format!("{NOTHING}|{}", reader.events_pattern()),
            most_lines: MOST_LINES,
            frame: Some([frame.height, frame.width]),
        };
        let (model, detector) = self.language_model(name, folder, seat)?;
        let mut writer = ModelWriter::new(pack, reader, model);
        writer.detector = detector;
        Ok(Box::new(writer))
    }

    /// `name` is one of [`REASONERS`].
    pub fn reasoner(self, name: &str, folder: &PackFolder, agent: &Agent) -> Result<Box<dyn Reasoner>> {
        let pack = &folder.pack;
        agent.warn_if_unused("reasoner", name);
        if !is_a_model(name) {
            return Ok(Box::new(PlanReasoner(pack.clone())));
        }
        let reader = Reader::new(pack)?;
        let pattern = reader.reasoners_pattern();
        let seat = Seat { role: "reasoner", agent, line_pattern: pattern.clone(), pattern, most_lines: 1, frame: None };
        let (model, detector) = self.language_model(name, folder, seat)?;
        let mut reasoner = ModelReasoner::new(pack, reader, model);
        reasoner.detector = detector;
        Ok(Box::new(reasoner))
    }

    /// With the detector that it must have, which only a window can show.
    fn language_model(
        self,
        name: &str,
        pack: &PackFolder,
        seat: Seat,
    ) -> Result<(Box<dyn LanguageModel>, Option<String>)> {
        language::prompts(&pack.pack).map_err(|why| anyhow!(why))?;
        if name == OPENAI {
            return Ok((seat.agent.server.for_agent(&seat)?, None));
        }
        let learned = self.learned(&format!("the qwen {}", seat.role))?;
        let detector = seat.agent.check_adapter(seat.role, pack, learned)?;
        Ok((learned.qwen(seat)?, detector))
    }

    /// What a record keeps of the weights of a detector that has been loaded.
    pub fn detector_models(self, detector: &str, pack: &PackFolder, sam3: &Model) -> Result<Vec<Setting>> {
        match (detector, &pack.pack.spec().detector.weights) {
            ("sam3", _) => Ok(vec![self.identity(&sam3.name)?]),
            ("compact", Some(weights)) => {
                Ok(vec![Setting::new(weights, files::fingerprint(&[pack.folder.join(weights)])?)])
            }
            _ => Ok(vec![]),
        }
    }

    /// The same for a writer or a reasoner.
    pub fn agent_models(self, name: &str, agent: &Agent) -> Result<Vec<Setting>> {
        if name == OPENAI {
            return Ok(vec![Setting::new(&agent.server.model, format!("served at {}", agent.server.url))]);
        }
        let models = [&agent.model.name, &agent.adapter].into_iter().filter(|it| name == QWEN && !it.is_empty());
        models.map(|model| self.identity(model)).collect()
    }

    /// In the hub's cache, a folder's name is its commit.
    fn identity(self, name: &str) -> Result<Setting> {
        let folder = fs::canonicalize(self.learned(name)?.folder(name)?)?;
        let mut weights = files::list(&folder)?;
        weights.retain(|path| path.extension().is_some_and(|it| it == "safetensors"));
        Ok(Setting::new(name, format!("{} in {}", files::fingerprint(&weights)?, folder.display())))
    }

    pub fn learned(self, what: &str) -> Result<&'static dyn Learned> {
        self.0.ok_or_else(|| anyhow!("{what} needs libtorch, and this gamma was built without it; see docs/install.md"))
    }
}

fn detector_name<'a>(name: &'a str, pack: &'a PackFolder) -> &'a str {
    if name.is_empty() { &pack.pack.spec().detector.default } else { name }
}

pub fn is_a_model(back_end: &str) -> bool {
    [QWEN, OPENAI].contains(&back_end)
}

impl Agent {
    /// Gives the detector that it must have. Under others it does worse, and no open-loop figure shows that.
    fn check_adapter(&self, role: &str, pack: &PackFolder, learned: &dyn Learned) -> Result<Option<String>> {
        let adapter = &self.adapter;
        if adapter.is_empty() {
            return Ok(None);
        }
        let file =
            learned.file(adapter, conditions::FILE).with_context(|| format!("cannot use the adapter {adapter}"))?;
        let Some(trained) = file.as_deref().map(Conditions::read).transpose()? else {
            log::warn!("{adapter} has no {}, so its tick, detector and prompts are not checked", conditions::FILE);
            return Ok(None);
        };
        if let Some(differences) = trained.differences_from(&Conditions::new(role, pack, &trained.detector)?) {
            let mismatch = format!("the adapter {adapter} was trained with {differences}");
            ensure!(self.forces_adapter, "{mismatch}. Train it again, or set `force_adapter` (--force-adapter)");
            log::warn!("{mismatch}");
        }
        Ok((!self.forces_adapter).then_some(trained.detector))
    }

    fn warn_if_unused(&self, role: &str, back_end: &str) {
        if back_end != QWEN && !self.adapter.is_empty() {
            log::warn!(
                "the {role} is `{back_end}`, which takes no adapter, so {} is not used; choose `qwen`",
                self.adapter
            );
        }
    }
}
