//! The models as detectors and agents. A program links libtorch only if it names this crate.

mod compact;
mod qwen;
mod sam3;
mod train;

use std::{path::PathBuf, rc::Rc, sync::Arc};

use anyhow::Result;
pub use compact::CompactDetector;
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
use gamma_world::window::Detection;

pub const BACK_ENDS: BackEnds = BackEnds(Some(&Torch));

/// Two boxes that are closer than this, in the weaker one's sizes, are one object.
const SAME_OBJECT: f32 = 0.3;

struct Torch;

impl Learned for Torch {
    fn compact(&self, pack: &PackFolder) -> Result<Box<dyn Detector>> {
        Ok(Box::new(CompactDetector::load(pack)?))
    }

    fn sam3(&self, pack: &PackFolder, model: &Model) -> Result<Box<dyn Detector>> {
        Ok(Box::new(sam3::Sam3Detector::load(&pack.pack, model)?))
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

/// Two boxes of one class may be parts of a long thing. Those of two classes may be long things side by side.
fn is_same_object(stronger: &Detection, weaker: &Detection) -> bool {
    let sides =
        if stronger.class == weaker.class { [weaker.bounds().longer_side(); 2] } else { [weaker.height, weaker.width] };
    ((stronger.row - weaker.row) / sides[0]).hypot((stronger.col - weaker.col) / sides[1]) < SAME_OBJECT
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_things_side_by_side_are_two_objects() {
        let handle =
            |class: &str, row, col| Detection { class: class.into(), score: 0.7, row, col, height: 80.0, width: 10.0 };
        let top = handle("top drawer", 140.0, 100.0);
        assert!(!is_same_object(&top, &handle("middle drawer", 152.0, 120.0)));
        assert!(is_same_object(&top, &handle("middle drawer", 152.0, 101.0)));
    }
}
