//! Distilling labelled frames into the `compact` detector.

use std::sync::Arc;

use anyhow::{Result, ensure};
use gamma_grounding::{
    compact::CompactDetector,
    detector::Detector,
    labels::{
        Labelled, Score,
        training::{Trained, Training},
    },
};
use gamma_models::compact::{ClassBox, Compact, Example, Recipe};
use gamma_tasks::pack::Pack;
use gamma_world::window::Detection;

pub fn run(
    training: Training,
    pack: &Arc<Pack>,
    mut frames: Vec<Labelled>,
    progress: impl FnMut(u32, f64),
) -> Result<Trained> {
    let device = gamma_models::device(&training.device)?;
    log::info!("training on {device:?}, with {} labelled frames", frames.len());
    let mut held_out = frames.split_off(frames.len() - (frames.len() as f64 * training.held_out).round() as usize);
    let its = pack.spec().classes.iter().filter(|(_, class)| class.is_for_compact());
    let (classes, frame): (Vec<String>, _) = (its.map(|(name, _)| name.clone()).collect(), pack.spec().frame);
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
    let Training { steps, batch, seed, earlier, .. } = training;
    let model = Compact::train(
        Recipe { classes, frame: [frame.height, frame.width], steps, batch, seed, device, earlier },
        &examples,
        progress,
    )?;

    let weights = model.to_bytes()?;
    let (mut detector, mut score) = (CompactDetector::new(&weights, pack)?, Score::default());
    for labelled in &mut held_out {
        let found = detector.detect(&labelled.frame)?;
        score.add(&labelled.boxes, &found);
        labelled.boxes = found;
    }
    Ok(Trained { weights, score, held_out })
}
