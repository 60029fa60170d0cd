//! Training the detector on scenes that are made from the shots, and scoring it on shots that it has not seen.

use std::{fs, path::Path, sync::Arc};

use anyhow::Result;
use fastrand::Rng;
use gamma_grounding::{
    compact::CompactDetector,
    detector::Detector,
    labels::{Score, training::MAX_WEIGHT_BYTES},
};
use gamma_models::compact::{Recipe, Trainer};
use gamma_storage::files;
use gamma_tasks::pack::Pack;
use rayon::prelude::*;

use crate::{scenes::Scenes, shot::Shot};

pub const BATCH: u32 = 8;
/// A few minutes of training go further from layers that know edges and shapes. These were learnt on RoboMemArena.
const HEAD_START: &[u8] = include_bytes!("head_start.safetensors");
/// The least precision and recall of a class that goes unremarked.
const WELL_LEARNT: f64 = 0.7;
const STEPS_A_CHECKPOINT: u32 = 100;

/// Gives the weights. `checkpoints` is a folder of this lesson and recipe alone, from which a later run goes on.
pub fn train(
    mut recipe: Recipe,
    scenes: &Scenes,
    checkpoints: &Path,
    progress: &mut dyn FnMut(u32),
) -> Result<Vec<u8>> {
    let file_of = |step: u32| checkpoints.join(format!("{step}.safetensors"));
    let mut saved = (1..=recipe.steps).rfind(|step| is_saved(*step, recipe.steps) && file_of(*step).exists());
    if let Some(step) = saved {
        log::info!("going on from step {step} of an earlier run");
        recipe.earlier = Some(files::read_bytes(&file_of(step), MAX_WEIGHT_BYTES)?);
    }
    let mut trainer = Trainer::new(&recipe)?;
    if saved.is_none() {
        trainer.borrow_layers(HEAD_START)?;
    }
    for step in saved.unwrap_or(0) + 1..=recipe.steps {
        // A step's scenes depend on its number alone, whichever run or thread makes them.
        let mut rng = Rng::with_seed(recipe.seed.rotate_left(32) ^ u64::from(step));
        let rngs: Vec<Rng> = (0..recipe.batch).map(|_| rng.fork()).collect();
        let crops: Vec<_> = rngs.into_par_iter().map(|mut rng| scenes.make(&mut rng)).collect();
        trainer.step(step, &crops)?;
        if is_saved(step, recipe.steps) {
            files::replace_file(&file_of(step), &trainer.model().to_bytes()?)?;
            if let Some(older) = saved.replace(step) {
                fs::remove_file(file_of(older))?;
            }
        }
        progress(step);
    }
    trainer.model().to_bytes()
}

fn is_saved(step: u32, steps: u32) -> bool {
    step.is_multiple_of(STEPS_A_CHECKPOINT) || step == steps
}

/// Against SAM's masks, as the pack will run it.
pub fn score(weights: &[u8], pack: &Arc<Pack>, classes: &[String], held_out: &[Shot]) -> Result<Score> {
    let mut detector = CompactDetector::new(weights, pack)?;
    let mut score = Score::of_classes(classes);
    for shot in held_out {
        let mut found = detector.detect(&shot.picture)?;
        found.retain(|it| shot.unlabelled.iter().all(|class| classes[*class] != it.class));
        score.add(&shot.boxes(classes), &found);
    }
    Ok(score)
}

/// What the user should know of a score before trusting the pack.
pub fn doubts(score: &Score) -> Vec<String> {
    let mut doubts = vec![];
    for (class, tally) in score.by_class() {
        if tally.labels == 0 {
            doubts.push(format!("`{class}` is in no held-out frame, so it is untested. Follow more --frames"));
        } else if f64::from(tally.hits) < WELL_LEARNT * f64::from(tally.labels.max(tally.detections)) {
            doubts.push(format!("`{class}` is not well learnt. Look through its masks, or train with more --steps"));
        }
    }
    doubts
}
