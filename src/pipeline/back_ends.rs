//! Choosing the detector, the writer and the reasoner by name.

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::{Result, anyhow, bail};
use gamma_memory::{
    agents::{PlanReasoner, Reasoner, RulesWriter, Writer},
    language::{self, LanguageModel, ModelReasoner, ModelWriter, Reader},
    pack::Pack,
    setup::Setting,
    yaml::suggestion,
};
use gamma_storage::files;

use crate::{
    catalog::PackFolder,
    detector::{Color, Detector},
    labels::{
        Labelled,
        training::{Trained, Training},
    },
};

pub const DETECTORS: [&str; 3] = ["compact", "color", "sam3"];
pub const WRITERS: [&str; 2] = ["rules", QWEN];
pub const REASONERS: [&str; 2] = ["plan", QWEN];
pub const QWEN: &str = "qwen";
pub const PRECISIONS: [&str; 3] = ["auto", "f32", "bf16"];

pub const SAM3_MODEL: &str = "facebook/sam3";
pub const QWEN_MODEL: &str = "Qwen/Qwen3.5-9B";
pub const CONTEXT: &str = "8192";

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
    pub is_constrained: bool,
    pub checks_drafts: bool,
}

/// An agent's place at its model.
pub struct Seat<'a> {
    pub role: &'static str,
    pub agent: &'a Agent,
    /// Every answer that it can give.
    pub pattern: String,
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
}

/// A program links libtorch only if it fills this.
#[derive(Clone, Copy)]
pub struct BackEnds(pub Option<&'static dyn Learned>);

pub const WITHOUT_TORCH: BackEnds = BackEnds(None);

impl BackEnds {
    /// An empty name is the pack's own choice.
    pub fn detector(self, name: &str, pack: &PackFolder, sam3: &Model) -> Result<Box<dyn Detector>> {
        match if name.is_empty() { &pack.pack.spec().detector.default } else { name } {
            "color" => Ok(Box::new(Color::new(&pack.pack)?)),
            "compact" => self.learned("the compact detector")?.compact(pack),
            "sam3" => self.learned("the sam3 detector")?.sam3(pack, sam3),
            name => bail!("`{name}` is no detector; {}", suggestion(name, DETECTORS)),
        }
    }

    /// `name` is one of [`WRITERS`].
    pub fn writer(self, name: &str, PackFolder { pack, .. }: &PackFolder, agent: &Agent) -> Result<Box<dyn Writer>> {
        if name != QWEN {
            agent.warn_if_unused("writer", name);
            return Ok(Box::new(RulesWriter(pack.clone())));
        }
        language::prompts(pack).map_err(|why| anyhow!(why))?;
        let (reader, frame) = (Reader::new(pack)?, pack.spec().frame);
        let seat =
            Seat { role: "writer", agent, pattern: reader.writers_pattern(), frame: Some([frame.height, frame.width]) };
        Ok(Box::new(ModelWriter::new(pack, reader, self.learned("the qwen writer")?.qwen(seat)?)))
    }

    /// `name` is one of [`REASONERS`].
    pub fn reasoner(
        self,
        name: &str,
        PackFolder { pack, .. }: &PackFolder,
        agent: &Agent,
    ) -> Result<Box<dyn Reasoner>> {
        if name != QWEN {
            agent.warn_if_unused("reasoner", name);
            return Ok(Box::new(PlanReasoner(pack.clone())));
        }
        language::prompts(pack).map_err(|why| anyhow!(why))?;
        let reader = Reader::new(pack)?;
        let seat = Seat { role: "reasoner", agent, pattern: reader.reasoners_pattern(), frame: None };
        Ok(Box::new(ModelReasoner::new(pack, reader, self.learned("the qwen reasoner")?.qwen(seat)?)))
    }

    /// What a record keeps of the weights of a detector that has been loaded.
    pub fn detector_models(self, detector: &dyn Detector, pack: &PackFolder, sam3: &Model) -> Result<Vec<Setting>> {
        match (detector.name(), &pack.pack.spec().detector.weights) {
            ("sam3", _) => Ok(vec![self.identity(&sam3.name)?]),
            ("compact", Some(weights)) => {
                Ok(vec![Setting::new(weights, files::fingerprint(&[pack.folder.join(weights)])?)])
            }
            _ => Ok(vec![]),
        }
    }

    /// The same for a writer or a reasoner.
    pub fn agent_models(self, name: &str, agent: &Agent) -> Result<Vec<Setting>> {
        let models = [&agent.model.name, &agent.adapter].into_iter().filter(|it| name == QWEN && !it.is_empty());
        models.map(|model| self.identity(model)).collect()
    }

    /// In the hub's cache, a folder's name is its commit.
    fn identity(self, name: &str) -> Result<Setting> {
        let folder = fs::canonicalize(self.learned(name)?.folder(name)?)?;
        let mut weights = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        weights.retain(|path| path.extension().is_some_and(|it| it == "safetensors"));
        weights.sort();
        Ok(Setting::new(name, format!("{} in {}", files::fingerprint(&weights)?, folder.display())))
    }

    pub fn learned(self, what: &str) -> Result<&'static dyn Learned> {
        self.0.ok_or_else(|| anyhow!("{what} needs libtorch, and this gamma was built without it; see docs/install.md"))
    }
}

impl Agent {
    fn warn_if_unused(&self, role: &str, back_end: &str) {
        if !self.adapter.is_empty() {
            log::warn!(
                "the {role} is `{back_end}`, which takes no adapter, so {} is not used; choose `qwen`",
                self.adapter
            );
        }
    }
}
