//! Choosing where a model runs.

use anyhow::{Context, Result, bail, ensure};
use tch::{Cuda, Device};

use crate::cuda;

/// The oldest compute capability that CUDA 13, and so libtorch, has code for: Turing's.
const OLDEST_CAPABILITY: (i32, i32) = (7, 5);

/// `name` is `auto`, `cpu` or `cuda:N`.
pub fn device(name: &str) -> Result<Device> {
    let device = find(name)?;
    if let Device::Cuda(index) = device {
        let (card, capability) = cuda::card(index).with_context(|| format!("cannot ask cuda:{index} what it is"))?;
        check_age(index, &card, capability)?;
    }
    Ok(device)
}

/// On an older card libtorch would fail at its first kernel, with no word of why.
fn check_age(index: usize, card: &str, capability: (i32, i32)) -> Result<()> {
    let ((major, minor), (needed_major, needed_minor)) = (capability, OLDEST_CAPABILITY);
    ensure!(
        capability >= OLDEST_CAPABILITY,
        "cuda:{index} is too old: the {card} has compute capability {major}.{minor}, and CUDA 13 needs \
         {needed_major}.{needed_minor}, as an RTX 20 or a T4 has. Name another GPU, or use the device `cpu`"
    );
    Ok(())
}

fn find(name: &str) -> Result<Device> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_from_before_turing_is_refused_by_its_name() {
        for (card, capability) in [("NVIDIA GeForce GTX 1080 Ti", (6, 1)), ("Tesla V100-SXM2-32GB", (7, 0))] {
            let refusal = format!("{:?}", check_age(1, card, capability));
            assert!(refusal.contains("cuda:1 is too old") && refusal.contains(card), "{refusal}");
        }
        assert!([(7, 5), (8, 0), (12, 0)].iter().all(|capability| check_age(0, "", *capability).is_ok()));
    }
}
