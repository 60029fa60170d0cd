//! Where a model runs, and in which numbers.

use std::{fmt, rc::Rc};

use anyhow::{Result, bail, ensure};
use tch::{Device, Kind, Tensor};

use crate::cuda::Gpu;

const GIGABYTE: f64 = 1e9;

/// It belongs to the thread that made it, as a CUDA stream does.
pub struct Compute {
    pub(crate) device: Device,
    pub(crate) kind: Kind,
    pub(crate) gpu: Option<Gpu>,
}

impl Compute {
    /// `device` is `auto`, `cpu` or `cuda:N`, and `precision` is `auto`, `f32` or `bf16`.
    pub fn new(device: &str, precision: &str) -> Result<Rc<Self>> {
        let device = crate::device(device)?;
        let gpu = if let Device::Cuda(index) = device { Some(Gpu::open(index)?) } else { None };
        let kind = match (precision, gpu.as_ref().is_some_and(Gpu::has_bf16)) {
            ("f32", _) | ("auto", false) => Kind::Float,
            ("bf16" | "auto", true) => Kind::BFloat16,
            ("bf16", false) => {
                bail!("bf16 needs an NVIDIA GPU of the Ampere generation or later; use the precision `f32`")
            }
            _ => bail!("`{precision}` is no precision; use `auto`, `f32` or `bf16`"),
        };
        if gpu.is_some() {
            // The host only prepares inputs, and OpenMP's idle threads would spin on the robot's other cores.
            tch::set_num_threads(1);
        }
        Ok(Rc::new(Self { device, kind, gpu }))
    }

    pub fn device(&self) -> Device {
        self.device
    }

    /// The gigabytes that all programs have taken of the GPU.
    pub fn gpu_gigabytes_used(&self) -> Result<f64> {
        let (free, total) = self.gpu.as_ref().map_or(Ok((0, 0)), Gpu::memory)?;
        Ok((total - free) as f64 / GIGABYTE)
    }

    /// Refuses before anything is loaded. `numbers` counts what is about to be held in this precision.
    pub(crate) fn ensure_room(&self, what: &str, numbers: i64, remedy: &str) -> Result<()> {
        let needed = numbers as f64 * self.kind.elt_size_in_bytes() as f64 / GIGABYTE;
        let (room, words) = match &self.gpu {
            Some(gpu) => (gpu.memory()?.0, "free"),
            None => (host_memory(), "in all"),
        };
        let room = room as f64 / GIGABYTE;
        ensure!(needed <= room, "{what} needs {needed:.1} GB on {self}, which has {room:.1} GB {words}; {remedy}");
        Ok(())
    }

    pub(crate) fn zeros(&self, shape: &[i64]) -> Tensor {
        Tensor::zeros(shape, (self.kind, self.device))
    }

    pub(crate) fn zeros_f32(&self, shape: &[i64]) -> Tensor {
        Tensor::zeros(shape, (Kind::Float, self.device))
    }

    /// 0, 1, 2, ... in f32.
    pub(crate) fn count(&self, end: i64) -> Tensor {
        Tensor::arange(end, (Kind::Float, self.device))
    }

    pub(crate) fn adopt(&self, tensor: &Tensor) -> Tensor {
        tensor.to(self.device).to_kind(self.kind)
    }
}

impl fmt::Display for Compute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let precision = if self.kind == Kind::Float { "f32" } else { "bf16" };
        match self.device {
            Device::Cuda(index) => write!(f, "cuda:{index} in {precision}"),
            _ => write!(f, "the CPU in {precision}"),
        }
    }
}

#[expect(unsafe_code)]
fn host_memory() -> usize {
    // SAFETY: it takes no pointer.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as usize * libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
