//! SAM 3 on a camera's frames as they come, in a process of its own, as in the grounding node.

use std::{
    io::{self, BufRead, BufReader, Cursor, Write},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    rc::Rc,
    thread,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use gamma_models::{Compute, sam3::Sam3};
use image::{ImageFormat, RgbImage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    sam3: String,
    phrases: Vec<String>,
    pub frame_side: u32,
    /// In seconds. A model is shown one frame a stride.
    stride: f64,
    /// The frames of a stride that are detected, for the tracker.
    frames_a_stride: u32,
    strides_a_window: u32,
}

/// The camera's process, which ends with this.
pub struct Camera {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Job {
    /// For each frame that a model is shown, it prints when that arrived, once it has its boxes. After a window's last
    /// it leaves the GPU to the agents, until a line says that they are done.
    pub fn run(self, compute: &Rc<Compute>) -> Result<Value> {
        let mut sam3 = Sam3::load(compute, &self.sam3, &self.phrases.iter().map(String::as_str).collect::<Vec<_>>())?;
        let frame = noise(&mut fastrand::Rng::with_seed(0), self.frame_side);
        sam3.detect(&frame)?;
        let (period, mut arrival) = (Duration::from_secs_f64(self.stride) / self.frames_a_stride, SystemTime::now());
        loop {
            for _ in 0..self.strides_a_window {
                for _ in 0..self.frames_a_stride {
                    arrival += period;
                    thread::sleep(arrival.duration_since(SystemTime::now()).unwrap_or_default());
                    sam3.detect(&frame)?;
                    png(&frame)?;
                }
                println!("{}", json!(arrival));
            }
            if io::stdin().read_line(&mut String::new())? == 0 {
                return Ok(Value::Null);
            }
        }
    }

    /// `request` has all that a request needs but its job.
    pub fn start(&self, mut request: Value) -> Result<Camera> {
        let mut process =
            Command::new(std::env::current_exe()?).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) = process.stdin.take().zip(process.stdout.take()).context("the camera has no pipes")?;
        request["camera"] = json!(self);
        serde_json::to_writer(&mut input, &request)?;
        Ok(Camera { process, input, output: BufReader::new(output) })
    }
}

impl Camera {
    /// Waits until the next frame that a model is shown has been detected.
    pub fn next_arrival(&mut self) -> Result<SystemTime> {
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        serde_json::from_str(&line).context("the camera has failed")
    }

    /// The window has its subgoal.
    pub fn resume(&mut self) -> Result<()> {
        Ok(writeln!(self.input)?)
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

pub fn noise(rng: &mut fastrand::Rng, side: u32) -> RgbImage {
    RgbImage::from_fn(side, side, |_, _| [(); 3].map(|()| rng.u8(..)).into())
}

pub fn png(frame: &RgbImage) -> Result<Vec<u8>> {
    let mut png = Cursor::new(vec![]);
    frame.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}
