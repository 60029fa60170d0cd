//! The models with nothing around them, for `scripts/bench parity`, `gpu` and `tick`. It runs on a bare GPU host.

mod camera;
mod compact;
mod latency;
mod qwen;
mod sam2;
mod sam3;
mod timing;

use std::{io, path::PathBuf, process::ExitCode};

use anyhow::Result;
use gamma_models::Compute;
use serde::Deserialize;
use serde_json::{Value, json};
use tch::Tensor;

/// Read as JSON from standard input.
#[derive(Deserialize)]
struct Request {
    device: String,
    precision: String,
    /// Where the tensors go, as safetensors. The rest of the reply is printed as JSON.
    out: PathBuf,
    #[serde(flatten)]
    job: Job,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Job {
    Camera(camera::Job),
    Compact(compact::Job),
    Latency(latency::Job),
    Sam2(sam2::Job),
    Sam3(sam3::Job),
    Qwen(qwen::Job),
    Timing(timing::Job),
}

type Tensors = Vec<(String, Tensor)>;

fn run() -> Result<Value> {
    let Request { device, precision, out, job } =
        Request::deserialize(&mut serde_json::Deserializer::from_reader(io::stdin()))?;
    let (compute, mut tensors) = (Compute::new(&device, &precision)?, Tensors::new());
    let reply = match job {
        Job::Camera(job) => job.run(&compute),
        Job::Compact(job) => job.run(),
        Job::Latency(job) => job.run(&compute, json!({ "device": device, "precision": precision, "out": out })),
        Job::Sam2(job) => job.run(&compute, &mut tensors),
        Job::Sam3(job) => job.run(&compute, &mut tensors),
        Job::Qwen(job) => job.run(&compute, &mut tensors),
        Job::Timing(job) => job.run(&compute),
    }?;
    let on_host: Tensors = tensors.into_iter().map(|(name, it)| (name, it.to(tch::Device::Cpu).contiguous())).collect();
    Tensor::write_safetensors(&on_host, out)?;
    Ok(reply)
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("gamma=info")).init();
    match run() {
        Ok(reply) => {
            println!("{reply}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
