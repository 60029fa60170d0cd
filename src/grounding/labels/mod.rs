//! Labelled frames for training a detector: a folder of pictures with one COCO file.

mod coco;
mod score;
pub mod training;

use std::path::Path;

use anyhow::Result;
pub use coco::{LabelWriter, read};
use gamma_storage::files;
use gamma_vision::{Frame, decode, overlay, tile};
use gamma_world::window::Detection;
pub use score::{Score, Tally};

const SHEET_FRAMES: usize = 12;

pub struct Labelled {
    pub name: String,
    /// In the pack's frame, as are the boxes.
    pub frame: Frame,
    pub boxes: Vec<Detection>,
}

/// A few frames from across `all`, with their boxes, as a PNG file.
pub fn write_contact_sheet(path: &Path, all: &[Labelled]) -> Result<()> {
    let shown = all.iter().step_by(all.len().div_ceil(SHEET_FRAMES).max(1));
    let pictures = shown.map(|it| overlay::labelled(&it.frame, &it.boxes, &it.name)).collect::<Result<Vec<_>>>()?;
    files::create_file(path, &decode::to_png(&tile(&pictures, 4))?)
}
