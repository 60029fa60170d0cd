//! Choosing where a model runs.

use anyhow::{Context, Result, bail, ensure};
use tch::{Cuda, Device};

/// `name` is `auto`, `cpu` or `cuda:N`.
pub fn device(name: &str) -> Result<Device> {
    match (name, name.strip_prefix("cuda:").and_then(|index| index.parse::<u16>().ok())) {
        ("cpu", _) => Ok(Device::Cpu),
        ("auto", _) => Ok(load_cuda().map_or(Device::Cpu, |()| Device::cuda_if_available())),
        (_, Some(index)) => {
            load_cuda()
                .context("this libtorch cannot use CUDA; run `scripts/libtorch --cuda`, or use the device `cpu`")?;
            let count = Cuda::device_count();
            ensure!(
                i64::from(index) < count,
                "there is no {name}: CUDA finds {count} devices. Check nvidia-smi, or use the device `cpu`"
            );
            Ok(Device::Cuda(index.into()))
        }
        _ => bail!("`{name}` is no device; use `auto`, `cpu` or `cuda:N`"),
    }
}

/// The linker drops this library as nothing names it, and a machine with no GPU is spared loading it.
#[expect(unsafe_code)]
fn load_cuda() -> Result<()> {
    // SAFETY: its initialisers only register kernels with the libtorch that is already loaded.
    let library = unsafe { libloading::Library::new("libtorch_cuda.so") }?;
    // Those kernels must outlive every tensor.
    std::mem::forget(library);
    Ok(())
}

/// glibc would hand each frame's tensors back to the kernel, and fault them in again for the next.
#[expect(unsafe_code)]
pub fn keep_freed_memory() {
    for (limit, bytes) in [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 256 << 20)] {
        // SAFETY: it takes no pointer, and locks the allocator itself.
        unsafe { libc::mallopt(limit, bytes) };
    }
}
