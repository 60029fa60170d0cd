//! Training from labelled frames.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use fastrand::Rng;
use image::RgbImage;
use tch::{
    Device, Kind, Tensor,
    nn::{AdamW, Optimizer, OptimizerConfig},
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

/// A piece of a frame that is trained on as it is.
pub struct Crop {
    pub picture: RgbImage,
    pub boxes: Vec<ClassBox>,
    /// The classes that it may show with no box.
    pub unlabelled: Vec<usize>,
}

/// A network and its optimiser, for a caller that makes each batch itself.
pub struct Trainer {
    model: Compact,
    optimizer: Optimizer,
    steps: u32,
}

impl Trainer {
    pub fn new(recipe: &Recipe) -> Result<Self> {
        tch::manual_seed(recipe.seed as i64);
        let model = match &recipe.earlier {
            Some(weights) => Compact::from_bytes(weights, recipe.device)?,
            None => Compact::untrained(recipe.classes.clone(), recipe.frame, recipe.device),
        };
        let fits = model.classes == recipe.classes && model.frame == recipe.frame;
        ensure!(fits, "the earlier weights have other classes or another frame than the pack; train with none");
        let optimizer = AdamW { wd: 0.02, ..AdamW::default() }.build(&model.variables, PEAK_RATE)?;
        Ok(Self { model, optimizer, steps: recipe.steps })
    }

    /// Starts from another detector's layers, all but the last, which is the only one that knows the classes.
    pub fn borrow_layers(&mut self, weights: &[u8]) -> Result<()> {
        let lender = Compact::from_bytes(weights, self.model.variables.device())?.variables.variables();
        let _no_grad = tch::no_grad_guard();
        for (name, mut variable) in self.model.variables.variables() {
            if !name.starts_with("head.") {
                variable.f_copy_(&lender[&name])?;
            }
        }
        Ok(())
    }

    pub fn model(&self) -> &Compact {
        &self.model
    }

    /// Takes the step with this number, counted from 1, on crops of one size. Gives its loss.
    pub fn step(&mut self, number: u32, crops: &[Crop]) -> Result<f64> {
        let to_tensor = |Crop { picture, .. }: &Crop| {
            Tensor::from_slice(picture.as_raw()).view([picture.height().into(), picture.width().into(), 3])
        };
        let device = self.model.variables.device();
        let frames = Tensor::f_stack(&crops.iter().map(to_tensor).collect::<Vec<_>>(), 0)?.to(device);
        let labels: Vec<_> = crops.iter().map(|crop| crop.boxes.clone()).collect();
        let classes = 0..self.model.classes.len();
        let is_labelled = crops.iter().flat_map(|crop| classes.clone().map(|it| !crop.unlabelled.contains(&it)));
        let is_labelled = Tensor::from_slice(&is_labelled.map(f32::from).collect::<Vec<_>>()).to(device);
        self.descend(number, &to_input(&frames), &labels, &is_labelled)
    }

    fn descend(&mut self, number: u32, frames: &Tensor, labels: &[Vec<ClassBox>], is_labelled: &Tensor) -> Result<f64> {
        let loss = loss(&self.model.network.forward(frames, true), labels, is_labelled)?;
        let done = f64::from(number) / f64::from(self.steps);
        self.optimizer.set_lr(PEAK_RATE * (done / WARM_UP_SHARE).min(1.0) * (0.5 + 0.5 * (PI * done).cos()));
        self.optimizer.backward_step_clip_norm(&loss, 10.0);
        let loss = loss.double_value(&[]);
        ensure!(loss.is_finite(), "training diverged at step {number}; try another seed");
        Ok(loss)
    }
}

impl Compact {
    /// `progress` gets each step's number and loss.
    pub fn train(recipe: Recipe, examples: &[Example], mut progress: impl FnMut(u32, f64)) -> Result<Self> {
        ensure!(examples.iter().any(|example| !example.boxes.is_empty()), "no frame to train on has a box");
        let (mut trainer, mut rng) = (Trainer::new(&recipe)?, Rng::with_seed(recipe.seed));
        let is_labelled =
            Tensor::ones([recipe.batch.into(), recipe.classes.len() as i64], (Kind::Float, recipe.device));
        for step in 1..=recipe.steps {
            let batch: Vec<&Example> = (0..recipe.batch).map(|_| &examples[rng.usize(..examples.len())]).collect();
            let warps: Vec<Warp> = batch.iter().map(|_| Warp::random(&mut rng, recipe.frame)).collect();
            let moved =
                |(example, warp): (&&Example, &Warp)| example.boxes.iter().filter_map(|it| warp.apply(it)).collect();
            let labels: Vec<Vec<ClassBox>> = batch.iter().zip(&warps).map(moved).collect();
            let frames = batch.iter().map(|it| trainer.model.to_tensor(&it.rgb)).collect::<Result<Vec<_>>>()?;
            let frames = augment(&to_input(&Tensor::stack(&frames, 0)), &warps);
            progress(step, trainer.descend(step, &frames, &labels, &is_labelled)?);
        }
        Ok(trainer.model)
    }
}
