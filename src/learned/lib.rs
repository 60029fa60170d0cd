//! The models as back ends of the pipeline. A program links libtorch only if it names this crate.

mod compact;
pub mod train;

use anyhow::Result;
use compact::CompactDetector;
use gamma_pipeline::{
    catalog::PackFolder,
    detector::{self, Detector},
};

/// A [`detector::Factory`] with every back end.
pub fn detectors(name: &str, pack: &PackFolder) -> Result<Box<dyn Detector>> {
    match name {
        "compact" => Ok(Box::new(CompactDetector::load(pack)?)),
        _ => detector::without_torch(name, pack),
    }
}
