//! What SAM 2.1 makes of a video, and how long that takes.

use std::{path::PathBuf, rc::Rc, time::Instant};

use anyhow::{Context, Result};
use gamma_models::{Compute, sam2::Sam2};
use serde::Deserialize;
use serde_json::{Value, json};
use tch::{Device, Tensor};

use crate::Tensors;

#[derive(Deserialize)]
pub struct Job {
    model: String,
    side: u32,
    pictures: Vec<PathBuf>,
    /// In the first picture: left, top, right and bottom, from 0 to 1.
    boxes: Vec<[f32; 4]>,
    /// How often the video is tracked. The last time is the one that is timed.
    passes: u32,
}

impl Job {
    pub fn run(self, compute: &Rc<Compute>, tensors: &mut Tensors) -> Result<Value> {
        let model = Sam2::load(compute, &self.model)?;
        let scale = model.scale(self.side)?;
        let pictures = self.pictures.iter().map(|it| Ok(image::open(it)?.into_rgb8())).collect::<Result<Vec<_>>>()?;
        let (first, rest) = pictures.split_first().context("there is no picture")?;

        let (mut logits, mut seconds) = (vec![], 0.0);
        for _ in 0..self.passes {
            let features = model.look(&scale, first);
            let outlined: Vec<_> = self.boxes.iter().map(|edges| model.outline(&scale, &features, *edges)).collect();
            let mut things: Vec<_> = outlined.iter().map(|it| model.mark(&scale, &features, it)).collect();
            logits = vec![Tensor::cat(&outlined.iter().map(|it| it.logits()).collect::<Vec<_>>(), 0).to(Device::Cpu)];
            let began = Instant::now();
            for picture in rest {
                let found = model.follow(&scale, &model.look(&scale, picture), &mut Vec::from_iter(&mut things));
                logits.push(found.logits().to(Device::Cpu));
            }
            seconds = began.elapsed().as_secs_f64();
        }
        tensors.push(("logits".into(), Tensor::stack(&logits, 0)));
        Ok(json!({ "frame_ms": 1000.0 * seconds / rest.len() as f64 }))
    }
}
