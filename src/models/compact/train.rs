//! Training from labelled frames.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use fastrand::Rng;
use tch::{
    Device, Tensor,
    nn::{AdamW, OptimizerConfig},
};

use super::{
    ClassBox, Compact,
    augment::{Warp, augment},
    loss::loss,
    to_input,
};

const PEAK_RATE: f64 = 4e-3;
const WARM_UP_SHARE: f64 = 0.05;

pub struct Example {
    pub rgb: Vec<u8>,
    pub boxes: Vec<ClassBox>,
}

pub struct Recipe {
    pub classes: Vec<String>,
    /// Height and width.
    pub frame: [u32; 2],
    pub steps: u32,
    pub batch: u32,
    pub seed: u64,
    pub device: Device,
    /// The bytes of weights to go on from.
    pub earlier: Option<Vec<u8>>,
}

impl Compact {
    /// `progress` gets each step's number and loss.
    pub fn train(recipe: Recipe, examples: &[Example], mut progress: impl FnMut(u32, f64)) -> Result<Self> {
        ensure!(examples.iter().any(|example| !example.boxes.is_empty()), "no frame to train on has a box");
        tch::manual_seed(recipe.seed as i64);
        let mut rng = Rng::with_seed(recipe.seed);
        let model = match &recipe.earlier {
            Some(weights) => Self::from_bytes(weights, recipe.device)?,
            None => Self::untrained(recipe.classes.clone(), recipe.frame, recipe.device),
        };
        let fits = model.classes == recipe.classes && model.frame == recipe.frame;
        ensure!(fits, "the earlier weights have other classes or another frame than the pack; train with none");
        let mut optimizer = AdamW { wd: 0.02, ..AdamW::default() }.build(&model.variables, PEAK_RATE)?;

        for step in 1..=recipe.steps {
            let batch: Vec<&Example> = (0..recipe.batch).map(|_| &examples[rng.usize(..examples.len())]).collect();
            let warps: Vec<Warp> = batch.iter().map(|_| Warp::random(&mut rng, recipe.frame)).collect();
            let moved =
                |(example, warp): (&&Example, &Warp)| example.boxes.iter().filter_map(|it| warp.apply(it)).collect();
            let labels: Vec<Vec<ClassBox>> = batch.iter().zip(&warps).map(moved).collect();
            let frames = batch.iter().map(|example| model.to_tensor(&example.rgb)).collect::<Result<Vec<_>>>()?;
            let frames = augment(&to_input(&Tensor::stack(&frames, 0)), &warps);

            let loss = loss(&model.network.forward(&frames, true), &labels)?;
            let done = f64::from(step) / f64::from(recipe.steps);
            optimizer.set_lr(PEAK_RATE * (done / WARM_UP_SHARE).min(1.0) * (0.5 + 0.5 * (PI * done).cos()));
            optimizer.backward_step_clip_norm(&loss, 10.0);
            let loss = loss.double_value(&[]);
            ensure!(loss.is_finite(), "training diverged at step {step}; try another seed");
            progress(step, loss);
        }
        Ok(model)
    }
}
