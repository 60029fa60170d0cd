//! SAM 2.1 (Ravi et al., 2024): from a box round a thing in one frame to its mask in the frames that follow.

mod blocks;
mod config;
mod decoder;
mod hiera;
mod memory;
mod memory_attention;
mod memory_encoder;
mod neck;
mod positions;
mod prompt;
mod two_way;

use std::rc::Rc;

use anyhow::{Result, ensure};
use config::{Config, MEMORY_WIDTH, STRIDE, WIDTH};
use decoder::{Cue, Decoded, MaskDecoder};
use hiera::Hiera;
use image::{GrayImage, RgbImage};
pub use memory::Memories;
use memory::{Ages, Memory};
use memory_attention::MemoryAttention;
use memory_encoder::MemoryEncoder;
pub use neck::Features;
use neck::Neck;
use positions::{columns_and_rows, fourier, sine_grid};
use prompt::PromptEncoder;
use serde::de::IgnoredAny;
use tch::{Device, Kind, Tensor};

use crate::{
    Compute,
    checkpoint::{Checkpoint, Tensors},
    ops::rotary::Turns,
    pixels::Preprocessor,
};

/// The coarsest map has a cell for this many pixels, so a picture's side is a multiple of it.
pub const SIDE_STEP: u32 = 32;
const ROPE_THETA: f64 = 10_000.0;
/// How much of its position a token carries into the memory attention.
const POSITION_WEIGHT: f64 = 0.1;

/// All that depends on the side of the square that a picture is stretched to.
pub struct Scale {
    side: i64,
    patch_positions: Tensor,
    token_positions: Tensor,
    memory_positions: Tensor,
    decoder_positions: Tensor,
    turns: Turns,
}

/// Things in one frame.
pub struct Masks(Decoded);

impl Masks {
    /// `[things, side / 4, side / 4]`, positive on the thing.
    pub fn logits(&self) -> &Tensor {
        &self.0.logits
    }

    /// For each thing, a picture of this size that is 255 on it and 0 elsewhere.
    pub fn pictures(&self, width: u32, height: u32) -> Result<Vec<GrayImage>> {
        let is_on = resized(&self.0.logits, [height.into(), width.into()]).gt(0.0);
        let bytes = Vec::<u8>::try_from((is_on.to_kind(Kind::Uint8) * 255).flatten(0, -1).to(Device::Cpu))?;
        let each = bytes.chunks((width * height) as usize);
        Ok(each.filter_map(|bytes| GrayImage::from_raw(width, height, bytes.to_vec())).collect())
    }
}

pub struct Sam2 {
    compute: Rc<Compute>,
    trained_side: u32,
    preprocessor: Preprocessor,
    backbone: Hiera,
    neck: Neck,
    prompt_encoder: PromptEncoder,
    mask_decoder: MaskDecoder,
    memory_attention: MemoryAttention,
    memory_encoder: MemoryEncoder,
    ages: Ages,
    no_memory_embedding: Tensor,
    picture_directions: Tensor,
}

impl Sam2 {
    /// `name` is a folder or a hub name. No weight takes a gradient, so none is ever recorded.
    pub fn load(compute: &Rc<Compute>, name: &str) -> Result<Self> {
        let checkpoint = Checkpoint::open(name)?;
        let config = Config::read(&checkpoint)?;
        let settings = ["video_preprocessor_config.json", "preprocessor_config.json"];
        let (preprocessor, IgnoredAny) = Preprocessor::load_from(&checkpoint, &settings, compute, false)?;
        let tensors = Tensors::of_model(&checkpoint)?;
        let (model, hiera) = (tensors.on(compute), &config.vision_config.backbone_config);
        Ok(Self {
            compute: Rc::clone(compute),
            trained_side: config.image_size.try_into()?,
            preprocessor,
            backbone: Hiera::load(&model.at("vision_encoder.backbone"), hiera)?,
            neck: Neck::load(&model, hiera.embed_dim_per_stage)?,
            prompt_encoder: PromptEncoder::load(&model.at("prompt_encoder"))?,
            mask_decoder: MaskDecoder::load(&model, &config.mask_decoder_config)?,
            memory_attention: MemoryAttention::load(&model.at("memory_attention"), &config)?,
            memory_encoder: MemoryEncoder::load(&model, &config)?,
            ages: Ages::load(&model, &config)?,
            no_memory_embedding: model.get("no_memory_embedding", &[1, 1, WIDTH])?,
            picture_directions: model.get_f32("shared_image_embedding.positional_embedding", &[2, WIDTH / 2])?,
        })
    }

    /// Attends to no more than this many recent frames, beside the marked one. Fewer are faster.
    pub fn limit_recall(&mut self, recent_frames: usize) {
        self.ages.recent_frames = self.ages.recent_frames.min(recent_frames);
    }

    /// The side at which it was trained, and at which it outlines best.
    pub fn trained_side(&self) -> u32 {
        self.trained_side
    }

    pub fn scale(&self, side: u32) -> Result<Scale> {
        ensure!(side > 0 && side.is_multiple_of(SIDE_STEP), "SAM 2 takes a side that is a multiple of {SIDE_STEP}");
        let (compute, side) = (&*self.compute, i64::from(side));
        let across = side / STRIDE;
        let places = columns_and_rows(compute, across);
        Ok(Scale {
            side,
            patch_positions: self.backbone.positions(side, compute.kind),
            token_positions: compute.adopt(&(sine_grid(compute, across, WIDTH) * POSITION_WEIGHT)),
            memory_positions: compute.adopt(&sine_grid(compute, across, MEMORY_WIDTH)),
            decoder_positions: compute.adopt(&fourier(&((&places + 0.5) / across as f64), &self.picture_directions)),
            turns: Turns::new(compute, &places, WIDTH, ROPE_THETA),
        })
    }

    pub fn look(&self, scale: &Scale, picture: &RgbImage) -> Features {
        let bytes = self.preprocessor.resize(picture, [scale.side; 2]).to(self.compute.device);
        let pixels = self.compute.adopt(&self.preprocessor.normalise(&bytes)).unsqueeze(0);
        self.neck.forward(&self.backbone.forward(&pixels, &scale.patch_positions))
    }

    /// The one thing in a box. The edges are left, top, right and bottom, from 0 to 1.
    pub fn outline(&self, scale: &Scale, features: &Features, edges: [f32; 4]) -> Masks {
        let picture = features.coarse.flatten(1, 2) + &self.no_memory_embedding;
        self.decode(scale, features, &picture, &self.prompt_encoder.of_box(edges, scale.side), Cue::Box)
    }

    /// Starts to follow a thing that was outlined in this frame, at any scale.
    pub fn mark(&self, scale: &Scale, features: &Features, Masks(outlined): &Masks) -> Memories {
        let mask = resized(&outlined.logits, [scale.side; 2]).gt(0.0).to_kind(Kind::Float);
        let tokens = self.memory_encoder.forward(features, &mask, &outlined.is_in_view).get(0);
        Memories::new(Memory { tokens, pointer: outlined.pointers.get(0) })
    }

    /// Tells it of a frame in which an earlier run found this mask, so that following goes on from there.
    pub fn remind(&self, scale: &Scale, features: &Features, mask: &GrayImage, memories: &mut Memories) {
        let mask = Tensor::from_slice(mask.as_raw()).view([1, mask.height().into(), -1]).to(self.compute.device);
        let is_in_view = mask.gt(0).any().view([1, 1]);
        let mask = resized(&(mask.to_kind(Kind::Float) / 255.0), [scale.side; 2]);
        let tokens = self.memory_encoder.forward(features, &mask, &is_in_view).get(0);
        self.ages.add(memories, Memory { tokens, pointer: memories.marked.pointer.shallow_clone() });
    }

    /// Finds each of at least one thing in the next frame, and remembers that frame.
    pub fn follow(&self, scale: &Scale, features: &Features, things: &mut [&mut Memories]) -> Masks {
        let recall = |memories: &&mut Memories| self.ages.recall(&self.compute, memories, &scale.memory_positions);
        let recalls: Vec<_> = things.iter().map(recall).collect();
        let tokens = features.coarse.flatten(1, 2) + &scale.token_positions;
        let pictures = self.memory_attention.forward(tokens, &recalls, &scale.turns);
        let Masks(found) = self.decode(scale, features, &pictures, &self.prompt_encoder.of_nothing(), Cue::Memory);

        let masks = resized(&found.logits, [scale.side; 2]).sigmoid();
        let tokens = self.memory_encoder.forward(features, &masks, &found.is_in_view);
        for (index, memories) in (0..).zip(things) {
            self.ages.add(memories, Memory { tokens: tokens.get(index), pointer: found.pointers.get(index) });
        }
        Masks(found)
    }

    fn decode(&self, scale: &Scale, features: &Features, pictures: &Tensor, prompt: &Tensor, cue: Cue) -> Masks {
        let pictures = pictures + &self.prompt_encoder.no_mask_embed;
        Masks(self.mask_decoder.forward(features, pictures, &scale.decoder_positions, prompt, cue))
    }
}

/// `[things, rows, cols]` at another size.
fn resized(maps: &Tensor, size: [i64; 2]) -> Tensor {
    maps.unsqueeze(1).upsample_bilinear2d(size, false, None, None).squeeze_dim(1)
}
