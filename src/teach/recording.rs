//! The frames of a source that a pack keeps, so that it can be taught again without that source.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gamma_storage::files;
use gamma_vision::Frame;
use image::codecs::jpeg::JpegEncoder;
use serde::{Deserialize, Serialize};

use crate::{
    source::{Source, shrunk},
    survey::nearest,
};

/// SAM 2.1 sees no more than this.
const FRAME_SIDE: u32 = 1024;
const MASK_SIDE: u32 = 512;
const JPEG_QUALITY: u8 = 95;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// What marks call it.
    pub name: String,
    /// Of its source, and the name of its folder.
    pub id: String,
    /// The source's width and height.
    pub size: [u32; 2],
    /// The source's length, and the time of each kept frame, in its own seconds.
    pub seconds: f64,
    pub times: Vec<f64>,
    /// How many frames were asked for. Another number means other frames, and so other masks.
    pub frames_asked: usize,
    #[serde(skip)]
    pub folder: PathBuf,
}

impl Recording {
    pub fn contains(&self, [x, y]: [f64; 2]) -> bool {
        (0.0..=f64::from(self.size[0])).contains(&x) && (0.0..=f64::from(self.size[1])).contains(&y)
    }

    pub fn frame_nearest(&self, time: f64) -> usize {
        nearest(&self.times, time)
    }

    pub fn mask_size(&self) -> [u32; 2] {
        shrunk(self.size, MASK_SIDE)
    }

    /// Files are named by their time in microseconds, which stays as other frames are added.
    pub fn file_of(&self, frame: usize, folder: &Path, extension: &str) -> PathBuf {
        folder.join(format!("{:.0}.{extension}", self.times[frame] * 1e6))
    }

    pub fn frame_file(&self, frame: usize) -> PathBuf {
        self.file_of(frame, &self.folder.join("frames"), "jpg")
    }

    pub fn frame(&self, frame: usize) -> Result<Frame> {
        let path = self.frame_file(frame);
        let lost = || format!("cannot read {}; remove it, and name {} again", path.display(), self.name);
        Ok(image::open(&path).with_context(lost)?.into_rgb8())
    }

    /// Writes the frames that are not there yet.
    pub fn extract(&self, source: &Source) -> Result<()> {
        if (0..self.times.len()).all(|frame| self.frame_file(frame).exists()) {
            return Ok(());
        }
        source.read(shrunk(self.size, FRAME_SIDE), |time, picture| {
            let frame = self.frame_nearest(time);
            if (self.times[frame] - time).abs() > 1e-6 || self.frame_file(frame).exists() {
                return Ok(());
            }
            let mut jpeg = vec![];
            picture.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY))?;
            files::replace_file(&self.frame_file(frame), &jpeg)
        })
    }
}
