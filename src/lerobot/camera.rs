//! One of a data set's cameras. Its pictures are in videos, or in the tables.

use anyhow::{Result, bail, ensure};
use gamma_grounding::picture::Picture;
use gamma_storage::{
    cdr::Message,
    messages::{CompressedImage, Header, Image},
    video,
};
use gamma_text::suggestion;

use crate::{
    data_set::{DataSet, EPISODES_FOLDER},
    episode::{Episode, Episodes},
    info::Feature,
};

const PREFIX: &str = "observation.images.";
/// gamma needs a fixed camera, and one with any of these in its key moves with the hand.
const ON_THE_ARM: [&str; 3] = ["wrist", "hand", "gripper"];

#[derive(Clone)]
pub struct Camera {
    pub key: String,
    is_a_video: bool,
}

impl Camera {
    /// `named` is a key, with or without `observation.images.`. With none, it is the one fixed colour camera.
    pub fn find(data_set: &DataSet, named: Option<&str>) -> Result<Self> {
        let features = &data_set.info.features;
        let all: Vec<&str> = features.iter().filter(|(_, it)| is_in_colour(it)).map(|(key, _)| key.as_str()).collect();
        let root = data_set.root.display();
        ensure!(!all.is_empty(), "{root} has no colour camera");
        let is_meant = |key: &&str| match named {
            Some(name) => *key == name || key.strip_prefix(PREFIX) == Some(name),
            None => !ON_THE_ARM.iter().any(|word| key.contains(word)),
        };
        match (&all.iter().copied().filter(is_meant).collect::<Vec<_>>()[..], named) {
            (&[key], _) => Ok(Self { key: key.into(), is_a_video: features[key].dtype == "video" }),
            (_, Some(name)) => bail!("{root} has no camera `{name}`; {}", suggestion(name, all)),
            (_, None) => bail!("name the fixed camera of {root} with --camera:\n  {}", all.join("\n  ")),
        }
    }

    /// In their order, with where this camera has each.
    pub fn episodes<'a>(&'a self, data_set: &'a DataSet) -> Result<impl Iterator<Item = Result<Episode>> + Send + 'a> {
        let DataSet { root, info } = data_set;
        let tables = data_set.tables_in(EPISODES_FOLDER)?;
        ensure!(!tables.is_empty(), "{} has no episode, or its recording was not finalized", root.display());
        Ok(Episodes::new(root, info, self.is_a_video.then_some(&self.key), tables))
    }

    /// Gives each of an episode's frames, with its number.
    pub fn read(&self, episode: &Episode, mut visit: impl FnMut(u64, Picture) -> Result<()>) -> Result<()> {
        let header = |frame| Header { stamp: episode.stamp_of(frame), frame_id: String::new() };
        if let Some((path, from)) = &episode.video {
            let mut frame = 0;
            return video::read_part(path, *from, episode.fps, episode.frames, |image| {
                visit(frame, Picture::Raw(Image { header: header(frame), ..image }.to_cdr()))?;
                frame += 1;
                Ok(())
            });
        }
        let mut column = episode.columns([self.key.as_str()])?.remove(0);
        for frame in 0..episode.frames {
            let data = column.bytes()?.first().map(|bytes| bytes.data().to_vec()).unwrap_or_default();
            let image = CompressedImage { header: header(frame), format: String::new(), data };
            visit(frame, Picture::Compressed(image.to_cdr()))?;
        }
        Ok(())
    }
}

fn is_in_colour(feature: &Feature) -> bool {
    let is_depth = ["is_depth_map", "video.is_depth_map"].iter().any(|key| feature.info[*key] == true);
    ["video", "image"].contains(&feature.dtype.as_str()) && !is_depth && !feature.shape.contains(&1)
}
