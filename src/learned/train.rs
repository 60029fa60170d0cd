//! Distilling labelled frames into the `compact` detector.

use std::sync::Arc;

use anyhow::{Result, ensure};
use gamma_memory::{pack::Pack, window::Detection};
use gamma_models::{
    Device,
    compact::{ClassBox, Compact, Example, Recipe},
};
use gamma_pipeline::{
    detector::Detector,
    labels::{Labelled, Score},
};

use crate::compact::CompactDetector;
pub use crate::compact::MAX_WEIGHT_BYTES;

pub use gamma_models::device;

pub struct Training {
    pub steps: u32,
    pub batch: u32,
    pub seed: u64,
    pub device: Device,
    /// The share of frames that is held out. They are the last, as neighbouring frames are too alike to test on.
    pub held_out: f64,
    /// The bytes of weights to go on from.
    pub earlier: Option<Vec<u8>>,
}

pub struct Trained {
    pub weights: Vec<u8>,
    pub score: Score,
    /// The held-out frames, with the boxes that the new detector finds in them.
    pub held_out: Vec<Labelled>,
}

impl Training {
    pub fn run(self, pack: &Arc<Pack>, mut frames: Vec<Labelled>, progress: impl FnMut(u32, f64)) -> Result<Trained> {
        let mut held_out = frames.split_off(frames.len() - (frames.len() as f64 * self.held_out).round() as usize);
        let (classes, frame): (Vec<String>, _) = (pack.spec().classes.keys().cloned().collect(), pack.spec().frame);
        let is_labelled = |class: &&String| frames.iter().flat_map(|it| &it.boxes).any(|found| found.class == **class);
        let unlabelled: Vec<&str> = classes.iter().filter(|class| !is_labelled(class)).map(String::as_str).collect();
        ensure!(
            unlabelled.is_empty(),
            "no frame to train on has a box of {}; label some, or take the class out of the pack",
            unlabelled.join(", ")
        );

        let class_box = |&Detection { ref class, row, col, height, width, .. }: &Detection| {
            Some(ClassBox { class: classes.iter().position(|it| it == class)?, row, col, height, width })
        };
        let example =
            |it: Labelled| Example { boxes: it.boxes.iter().filter_map(class_box).collect(), rgb: it.frame.into_raw() };
        let examples: Vec<Example> = frames.into_iter().map(example).collect();
        let Self { steps, batch, seed, device, earlier, .. } = self;
        let model = Compact::train(
            Recipe { classes, frame: [frame.height, frame.width], steps, batch, seed, device, earlier },
            &examples,
            progress,
        )?;

        let weights = model.to_bytes()?;
        let (mut detector, mut score) = (CompactDetector::new(model, pack)?, Score::default());
        for labelled in &mut held_out {
            let found = detector.detect(&labelled.frame)?;
            score.add(&labelled.boxes, &found);
            labelled.boxes = found;
        }
        Ok(Trained { weights, score, held_out })
    }
}
