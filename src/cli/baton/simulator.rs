//! A simulator in another process, which steps when it is told to. `docs/formats.md` gives the protocol.

use std::{
    collections::HashMap,
    ffi::OsString,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use gamma_arm::{control::Trajectory, embodiment::Camera};
use gamma_storage::messages::{CameraInfo, Header, Image, JointState};
use gamma_world::stamp::Stamp;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct Description {
    pub urdf: String,
    pub policy_url: String,
    cameras: HashMap<String, Lens>,
}

#[derive(Deserialize)]
struct Lens {
    height: u16,
    width: u16,
    k: [f64; 9],
}

impl Description {
    pub fn camera(&self, camera: &Camera) -> Result<CameraInfo> {
        let name = match camera {
            Camera::Front => "camera".into(),
            other => format!("{other}_camera"),
        };
        let Lens { height, width, k } =
            self.cameras.get(&name).with_context(|| format!("the simulator has no `{name}`"))?;
        let header = Header { frame_id: name, ..Header::default() };
        Ok(CameraInfo { header, height: (*height).into(), width: (*width).into(), k: *k, ..CameraInfo::default() })
    }
}

pub struct Simulator {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Simulator {
    pub fn start(command: &[OsString]) -> Result<Self> {
        let (program, arguments) = command.split_first().context("name the simulator's command after --")?;
        let child = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| format!("cannot start the simulator {}", program.display()))?;
        let answers = BufReader::new(child.stdout.take().context("the simulator has no output")?);
        Ok(Self { child, answers })
    }

    pub fn reset(&mut self, done: &[String]) -> Result<Description> {
        self.ask(json!({ "reset": { "done": done } }))
    }

    /// `now` is on the trajectory's clock.
    pub fn step(
        &mut self,
        now: Stamp,
        time: Duration,
        trajectory: Option<Trajectory>,
        close: Option<bool>,
    ) -> Result<JointState> {
        #[derive(Deserialize)]
        struct Answer {
            name: Vec<String>,
            position: Vec<f64>,
        }
        let points = trajectory.map(|Trajectory { start, points }| -> Vec<Value> {
            let points = points.iter().map(|(after, it)| ((start + *after).seconds_since(now), &it.positions, &it.velocities));
            points.map(|(time, at, speeds)| json!({ "time": time, "positions": at.as_slice(), "velocities": speeds.as_slice() })).collect()
        });
        let Answer { name, position } =
            self.ask(json!({ "step": { "seconds": time.as_secs_f64(), "trajectory": points, "close": close } }))?;
        Ok(JointState {
            header: Header { stamp: now + time, ..Header::default() },
            name,
            position,
            ..JointState::default()
        })
    }

    pub fn picture(&mut self, camera: &CameraInfo, stamp: Stamp, is_depth: bool) -> Result<Image> {
        #[derive(Deserialize)]
        struct Answer {
            data: String,
        }
        let CameraInfo { header, height, width, .. } = camera.clone();
        let Answer { data } = self.ask(json!({ "picture": { "camera": header.frame_id, "depth": is_depth } }))?;
        let (encoding, bytes) = if is_depth { ("32FC1", 4) } else { ("rgb8", 3) };
        let (header, data) = (Header { stamp, ..header }, BASE64_STANDARD.decode(data)?);
        Ok(Image { header, height, width, encoding: encoding.into(), is_bigendian: 0, step: width * bytes, data })
    }

    fn ask<T: DeserializeOwned>(&mut self, request: Value) -> Result<T> {
        let (mut answer, requests) =
            (String::new(), self.child.stdin.as_mut().context("the simulator takes no input")?);
        let is_sent = requests.write_all(format!("{request}\n").as_bytes()).is_ok();
        ensure!(is_sent && self.answers.read_line(&mut answer)? > 0, "the simulator has ended");
        serde_json::from_str(&answer).context("the simulator's answer is not as docs/formats.md says")
    }
}

impl Drop for Simulator {
    /// Waiting closes its input, which tells it to end.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
