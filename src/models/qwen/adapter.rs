//! A PEFT LoRA folder. Every one of its tensors must find its layer, so none can load and change nothing.

use std::{collections::BTreeMap, rc::Rc};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use tch::Tensor;

use super::{decoder::Decoder, projection::Projection};
use crate::{
    Compute,
    checkpoint::{Checkpoint, Tensors, Weights, is_hub_name},
    ops::low_rank::Correction,
};

/// Options that change what a LoRA computes, and that are not built.
const VARIANTS: [&str; 6] =
    ["use_dora", "use_qalora", "alpha_pattern", "alora_invocation_tokens", "layer_replication", "target_parameters"];

/// For each layer, one for each of its projections.
pub struct Adapter(pub Vec<[Option<Correction>; 4]>);

#[derive(Deserialize)]
struct Config {
    lora_alpha: f64,
    #[serde(default)]
    use_rslora: bool,
    base_model_name_or_path: Option<String>,
}

/// The full name and the shape of each tensor that no layer has taken yet, by its name from `layers.` on.
type Unclaimed<'a> = BTreeMap<&'a str, (&'a str, &'a [usize])>;

impl Adapter {
    pub fn none(decoder: &Decoder) -> Self {
        Self(decoder.projections().map(|_| Default::default()).collect())
    }

    /// `base` is the model's hub name, if it has one.
    pub fn load(compute: &Rc<Compute>, name: &str, decoder: &Decoder, base: Option<&str>) -> Result<Self> {
        let checkpoint = Checkpoint::open(name)?;
        let config = Config::load(&checkpoint, base)?;
        let tensors = Tensors::of_files(&checkpoint, &[checkpoint.find(&["adapter_model.safetensors"])?])?;
        // What stands before `layers.` depends on the class that it was trained through.
        let short = |name| str::find(name, "layers.").map_or(name, |at| &name[at..]);
        let mut unclaimed: Unclaimed = tensors.shapes().map(|(name, shape)| (short(name), (name, shape))).collect();
        ensure!(
            unclaimed.len() == tensors.shapes().count(),
            "it has two tensors for one layer; save it again with peft"
        );

        let mut layers = vec![];
        for (index, projections) in decoder.projections().enumerate() {
            let [a, b, c, d] =
                projections.map(|it| correction(&tensors.on(compute), &config, &mut unclaimed, index, it));
            layers.push([a?, b?, c?, d?]);
        }
        let example = unclaimed.values().next().map_or("none", |(name, _)| name);
        ensure!(
            layers.iter().flatten().any(Option::is_some),
            "none of its tensors (such as {example}) is for a linear layer of the language model, so it would change \
             nothing; name an adapter that was trained on this model"
        );
        ensure!(
            unclaimed.is_empty(),
            "{} of its tensors (such as {example}) are for no linear layer of this language model; name its own base, \
             or train it with the vision tower, the embeddings and the head frozen",
            unclaimed.len()
        );
        Ok(Self(layers))
    }
}

impl Config {
    fn load(checkpoint: &Checkpoint, base: Option<&str>) -> Result<Self> {
        let file: Value = checkpoint.json(&["adapter_config.json"])?;
        ensure!(file["peft_type"] == "LORA", "its peft_type is {}; train a plain LoRA", file["peft_type"]);
        let is_set = |value: &Value| match value {
            Value::Object(map) => !map.is_empty(),
            Value::Array(items) => !items.is_empty(),
            other => *other == true,
        };
        if let Some(variant) = VARIANTS.iter().find(|variant| is_set(&file[variant])) {
            bail!("it sets `{variant}`, which is not built; merge it into its base with peft, or train a plain LoRA");
        }
        if let Some(start) =
            file["init_lora_weights"].as_str().filter(|it| !["gaussian", "eva", "orthogonal"].contains(it))
        {
            bail!("it began as `{start}`, which changes the base; have peft convert it to a plain LoRA");
        }
        let config = Self::deserialize(file).context("adapter_config.json")?;
        // Two bases can have the same shapes. A folder's name says nothing of what it holds.
        if let Some((theirs, ours)) = config.base_model_name_or_path.as_deref().filter(|it| is_hub_name(it)).zip(base) {
            let model = |name: &str| name.rsplit('/').next().map(str::to_lowercase);
            ensure!(
                model(theirs) == model(ours),
                "it was trained on {theirs}, and the model is {ours}; name that base"
            );
        }
        Ok(config)
    }
}

fn correction(
    weights: &Weights,
    config: &Config,
    unclaimed: &mut Unclaimed,
    layer: usize,
    projection: &Projection,
) -> Result<Option<Correction>> {
    let (compute, inputs) = (weights.compute, projection.inputs());
    let (mut downs, mut ups) = (vec![], vec![]);
    for &(part, outputs) in &projection.parts {
        let (down, up) = match ["A", "B"]
            .map(|it| unclaimed.remove(&*format!("layers.{layer}.{part}.lora_{it}.weight")))
        {
            [None, None] => (compute.zeros_f32(&[0, inputs]), compute.zeros_f32(&[outputs, 0])),
            [Some((a, &[rank, their_inputs])), Some((b, &[their_outputs, _]))] => {
                ensure!(
                    [their_inputs, their_outputs] == [inputs as usize, outputs as usize],
                    "it is for another base{}: its {part} takes {their_inputs} numbers to {their_outputs}, and this \
                     model's {inputs} to {outputs}. Name the base that it was trained on",
                    config.base_model_name_or_path.as_ref().map_or(String::new(), |name| format!(" ({name})"))
                );
                let scale = config.lora_alpha / if config.use_rslora { (rank as f64).sqrt() } else { rank as f64 };
                (weights.get_f32(a, &[rank as i64, inputs])?, weights.get_f32(b, &[outputs, rank as i64])? * scale)
            }
            _ => bail!("it lacks one of the two matrices of layers.{layer}.{part}; save it again with peft"),
        };
        downs.push(down);
        ups.push(up);
    }
    let [down, up] = [Tensor::cat(&downs, 0), Tensor::block_diag(&ups).tr()].map(|it| compute.adopt(&it).contiguous());
    Ok((down.numel() > 0).then_some(Correction { down, up }))
}
