//! The feature pyramid. Boxes need only its coarse level, and masks the two finer ones.

use anyhow::Result;
use tch::Tensor;

use super::{blocks::Convolution, config::Config};
use crate::checkpoint::Weights;

pub struct Level {
    scale_layers: Vec<Convolution>,
    proj1: Convolution,
    proj2: Convolution,
}

impl Level {
    /// The level that doubles the backbone's map 0, 1 or 2 times.
    pub fn load(neck: &Weights, config: &Config, doublings: i64) -> Result<Self> {
        let (weights, width) = (neck.at("fpn_layers").at(2 - doublings), config.width());
        let channels = |doubled: i64| config.vision_config.backbone_config.hidden_size >> doubled;
        let scale_layer = |at: i64| {
            let shape = [channels(at), channels(at + 1), 2, 2];
            Convolution::load(&weights, &format!("scale_layers.{}", 2 * at), shape, shape[1])
        };
        Ok(Self {
            scale_layers: (0..doublings).map(scale_layer).collect::<Result<_>>()?,
            proj1: Convolution::load(&weights, "proj1", [width, channels(doublings), 1, 1], width)?,
            proj2: Convolution::load(&weights, "proj2", [width, width, 3, 3], width)?,
        })
    }

    pub fn forward(&self, map: &Tensor) -> Tensor {
        let scaled = self.scale_layers.iter().enumerate().fold(map.shallow_clone(), |map, (at, layer)| {
            layer.transposed(&if at == 0 { map } else { map.gelu("none") })
        });
        self.proj2.forward(&self.proj1.forward(&scaled))
    }
}
