//! SAM 3's detector: boxes, scores and masks for a fixed list of phrases.

mod backbone;
mod blocks;
mod config;
mod decoder;
mod fusion;
mod masks;
mod neck;
mod positions;
mod scoring;
mod text;

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use backbone::Backbone;
use config::Config;
use decoder::Decoder;
use fusion::Fusion;
use image::RgbImage;
use masks::MaskDecoder;
use neck::Level;
use positions::SineCode;
use scoring::Scoring;
use serde::Deserialize;
use tch::{Device, Kind, Tensor};
use text::Phrases;

use crate::{
    Compute,
    checkpoint::{Checkpoint, Tensors, Weights},
    cuda::Recorded,
    pixels::Preprocessor,
};

/// One query's answer. The box is in shares of the picture's height and width.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub phrase: usize,
    pub query: usize,
    pub score: f32,
    pub row: f32,
    pub col: f32,
    pub height: f32,
    pub width: f32,
}

pub struct Sam3 {
    network: Network,
    masks: MaskDecoder,
    phrase_tokens: Vec<Vec<u32>>,
    /// The resized picture, where the graph reads it.
    bytes: Tensor,
    seen: Recorded<Seen>,
}

struct Network {
    compute: Rc<Compute>,
    preprocessor: Preprocessor,
    backbone: Backbone,
    neck: Level,
    positions: Tensor,
    fusion: Fusion,
    decoder: Decoder,
    scoring: Scoring,
}

struct Seen {
    map: Tensor,
    fused: Tensor,
    queries: Tensor,
    /// `[phrases, queries, 5]`: a box and its score.
    answers: Tensor,
}

#[derive(Deserialize)]
struct Resize {
    size: Size,
}

#[derive(Deserialize)]
struct Size {
    height: i64,
    width: i64,
}

impl Sam3 {
    /// `name` is a folder or a hub name.
    pub fn load(compute: &Rc<Compute>, name: &str, phrases: &[&str]) -> Result<Self> {
        let checkpoint = Checkpoint::open(name)?;
        let config = Config::load(&checkpoint)?;
        let (preprocessor, Resize { size }) = Preprocessor::load(&checkpoint, compute, false)?;
        let side = config.vision_config.backbone_config.image_size;
        ensure!(
            [size.height, size.width] == [side, side],
            "its processor resizes to {}x{}, and its position tables are for {side}x{side}; make the two agree",
            size.width,
            size.height
        );
        let (mut tokenizer, tensors) = (checkpoint.tokenizer()?, Tensors::of_model(&checkpoint)?);
        tokenizer.set_encode_special_tokens(true);
        let root = tensors.on(compute);
        let weights = if root.count("detector_model") > 0 { root.at("detector_model") } else { root };
        compute.ensure_room(
            "SAM 3",
            numbers_needed(&weights, &config, phrases.len()),
            "free some, or use fewer phrases",
        )?;

        let phrases = Phrases::encode(&weights, &config, &tokenizer, phrases)?;
        let network = Network {
            compute: Rc::clone(compute),
            preprocessor,
            backbone: Backbone::load(&weights.at("vision_encoder.backbone"), &config)?,
            neck: Level::load(&weights.at("vision_encoder.neck"), &config, 0)?,
            positions: SineCode::new(compute, config.width()).of_grid(compute, config.grid()),
            fusion: Fusion::load(&weights.at("detr_encoder"), &config.detr_encoder_config, &phrases)?,
            decoder: Decoder::load(&weights.at("detr_decoder"), &config, &phrases)?,
            scoring: Scoring::load(&weights.at("dot_product_scoring"), &config.detr_decoder_config, &phrases)?,
        };
        Ok(Self {
            network,
            masks: MaskDecoder::load(&weights, &config, &phrases)?,
            phrase_tokens: phrases.tokens,
            bytes: Tensor::zeros([side, side, 3], (Kind::Uint8, compute.device)),
            seen: Recorded::default(),
        })
    }

    /// Every query of every phrase, in order.
    pub fn detect(&mut self, picture: &RgbImage) -> Result<Vec<Found>> {
        let side = self.bytes.size()[0];
        self.bytes.copy_(&self.network.preprocessor.resize(picture, [side, side]));
        let answers = &self.seen.run(self.network.compute.gpu.as_ref(), || self.network.forward(&self.bytes)).answers;
        let (queries, numbers) = (answers.size()[1] as usize, Vec::<f32>::try_from(answers.view(-1).to(Device::Cpu))?);
        ensure!(numbers.iter().all(|it| it.is_finite()), "SAM 3 gave a number that is not finite; check its weights");
        let found = numbers.as_chunks().0.iter().enumerate().map(|(at, &[col, row, width, height, score])| Found {
            phrase: at / queries,
            query: at % queries,
            score,
            row,
            col,
            height,
            width,
        });
        Ok(found.collect())
    }

    /// The mask logits of some of a phrase's queries in the last picture, as `[queries, height, width]` on the host.
    pub fn masks(&self, phrase: usize, queries: &[usize]) -> Result<Tensor> {
        let Seen { map, fused, queries: all, .. } = self.seen.last().context("no picture has been seen")?;
        let chosen: Vec<Tensor> = queries.iter().map(|&query| all.get(phrase as i64).get(query as i64)).collect();
        let logits =
            self.masks.forward(phrase as i64, map, &fused.narrow(0, phrase as i64, 1), &Tensor::stack(&chosen, 0));
        Ok(logits.to_kind(Kind::Float).to(Device::Cpu))
    }

    /// Moves each box, all of one phrase, to its mask's centre of mass and extent. An empty mask changes nothing.
    pub fn fit_to_masks(&self, found: Vec<&mut Found>, size: [u32; 2]) -> Result<()> {
        let Some(phrase) = found.first().map(|it| it.phrase) else { return Ok(()) };
        let logits = self.masks(phrase, &found.iter().map(|it| it.query).collect::<Vec<_>>())?;
        let masks = logits.unsqueeze(1).upsample_bilinear2d(size.map(i64::from), false, None, None).gt(0);
        for (found, mask) in found.into_iter().zip(masks.unbind(0)) {
            let pixels = mask.get(0).nonzero().to_kind(Kind::Double);
            let along = |axis: usize| {
                let (at, side) = (pixels.select(1, axis as i64), f64::from(size[axis]));
                [at.mean(None) + 0.5, at.max() - at.min() + 1.0].map(|it| (it.double_value(&[]) / side) as f32)
            };
            if pixels.numel() > 0 {
                ([found.row, found.height], [found.col, found.width]) = (along(0), along(1));
            }
        }
        Ok(())
    }

    /// The last picture as the network got it, and the phrases' tokens, for a comparison with transformers.
    pub fn inputs(&self) -> (Tensor, &[Vec<u32>]) {
        (self.network.preprocessor.normalise(&self.bytes), &self.phrase_tokens)
    }
}

impl Network {
    fn forward(&self, bytes: &Tensor) -> Seen {
        let map = self.backbone.forward(&self.compute.adopt(&self.preprocessor.normalise(bytes)));
        let tokens = self.neck.forward(&map).flatten(2, 3).transpose(1, 2);
        let fused = self.fusion.forward(tokens, &self.positions);
        let decoded = self.decoder.forward(&fused, &self.positions);
        let answers = Tensor::cat(&[&decoded.boxes, &self.scoring.forward(&decoded).unsqueeze(2)], 2);
        Seen { map, fused, queries: decoded.queries, answers }
    }
}

fn numbers_needed(weights: &Weights, config: &Config, phrases: usize) -> i64 {
    let kept = ["vision_encoder", "detr_encoder", "detr_decoder", "mask_decoder"].map(|part| weights.count(part));
    // The widest tensors are the fusion's MLP and the decoder's bias. They are held twice: by the graph, and outside it.
    let (fusion, decoder) = (&config.detr_encoder_config, &config.detr_decoder_config);
    let a_token = fusion.intermediate_size + 2 * decoder.num_attention_heads * decoder.num_queries + 8 * config.width();
    kept.iter().sum::<i64>() + 2 * phrases as i64 * config.grid().pow(2) * a_token
}
