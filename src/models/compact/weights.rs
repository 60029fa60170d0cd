//! Between the network's variables and the weights file.

use anyhow::Result;
use gamma_compact::weights::{self, NamedTensor, Weights};
use tch::{Device, Tensor};

use super::Compact;

impl Compact {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut tensors = vec![];
        for (name, tensor) in self.variables.variables() {
            let shape = tensor.size().iter().map(|len| *len as usize).collect();
            tensors.push(NamedTensor { name, shape, numbers: tensor.flatten(0, -1).try_into()? });
        }
        weights::write(&self.classes, self.frame, &tensors)
    }

    pub fn from_bytes(bytes: &[u8], device: Device) -> Result<Self> {
        let weights = Weights::read(bytes)?;
        let model = Self::untrained(weights.classes.clone(), weights.frame, device);
        let _no_grad = tch::no_grad_guard();
        for (name, mut variable) in model.variables.variables() {
            let numbers = weights.numbers(&name, variable.numel())?;
            variable.f_copy_(&Tensor::from_slice(&numbers).f_view(variable.size().as_slice())?)?;
        }
        Ok(model)
    }
}
