//! The weights file: safetensors, with the classes and the frame in its metadata.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};
use tch::{Device, Kind, Tensor};

use super::Compact;

const METADATA_KEY: &str = "gamma_compact";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Metadata {
    version: u32,
    classes: Vec<String>,
    frame: [u32; 2],
}

impl Compact {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut arrays = vec![];
        for (name, tensor) in self.variables.variables() {
            let values = Vec::<f32>::try_from(tensor.flatten(0, -1))?;
            let bytes: Vec<u8> = values.into_iter().flat_map(f32::to_le_bytes).collect();
            arrays.push((name, tensor.size().iter().map(|len| *len as usize).collect::<Vec<_>>(), bytes));
        }
        let views =
            arrays.iter().map(|(name, shape, bytes)| Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
        let views = views.collect::<Result<Vec<_>>>()?;
        let metadata = Metadata { version: FORMAT_VERSION, classes: self.classes.clone(), frame: self.frame };
        let metadata = HashMap::from([(METADATA_KEY.into(), serde_json::to_string(&metadata)?)]);
        Ok(safetensors::serialize(views.iter().map(|(name, view)| (name, view)), &Some(metadata))?)
    }

    pub fn from_bytes(bytes: &[u8], device: Device) -> Result<Self> {
        let foreign = "these are not the weights of a compact detector; make them with `gamma detector train`";
        let (_, header) = SafeTensors::read_metadata(bytes).context(foreign)?;
        let metadata = header.metadata().as_ref().and_then(|all| all.get(METADATA_KEY)).context(foreign)?;
        let Metadata { version, classes, frame } = serde_json::from_str(metadata).context(foreign)?;
        ensure!(version == FORMAT_VERSION, "the weights have format {version}, and this gamma reads {FORMAT_VERSION}");
        ensure!(!classes.is_empty(), foreign);

        let (model, stored) = (Self::untrained(classes, frame, device), SafeTensors::deserialize(bytes)?);
        let _no_grad = tch::no_grad_guard();
        for (name, mut variable) in model.variables.variables() {
            let view = stored.tensor(&name).with_context(|| format!("the weights lack `{name}`"))?;
            ensure!(
                view.dtype() == Dtype::F32 && view.data().len() == 4 * variable.numel(),
                "`{name}` has the wrong shape"
            );
            variable.f_copy_(&Tensor::f_from_data_size(view.data(), &variable.size(), Kind::Float)?)?;
        }
        Ok(model)
    }
}
