//! The back ends that need libtorch.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use gamma_agents::LanguageModel;
use gamma_catalog::PackFolder;
use gamma_grounding::{
    detector::Detector,
    labels::{
        Labelled,
        training::{Trained, Training},
    },
};
use gamma_tasks::pack::Pack;

use crate::agent::{Model, ModelRequest};

pub trait Learned: Sync {
    fn sam3(&self, pack: &PackFolder, classes: &[String], model: &Model) -> Result<Box<dyn Detector>>;
    fn qwen(&self, request: ModelRequest) -> Result<Box<dyn LanguageModel>>;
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
