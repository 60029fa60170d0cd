//! What tch lacks of CUDA: a stream, graphs, and kernels of our own. No toolkit is needed, to build or to run.
#![expect(unsafe_code)]

mod graph;
mod kernel;
mod side;

use std::{cell::RefCell, collections::HashMap, ffi::c_void, ptr, sync::Arc};

use anyhow::{Context, Result, ensure};
use cudarc::driver::{CudaContext, result, sys};
pub use graph::Recorded;
pub use kernel::{Argument, Launch};
use libloading::Library;
use side::SideStream;

pub struct Gpu {
    context: Arc<CudaContext>,
    capability: (i32, i32),
    stream: sys::CUstream,
    side: SideStream,
    /// By name and constants.
    kernels: RefCell<HashMap<(&'static str, Vec<i64>), sys::CUfunction>>,
}

impl Gpu {
    /// Makes the device, and a stream that graphs can record, this thread's own.
    pub fn open(index: usize) -> Result<Self> {
        let context = CudaContext::new(index).with_context(|| {
            format!("cannot open cuda:{index}; see with nvidia-smi whether its memory is all taken")
        })?;
        // NVRTC finds its own parts only when this has loaded it. cudarc then finds NVRTC by its name.
        // SAFETY: it has no initialisers that touch anything else.
        std::mem::forget(unsafe { Library::new("libcaffe2_nvrtc.so") }.context("libtorch's NVRTC is missing")?);
        let (capability, stream) = (context.compute_capability()?, take_stream(index as i32)?.cast());
        Ok(Self { context, capability, stream, side: SideStream::new()?, kernels: RefCell::default() })
    }

    pub fn has_bf16(&self) -> bool {
        self.capability.0 >= 8
    }

    /// Free and total, in bytes.
    pub fn memory(&self) -> Result<(usize, usize)> {
        Ok(self.context.mem_get_info()?)
    }
}

/// A card's name and its compute capability. It takes none of the card's memory.
pub fn card(index: usize) -> Result<(String, (i32, i32))> {
    use sys::CUdevice_attribute::{
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR as MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR as MINOR,
    };
    result::init()?;
    let device = result::device::get(index as i32)?;
    // SAFETY: the driver has just given this device.
    let [major, minor] = [MAJOR, MINOR].map(|part| unsafe { result::device::get_attribute(device, part) });
    Ok((result::device::get_name(device)?, (major?, minor?)))
}

fn take_stream(device: i32) -> Result<*mut c_void> {
    let mut stream = ptr::null_mut();
    // SAFETY: the library is loaded for good, and these are the signatures in its `torch/csrc/stable/c/shim.h`.
    let failed = unsafe {
        let library = Library::new("libtorch_cuda.so")?;
        let get =
            library.get::<extern "C" fn(bool, i32, *mut *mut c_void) -> i32>(b"torch_get_cuda_stream_from_pool")?;
        let set = library.get::<extern "C" fn(*mut c_void, i32) -> i32>(b"torch_set_current_cuda_stream")?;
        get(false, device, &mut stream) != 0 || set(stream, device) != 0
    };
    ensure!(!failed, "libtorch gave no stream on cuda:{device}");
    Ok(stream)
}
