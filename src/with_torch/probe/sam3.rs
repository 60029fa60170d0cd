//! What SAM 3 makes of one picture.

use std::{path::PathBuf, rc::Rc};

use anyhow::Result;
use gamma_models::{Compute, sam3::Sam3};
use serde::Deserialize;
use serde_json::{Value, json};
use tch::Tensor;

use crate::Tensors;

#[derive(Deserialize)]
pub struct Job {
    model: String,
    picture: PathBuf,
    phrases: Vec<String>,
    /// The queries whose masks are wanted.
    masks: Vec<usize>,
}

impl Job {
    pub fn run(self, compute: &Rc<Compute>, tensors: &mut Tensors) -> Result<Value> {
        let mut model = Sam3::load(compute, &self.model, &self.phrases.iter().map(String::as_str).collect::<Vec<_>>())?;
        // Another picture first, so that on a GPU the answer is a graph's.
        model.detect(&image::RgbImage::new(64, 64))?;
        let found = model.detect(&image::open(&self.picture)?.into_rgb8())?;
        let answers: Vec<f32> = found.iter().flat_map(|it| [it.col, it.row, it.width, it.height, it.score]).collect();
        let masks =
            (0..self.phrases.len()).map(|phrase| model.masks(phrase, &self.masks)).collect::<Result<Vec<_>>>()?;
        let (pixels, tokens) = model.inputs();
        tensors.extend([
            ("answers".into(), Tensor::from_slice(&answers).view([self.phrases.len() as i64, -1, 5])),
            ("masks".into(), Tensor::stack(&masks, 0)),
            ("pixels".into(), pixels),
        ]);
        Ok(json!({ "tokens": tokens }))
    }
}
