//! What ffprobe says of a file's first video stream.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::ffmpeg;

/// For a video whose frames come at uneven times: no fewer a second than a phone takes.
const LEAST_VARIABLE_RATE: f64 = 30.0;

#[derive(Deserialize)]
struct Report {
    #[serde(default)]
    streams: Vec<Stream>,
    format: Format,
}

#[derive(Deserialize)]
struct Stream {
    #[serde(default)]
    width: u32,
    #[serde(default)]
    height: u32,
    r_frame_rate: String,
    avg_frame_rate: String,
}

#[derive(Deserialize)]
struct Format {
    duration: Option<String>,
}

pub struct Probe {
    pub longer_side: u32,
    /// Frames a second of the file: enough that each of its own is shown.
    pub rate: f64,
    /// A browser's recording does not say.
    pub seconds: Option<f64>,
}

impl Probe {
    pub fn of(path: &Path) -> Result<Self> {
        let mut command = ffmpeg::reading("ffprobe", path, 0.0);
        command.args(["-select_streams", ffmpeg::FIRST_VIDEO_STREAM, "-of", "json", "-show_entries"]);
        command.arg("stream=width,height,r_frame_rate,avg_frame_rate:format=duration");
        let output = command.output().context(ffmpeg::MISSING)?;
        if !output.status.success() {
            bail!("it is no video, or a damaged one ({})", ffmpeg::last_complaint(&output.stderr));
        }
        let Report { streams, format } = serde_json::from_slice(&output.stdout)?;
        let stream = streams.first().context("it is no video: it holds no pictures")?;
        let rate = match (fraction(&stream.r_frame_rate), fraction(&stream.avg_frame_rate)) {
            (Some(finest), Some(average)) if (finest / average - 1.0).abs() < 0.01 => finest,
            (Some(finest), _) => finest.max(LEAST_VARIABLE_RATE),
            (None, _) => LEAST_VARIABLE_RATE,
        };
        let seconds = format.duration.and_then(|text| text.parse().ok());
        Ok(Self { longer_side: stream.width.max(stream.height), rate, seconds })
    }
}

/// ffprobe gives a rate as `30000/1001`, and an unknown one as `0/0`.
fn fraction(text: &str) -> Option<f64> {
    let (frames, seconds) = text.split_once('/')?;
    let rate = frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?;
    rate.is_normal().then_some(rate)
}
