//! The weights file: safetensors, with the classes and the frame in its metadata.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};

const METADATA_KEY: &str = "gamma_compact";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Metadata {
    version: u32,
    classes: Vec<String>,
    frame: [u32; 2],
}

pub struct Weights<'a> {
    pub classes: Vec<String>,
    /// The height and width that it was trained on.
    pub frame: [u32; 2],
    tensors: SafeTensors<'a>,
}

impl<'a> Weights<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let foreign = "these are not the weights of a compact detector; make them with `gamma detector train`";
        let (_, header) = SafeTensors::read_metadata(bytes).context(foreign)?;
        let metadata = header.metadata().as_ref().and_then(|all| all.get(METADATA_KEY)).context(foreign)?;
        let Metadata { version, classes, frame } = serde_json::from_str(metadata).context(foreign)?;
        ensure!(version == FORMAT_VERSION, "the weights have format {version}, and this gamma reads {FORMAT_VERSION}");
        ensure!(!classes.is_empty(), foreign);
        Ok(Self { classes, frame, tensors: SafeTensors::deserialize(bytes)? })
    }

    /// The tensor of this name, which must hold `count` numbers.
    pub fn numbers(&self, name: &str, count: usize) -> Result<Vec<f32>> {
        let view = self.tensors.tensor(name).with_context(|| format!("the weights lack `{name}`"))?;
        let (numbers, _) = view.data().as_chunks();
        ensure!(view.dtype() == Dtype::F32 && numbers.len() == count, "`{name}` has the wrong shape");
        Ok(numbers.iter().copied().map(f32::from_le_bytes).collect())
    }
}

pub struct NamedTensor {
    pub name: String,
    pub shape: Vec<usize>,
    pub numbers: Vec<f32>,
}

pub fn write(classes: &[String], frame: [u32; 2], tensors: &[NamedTensor]) -> Result<Vec<u8>> {
    let bytes: Vec<Vec<u8>> =
        tensors.iter().map(|tensor| tensor.numbers.iter().flat_map(|it| it.to_le_bytes()).collect()).collect();
    let mut views = vec![];
    for (tensor, bytes) in tensors.iter().zip(&bytes) {
        views.push((&tensor.name, TensorView::new(Dtype::F32, tensor.shape.clone(), bytes)?));
    }
    let metadata = Metadata { version: FORMAT_VERSION, classes: classes.into(), frame };
    let metadata = HashMap::from([(METADATA_KEY.into(), serde_json::to_string(&metadata)?)]);
    Ok(safetensors::serialize(views.iter().map(|(name, view)| (*name, view)), &Some(metadata))?)
}
