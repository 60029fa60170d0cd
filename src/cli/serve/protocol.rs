//! The bodies of GAMMA's RoboMME protocol. Keys that are not named here, such as `task` and `oracle`, are never read.

use std::{ops::RangeInclusive, time::Duration};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use gamma_grounding::picture::Picture;
use gamma_storage::{
    cdr::Message,
    messages::{CompressedImage, Header},
};
use gamma_vision::decode::Cut;
use gamma_world::{
    geometry::{Pixel, Point, Pose, Position, Quaternion},
    sampling::FrameSpec,
    stamp::Stamp,
};
use serde::{Deserialize, de::DeserializeOwned};

pub const MAX_FRAMES: usize = 1500;
/// In control steps a second.
const RATES: RangeInclusive<f64> = 1.0..=1000.0;

#[derive(Deserialize)]
pub struct Reset {
    pub instruction: String,
    /// `None` is a frame that was lost, here and in a tick.
    pub demo_frames: Option<Vec<Option<String>>>,
    /// Control steps from one of them to the next.
    pub demo_stride: Option<u16>,
    pub cur_frame: String,
    /// The client's control steps a second, in place of the server's `--rate`.
    pub rate: Option<f64>,
}

#[derive(Deserialize)]
pub struct Tick {
    /// The last is at `step`.
    pub frames: Vec<Option<String>>,
    /// Control steps from one of them to the next. By default it is the pack's stride.
    pub frame_stride: Option<u16>,
    pub step: u32,
    /// One a control step. The last is at `step`.
    pub states: Option<Vec<State>>,
}

#[derive(Deserialize)]
pub struct State {
    /// x, y and z in metres. Angles may follow, and no evidence reads them.
    hand: Option<Vec<f64>>,
    /// The hand's, as a quaternion: x, y, z and w.
    orientation: Option<[f64; 4]>,
    /// Each finger's opening, in metres.
    fingers: Option<Vec<f64>>,
    /// Where a calibrated camera shows the hand: its row and column in the pack's frame.
    hand_point: Option<[f32; 2]>,
}

/// In any request after a reset.
#[derive(Deserialize)]
pub struct Meant {
    /// As the reset's reply gave it. With none, the request is for whichever episode runs.
    pub episode_id: Option<String>,
}

#[derive(Deserialize)]
pub struct Answer {
    /// Counted from 1.
    pub candidate: u32,
}

#[derive(Deserialize)]
pub struct Say {
    pub text: String,
}

#[derive(Deserialize)]
pub struct End {
    /// What the operator, or a simulator, says of the episode. With none, it gets no mark.
    pub success: Option<Ending>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Success,
    Fail,
    Timeout,
    Error,
}

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    // serde would take a list for an object's values in order.
    ensure!(body.trim_ascii_start().starts_with(b"{"), "the body is not this route's JSON: it is no object");
    serde_json::from_slice(body).context("the body is not this route's JSON")
}

/// Refuses what is no picture, so that it never gets into an episode. One that is cut gets in, and is a gap.
pub fn picture(base64: &str, stamp: Stamp) -> Result<Picture> {
    // Python's `encodebytes` and the `base64` command break their lines.
    let unbroken: Vec<u8> = base64.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let data = BASE64_STANDARD.decode(unbroken).context("it is not base64")?;
    let header = Header { stamp, frame_id: String::new() };
    let picture = Picture::Compressed(CompressedImage { header, format: String::new(), data }.to_cdr());
    match picture.decode() {
        Err(error) if !error.is::<Cut>() => Err(error),
        _ => Ok(picture),
    }
}

impl Reset {
    pub fn control_step(&self, by_default: Duration) -> Result<Duration> {
        let Some(rate) = self.rate else { return Ok(by_default) };
        ensure!(RATES.contains(&rate), "`rate` is {} to {} control steps a second", RATES.start(), RATES.end());
        Ok(Duration::from_secs_f64(1.0 / rate))
    }
}

impl State {
    pub fn hand(&self) -> Result<Option<Pose>> {
        let pose = |numbers: &Vec<f64>| {
            let &[x, y, z] = numbers.first_chunk().context("`hand` needs x, y and z")?;
            ensure!([x, y, z].iter().all(|metres| metres.abs() <= 100.0), "`hand` is in metres, and at most 100");
            Ok(Pose { position: Position { x, y, z }, orientation: self.orientation()? })
        };
        self.hand.as_ref().map(pose).transpose()
    }

    fn orientation(&self) -> Result<Quaternion> {
        let Some([x, y, z, w]) = self.orientation else { return Ok(Quaternion::default()) };
        let length = (x * x + y * y + z * z + w * w).sqrt();
        ensure!((0.9..=1.1).contains(&length), "`orientation` is a quaternion of length 1, as x, y, z and w");
        Ok(Quaternion { x, y, z, w })
    }

    /// `None` outside the frame.
    pub fn hand_point(&self, frame: FrameSpec) -> Option<Pixel> {
        let [row, col] = self.hand_point?;
        let is_inside = (0.0..frame.height as f32).contains(&row) && (0.0..frame.width as f32).contains(&col);
        is_inside.then(|| Point { row, col }.into())
    }

    pub fn width(&self) -> Result<Option<f64>> {
        // LIBERO gives the second finger's as a negative number.
        let width: Option<f64> = self.fingers.iter().flatten().map(|it| it.abs()).reduce(|sum, it| sum + it);
        ensure!(width.is_none_or(|width| width <= 0.5), "`fingers` are in metres, and at most 0.5 together");
        Ok(width)
    }
}
