//! Kernels that NVRTC compiles for this card and these shapes, on first use.

use std::ffi::{CString, c_void};

use anyhow::{Context, Result};
use cudarc::{
    driver::{result, sys},
    nvrtc::{CompileOptions, compile_ptx_with_opts},
};
use tch::{Kind, Tensor};

use super::Gpu;

pub struct Launch<'a> {
    pub name: &'static str,
    pub source: &'static str,
    /// What `Number` is in the source.
    pub kind: Kind,
    /// Macros for the source.
    pub constants: &'a [(&'static str, i64)],
    pub blocks: [i64; 2],
    pub threads: [i64; 2],
}

/// Eight bytes: a pointer, an `i64` or a `double`.
#[repr(transparent)]
pub struct Argument(u64);

impl From<&Tensor> for Argument {
    fn from(tensor: &Tensor) -> Self {
        Self(tensor.data_ptr() as u64)
    }
}

impl From<Option<&Tensor>> for Argument {
    fn from(tensor: Option<&Tensor>) -> Self {
        tensor.map_or(Self(0), Self::from)
    }
}

impl From<i64> for Argument {
    fn from(number: i64) -> Self {
        Self(number as u64)
    }
}

impl From<f64> for Argument {
    fn from(number: f64) -> Self {
        Self(number.to_bits())
    }
}

impl Gpu {
    /// Panics on a fault, as libtorch's own kernels do.
    ///
    /// # Safety
    /// The arguments must be the kernel's, with the shapes and types that its source states.
    pub unsafe fn launch(&self, launch: &Launch, arguments: &[Argument]) {
        // SAFETY: the caller vouches for the arguments. The stream is libtorch's, so its tensors outlive the kernel.
        unsafe { self.launch_on(self.stream, launch, arguments) }
    }

    pub(super) unsafe fn launch_on(&self, stream: sys::CUstream, launch: &Launch, arguments: &[Argument]) {
        let values = launch.constants.iter().map(|(_, value)| *value).chain([is_bf16(launch)]).collect();
        let function = *self.kernels.borrow_mut().entry((launch.name, values)).or_insert_with(|| {
            self.compile(launch).unwrap_or_else(|error| panic!("cannot compile {}: {error:#}", launch.name))
        });
        let extent = |[x, y]: [i64; 2]| (x as u32, y as u32, 1);
        let mut pointers: Vec<_> = arguments.iter().map(|it| (&raw const it.0).cast_mut().cast::<c_void>()).collect();
        let (blocks, threads) = (extent(launch.blocks), extent(launch.threads));
        // SAFETY: the caller vouches for the arguments.
        let launched = unsafe { result::launch_kernel(function, blocks, threads, 0, stream, &mut pointers) };
        launched.unwrap_or_else(|error| panic!("cannot launch {}: {error}", launch.name));
    }

    fn compile(&self, launch: &Launch) -> Result<sys::CUfunction> {
        let (major, minor) = self.capability;
        let macros = launch.constants.iter().copied().chain([("BF16", is_bf16(launch))]);
        let options = macros.map(|(name, value)| format!("-D{name}={value}"));
        let options = options.chain([format!("-arch=compute_{major}{minor}")]).collect();
        let source = [include_str!("prelude.cuh"), launch.source].concat();
        let ptx = compile_ptx_with_opts(source, CompileOptions { options, ..CompileOptions::default() })?;
        let image = ptx.as_bytes().context("NVRTC gave no image")?;
        // SAFETY: the image ends in a NUL, and its module is never unloaded.
        unsafe {
            let module = result::module::load_data(image.as_ptr().cast())?;
            Ok(result::module::get_function(module, CString::new(launch.name)?)?)
        }
    }
}

fn is_bf16(launch: &Launch) -> i64 {
    (launch.kind == Kind::BFloat16).into()
}
