//! What the `compact` detector finds in pictures, and the CPU time that each takes on one core.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::Result;
use gamma_compact::{ClassBox, Frozen, Weights};
use gamma_models::compact::Compact;
use serde::Deserialize;
use serde_json::{Value, json};
use tch::Device;

#[derive(Deserialize)]
pub struct Job {
    weights: PathBuf,
    pictures: Vec<PathBuf>,
    min_score: f32,
    /// Whether to run the network that is trained, in place of the one that gamma detects with.
    libtorch: bool,
}

impl Job {
    pub fn run(self) -> Result<Value> {
        tch::set_num_threads(1);
        gamma_models::keep_freed_memory();
        let bytes = fs::read(&self.weights)?;
        let model = Compact::from_bytes(&bytes, Device::Cpu)?;
        let mut frozen = Frozen::new(&Weights::read(&bytes)?)?;
        let (mut boxes, mut millis) = (vec![], vec![]);
        for path in &self.pictures {
            let rgb = image::open(path)?.into_rgb8();
            let began = cpu_time();
            let found =
                if self.libtorch { model.detect(&rgb, self.min_score) } else { frozen.detect(&rgb, self.min_score) }?;
            millis.push(1000.0 * (cpu_time() - began).as_secs_f64());
            boxes.push(found.into_iter().map(to_json).collect::<Vec<_>>());
        }
        Ok(json!({ "boxes": boxes, "cpu_millis": millis }))
    }
}

#[expect(unsafe_code)]
fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`, which outlives the call.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn to_json((ClassBox { class, row, col, height, width }, score): (ClassBox, f32)) -> Value {
    json!([class, score, row, col, height, width])
}
