//! A trail is the frames through which one box is followed, and the masks that it has left on disk.

use std::{io::Cursor, path::PathBuf};

use anyhow::{Context, Result};
use gamma_storage::files;
use image::{GrayImage, ImageFormat};

use crate::{digest, marks::Thing, marks_file::Edges, recording::Recording};

pub const MASKS_FOLDER: &str = "masks";

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
}

pub struct Trail<'a> {
    pub recording: &'a Recording,
    pub edges: Edges,
    pub marked: usize,
    /// Only a thing's first mark is followed back to the start.
    first: usize,
    /// The thing's next mark takes over after this frame.
    last: usize,
    /// Named by all that decides its masks, so that a changed box is followed anew and the others are not.
    pub folder: PathBuf,
}

impl<'a> Trail<'a> {
    /// One for each of a thing's boxes. `method` names the model and its settings.
    pub fn all_of(thing: &Thing, recording: &'a Recording, method: &str) -> Vec<Self> {
        let frames: Vec<usize> = thing.boxes.iter().map(|(time, _)| recording.frame_nearest(*time)).collect();
        let mut trails = vec![];
        for (index, (_, edges)) in thing.boxes.iter().enumerate() {
            let (marked, end) = (frames[index], frames.get(index + 1).copied().unwrap_or(recording.times.len()));
            let Some(edges) = *edges else { continue };
            if end > marked {
                let name =
                    digest(&format!("{method} {} {} {edges:?}", recording.frames_asked, recording.times[marked]));
                let folder = recording.folder.join(MASKS_FOLDER).join(name);
                let first = if marked == frames[0] { 0 } else { marked };
                trails.push(Self { recording, edges, marked, first, last: end - 1, folder });
            }
        }
        trails
    }

    pub fn covers(&self, frame: usize) -> bool {
        (self.first..=self.last).contains(&frame)
    }

    pub fn is_followed_into(&self, frame: usize, direction: Direction) -> bool {
        match direction {
            Direction::Forward => self.covers(frame) && frame > self.marked,
            Direction::Backward => self.covers(frame) && frame < self.marked,
        }
    }

    pub fn masks_missing(&self) -> usize {
        (self.first..=self.last).filter(|frame| !self.has_mask(*frame)).count()
    }

    pub fn has_mask(&self, frame: usize) -> bool {
        self.file(frame).exists()
    }

    pub fn mask(&self, frame: usize) -> Result<GrayImage> {
        let path = self.file(frame);
        Ok(image::open(&path).with_context(|| format!("cannot read {}; remove it", path.display()))?.into_luma8())
    }

    pub fn save_mask(&self, frame: usize, mask: &GrayImage) -> Result<()> {
        let mut png = Cursor::new(vec![]);
        mask.write_to(&mut png, ImageFormat::Png)?;
        files::replace_file(&self.file(frame), png.get_ref())
    }

    fn file(&self, frame: usize) -> PathBuf {
        self.recording.file_of(frame, &self.folder, "png")
    }
}
