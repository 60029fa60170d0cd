//! A checkpoint's tensors, each checked by name and shape as a layer asks for it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    fs::File,
    path::Path,
    rc::Rc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors, tensor::TensorInfo};
use serde::Deserialize;
use tch::{Device, Kind, Tensor};

use super::{Checkpoint, read_json};
use crate::Compute;

const INDEX: &str = "model.safetensors.index.json";

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

struct Stored {
    file: Rc<Mmap>,
    first_byte: usize,
    info: TensorInfo,
}

/// Files that are mapped, and not yet read.
pub struct Tensors {
    origin: String,
    stored: BTreeMap<String, Stored>,
}

impl Tensors {
    pub fn of_model(checkpoint: &Checkpoint) -> Result<Self> {
        let found = checkpoint.find(&["model.safetensors", INDEX])?;
        if !found.ends_with(INDEX) {
            return Self::of_files(checkpoint, &[found]);
        }
        let shards: BTreeSet<String> = read_json::<Index>(&found)?.weight_map.into_values().collect();
        if let Some(shard) = shards.iter().find(|shard| shard.contains('/')) {
            bail!("{} names `{shard}`, which is outside its folder", found.display());
        }
        Self::of_files(checkpoint, &shards.iter().map(|shard| checkpoint.find(&[shard])).collect::<Result<Vec<_>>>()?)
    }

    #[expect(unsafe_code)]
    pub fn of_files(checkpoint: &Checkpoint, paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut stored = BTreeMap::new();
        for path in paths.iter().map(AsRef::as_ref) {
            // SAFETY: as for every reader of safetensors, the file must not shrink while the model loads.
            let mapped = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
            let file = Rc::new(mapped.with_context(|| format!("cannot read {}", path.display()))?);
            let (header, metadata) = SafeTensors::read_metadata(&file).map_err(|error| {
                let (path, size) = (path.display(), file.len());
                anyhow!("{path} ({size} bytes) is cut short or is no safetensors file ({error}); download it again")
            })?;
            for (name, info) in metadata.tensors() {
                let first_byte = size_of::<u64>() + header + info.data_offsets.0;
                stored.insert(name, Stored { file: Rc::clone(&file), first_byte, info: info.clone() });
            }
        }
        Ok(Self { origin: checkpoint.to_string(), stored })
    }

    pub fn shapes(&self) -> impl Iterator<Item = (&str, &[usize])> {
        self.stored.iter().map(|(name, stored)| (name.as_str(), &stored.info.shape[..]))
    }

    pub fn on<'a>(&'a self, compute: &'a Rc<Compute>) -> Weights<'a> {
        Weights { tensors: self, compute, prefix: String::new() }
    }

    /// It points into the file, so it must be copied while `self` lives.
    #[expect(unsafe_code)]
    fn mapped(&self, name: &str, shape: &[i64]) -> Result<Tensor> {
        let origin = &self.origin;
        let Stored { file, first_byte, info } = self.stored.get(name).with_context(|| {
            format!("`{origin}` lacks the tensor {name}, which its config.json calls for; download it again")
        })?;
        ensure!(
            info.shape.iter().map(|&size| size as i64).eq(shape.iter().copied()),
            "the tensor {name} of `{origin}` is {:?}, and its config.json calls for {shape:?}; take both from one model",
            info.shape
        );
        let kind = match info.dtype {
            Dtype::F32 => Kind::Float,
            Dtype::F16 => Kind::Half,
            Dtype::BF16 => Kind::BFloat16,
            other => bail!("the tensor {name} of `{origin}` holds {other:?}; name a model that is not quantised"),
        };
        let count = shape.iter().product();
        // SAFETY: safetensors has checked that the file holds these numbers, and `Weights` hands out only copies.
        let mapped = unsafe { Tensor::f_from_blob(file[*first_byte..].as_ptr(), &[count], &[1], kind, Device::Cpu) }?;
        Ok(mapped.view(shape))
    }
}

/// The tensors under one prefix, on their way to one device.
#[derive(Clone)]
pub struct Weights<'a> {
    tensors: &'a Tensors,
    pub compute: &'a Rc<Compute>,
    prefix: String,
}

impl Weights<'_> {
    pub fn at(&self, name: impl Display) -> Self {
        Self { prefix: format!("{}{name}.", self.prefix), ..self.clone() }
    }

    /// Loads `NAME.0`, `NAME.1` and so on.
    pub fn each<T>(&self, name: &str, count: i64, load: impl Fn(&Self, i64) -> Result<T>) -> Result<Vec<T>> {
        (0..count).map(|index| load(&self.at(name).at(index), index)).collect()
    }

    /// How many numbers there are under `NAME`.
    pub fn count(&self, name: &str) -> i64 {
        let prefix = self.at(name).prefix;
        let under = self.tensors.shapes().filter(|(name, _)| name.starts_with(&prefix));
        under.map(|(_, shape)| shape.iter().product::<usize>() as i64).sum()
    }

    /// In the model's precision.
    pub fn get(&self, name: &str, shape: &[i64]) -> Result<Tensor> {
        self.copy(name, shape, self.compute.device, Some(self.compute.kind))
    }

    pub fn get_f32(&self, name: &str, shape: &[i64]) -> Result<Tensor> {
        self.copy(name, shape, self.compute.device, Some(Kind::Float))
    }

    /// In the host's memory, in the file's precision.
    pub fn get_on_host(&self, name: &str, shape: &[i64]) -> Result<Tensor> {
        self.copy(name, shape, Device::Cpu, None)
    }

    /// Several tensors as one along their first axis, with no second copy on the device. `parts` gives their lengths.
    pub fn get_stacked(&self, parts: &[(String, i64)], rest: &[i64]) -> Result<Tensor> {
        let shape = |rows| [&[rows], rest].concat();
        let parts =
            parts.iter().map(|(name, rows)| self.tensors.mapped(&format!("{}{name}", self.prefix), &shape(*rows)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let rows: Vec<i64> = parts.iter().map(|part| part.size()[0]).collect();
        let whole = Tensor::f_empty(shape(rows.iter().sum()), (self.compute.kind, self.compute.device))?;
        for (mut place, part) in whole.split_with_sizes(rows, 0).into_iter().zip(parts) {
            place.f_copy_(&part)?;
        }
        Ok(whole)
    }

    fn copy(&self, name: &str, shape: &[i64], device: Device, kind: Option<Kind>) -> Result<Tensor> {
        let mapped = self.tensors.mapped(&format!("{}{name}", self.prefix), shape)?;
        Ok(mapped.f_to_device_(device, kind.unwrap_or(mapped.kind()), false, true)?)
    }
}
