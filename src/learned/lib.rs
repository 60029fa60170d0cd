//! The models as detectors and agents. A program links libtorch only if it names this crate.

mod qwen;
mod sam3;
mod train;

use std::{path::PathBuf, rc::Rc, sync::Arc};

use anyhow::Result;
use gamma_agents::LanguageModel;
use gamma_back_ends::{BackEnds, Learned, Model, ModelRequest};
use gamma_catalog::PackFolder;
use gamma_grounding::{
    detector::Detector,
    labels::{
        Labelled,
        training::{Trained, Training},
    },
};
use gamma_models::{Checkpoint, Compute, Device};
use gamma_tasks::pack::Pack;

pub const BACK_ENDS: BackEnds = BackEnds(Some(&Torch));

struct Torch;

impl Learned for Torch {
    fn sam3(&self, pack: &PackFolder, classes: &[String], model: &Model) -> Result<Box<dyn Detector>> {
        Ok(Box::new(sam3::Sam3Detector::load(&pack.pack, classes.into(), model)?))
    }

    fn qwen(&self, request: ModelRequest) -> Result<Box<dyn LanguageModel>> {
        Ok(Box::new(qwen::QwenAgent::load(request)?))
    }

    fn train(
        &self,
        training: Training,
        pack: &Arc<Pack>,
        frames: Vec<Labelled>,
        progress: &mut dyn FnMut(u32, f64),
    ) -> Result<Trained> {
        train::run(training, pack, frames, progress)
    }

    fn folder(&self, name: &str) -> Result<PathBuf> {
        let mut config = Checkpoint::open(&expand_home(name))?.find(&["adapter_config.json", "config.json"])?;
        config.pop();
        Ok(config)
    }

    fn file(&self, name: &str, file: &str) -> Result<Option<PathBuf>> {
        Checkpoint::open(&expand_home(name))?.find_optional(file)
    }
}

fn compute_for(Model { name, device, precision }: &Model) -> Result<Rc<Compute>> {
    let compute = Compute::new(device, precision)?;
    if device == "auto" && compute.device() == Device::Cpu {
        log::warn!(
            "libtorch finds no GPU, so {name} runs on the CPU, where it cannot keep up with a robot. \
             Check nvidia-smi, and run `scripts/libtorch --cuda`"
        );
    }
    log::info!("loading {name} on {compute}");
    Ok(compute)
}

fn expand_home(name: &str) -> String {
    gamma_catalog::expand_home(name).to_string_lossy().into()
}
