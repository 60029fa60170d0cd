//! From a frame's features and a thing's mask to what later frames recall of them.

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{
    blocks::{Conv, pointwise},
    config::{CONV_EPSILON, Config, MEMORY_WIDTH, WIDTH},
    neck::Features,
};
use crate::{
    checkpoint::Weights,
    layers::{Activation, Linear, Mlp, Norm},
    ops::RUN,
};

/// The mask's channels, as its side is halved four times.
const MASK_WIDTHS: [i64; 5] = [1, 4, 16, 64, WIDTH];
const FUSER_KERNEL: i64 = 7;

/// A layer norm over few channels. The usual kernels give each pixel a warp or more, and would mostly idle.
struct NarrowNorm {
    weight: Tensor,
    bias: Tensor,
}

impl NarrowNorm {
    fn forward(&self, map: &Tensor) -> Tensor {
        let planes = map.permute([0, 3, 1, 2]).contiguous().to_kind(Kind::Float);
        let centred = &planes - planes.mean_dim(1, true, Kind::Float);
        let scale = (centred.square().mean_dim(1, true, Kind::Float) + CONV_EPSILON).rsqrt();
        self.bias.addcmul(&(centred * scale), &self.weight).to_kind(map.kind()).permute([0, 2, 3, 1])
    }
}

enum MaskNorm {
    Narrow(NarrowNorm),
    Wide(Norm),
}

struct MaskLayer {
    conv: Conv,
    layer_norm: MaskNorm,
}

impl MaskLayer {
    fn load(weights: &Weights, index: i64) -> Result<Self> {
        let (inputs, outputs) = (MASK_WIDTHS[index as usize], MASK_WIDTHS[index as usize + 1]);
        let layer_norm = if outputs <= 2 * RUN {
            let plane = |name| anyhow::Ok(weights.at("layer_norm").get_f32(name, &[outputs])?.view([outputs, 1, 1]));
            MaskNorm::Narrow(NarrowNorm { weight: plane("weight")?, bias: plane("bias")? })
        } else {
            MaskNorm::Wide(Norm::layer(weights, "layer_norm", outputs, CONV_EPSILON)?)
        };
        Ok(Self { conv: Conv::load(&weights.at("conv"), [inputs, outputs], 3, 2, 1)?, layer_norm })
    }

    fn forward(&self, map: &Tensor) -> Tensor {
        let convolved = self.conv.forward(map);
        let normed = match &self.layer_norm {
            MaskNorm::Narrow(norm) => norm.forward(&convolved),
            MaskNorm::Wide(norm) => norm.forward(&convolved),
        };
        normed.gelu("none")
    }
}

/// A ConvNeXt block.
struct FuserLayer {
    depthwise_conv: Conv,
    layer_norm: Norm,
    pointwise_convs: Mlp,
    scale: Tensor,
}

impl FuserLayer {
    fn load(weights: &Weights, inner: i64) -> Result<Self> {
        let names = ["pointwise_conv1", "pointwise_conv2"];
        Ok(Self {
            depthwise_conv: Conv::load(&weights.at("depthwise_conv"), [WIDTH, WIDTH], FUSER_KERNEL, 1, WIDTH)?,
            layer_norm: Norm::layer(weights, "layer_norm", WIDTH, CONV_EPSILON)?,
            pointwise_convs: Mlp::load(weights, &names, &[WIDTH, inner, WIDTH], Activation::Gelu)?,
            scale: weights.get("scale", &[WIDTH])?,
        })
    }

    fn forward(&self, map: &Tensor) -> Tensor {
        let mixed = self.pointwise_convs.forward(&self.layer_norm.forward(&self.depthwise_conv.forward(map)));
        map.addcmul(&mixed, &self.scale)
    }
}

pub struct MemoryEncoder {
    mask_layers: Vec<MaskLayer>,
    final_conv: Linear,
    feature_projection: Linear,
    memory_fuser: Vec<FuserLayer>,
    projection: Linear,
    occlusion_embedding: Tensor,
    mask_scale: f64,
    mask_bias: f64,
}

impl MemoryEncoder {
    pub fn load(model: &Weights, config: &Config) -> Result<Self> {
        let weights = model.at("memory_encoder");
        let fuser_layer = |weights: &Weights, _| FuserLayer::load(weights, config.memory_fuser_intermediate_dim);
        Ok(Self {
            mask_layers: weights.each("mask_downsampler.layers", MASK_WIDTHS.len() as i64 - 1, MaskLayer::load)?,
            final_conv: pointwise(&weights, "mask_downsampler.final_conv", WIDTH, WIDTH)?,
            feature_projection: pointwise(&weights, "feature_projection", WIDTH, WIDTH)?,
            memory_fuser: weights.each("memory_fuser.layers", config.memory_fuser_num_layers, fuser_layer)?,
            projection: pointwise(&weights, "projection", WIDTH, MEMORY_WIDTH)?,
            occlusion_embedding: model.get("occlusion_spatial_embedding_parameter", &[1, MEMORY_WIDTH])?,
            mask_scale: config.sigmoid_scale_for_mem_enc,
            mask_bias: config.sigmoid_bias_for_mem_enc,
        })
    }

    /// From `[things, side, side]`, between 0 and 1, to `[things, tokens, 64]`.
    pub fn forward(&self, features: &Features, masks: &Tensor, is_in_view: &Tensor) -> Tensor {
        let kind = features.coarse.kind();
        let masks = (masks * self.mask_scale + self.mask_bias).to_kind(kind).unsqueeze(3);
        let masks = self.final_conv.forward(&self.mask_layers.iter().fold(masks, |map, layer| layer.forward(&map)));
        let joined = masks + self.feature_projection.forward(&features.coarse);
        let fused = self.memory_fuser.iter().fold(joined, |map, layer| layer.forward(&map));
        let occlusion = is_in_view.logical_not().to_kind(kind) * &self.occlusion_embedding;
        // The reference keeps memories in bf16, whatever the model's precision.
        (self.projection.forward(&fused).flatten(1, 2) + occlusion.unsqueeze(1)).to_kind(Kind::BFloat16).to_kind(kind)
    }
}
