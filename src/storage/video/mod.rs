//! A video file as a camera: upright, with square pixels, at an even rate, and stamped in real time.

mod ffmpeg;
mod probe;

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use ffmpeg::Decoder;
use gamma_world::stamp::Stamp;
use probe::Probe;

use crate::messages::Image;

const EXTENSIONS: [&str; 6] = ["mp4", "m4v", "mov", "mkv", "webm", "gif"];
/// How many times too fast a video may be said to play.
pub const SPEEDS: RangeInclusive<f64> = 0.05..=50.0;
/// In frames a real second. A faster camera's other frames are passed over.
const MAX_RATE: f64 = 60.0;
const MAX_SIDE: u32 = 8192;
const MAX_HOURS: f64 = 12.0;
/// A stamp of 0 means "not set" in ROS.
const FIRST_STAMP: Stamp = Stamp(1_000_000_000);
const SQUARE_PIXELS: &str = "scale=w='round(iw*sar)':h=ih";

pub struct Video {
    path: PathBuf,
    probe: Probe,
    speed: f64,
}

impl Video {
    pub fn is_named_like_one(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        !path.is_dir() && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// `speed` says how many times faster than real time it plays.
    pub fn open(path: &Path, speed: f64) -> Result<Self> {
        let open = || {
            ensure!(path.metadata()?.len() > 0, "it is empty, and no video");
            let probe = Probe::of(path)?;
            let side = probe.longer_side;
            ensure!(side <= MAX_SIDE, "its pictures are {side} pixels across, and the limit is {MAX_SIDE}");
            check_length(probe.seconds.unwrap_or_default() * speed)?;
            Ok(Self { path: path.into(), probe, speed })
        };
        open().with_context(|| format!("cannot read {}", path.display()))
    }

    /// In real seconds, if the file says.
    pub fn seconds(&self) -> Option<f64> {
        self.probe.seconds.map(|seconds| seconds * self.speed)
    }

    /// The width and the height of its pictures, as a player shows them.
    pub fn size(&self) -> Result<[u32; 2]> {
        let first = Decoder::start(&self.path, None, SQUARE_PIXELS)?.next_picture()?;
        let first = first.with_context(|| format!("{} holds no whole picture", self.path.display()))?;
        Ok([first.width, first.height])
    }

    /// A picture that the file shows for longer than the others is repeated. With a `size`, each is scaled to it.
    pub fn read(&self, size: Option<[u32; 2]>, mut visit: impl FnMut(Image) -> Result<()>) -> Result<()> {
        let rate = self.probe.rate.min(MAX_RATE * self.speed);
        let scale = size.map_or(SQUARE_PIXELS.into(), |[width, height]| format!("scale={width}:{height}:flags=area"));
        let mut decoder = Decoder::start(&self.path, None, &format!("setpts=PTS-STARTPTS,fps={rate},{scale}"))?;
        let (unreadable, mut count) = (|| format!("cannot read {}", self.path.display()), 0_u32);
        while let Some(mut picture) = decoder.next_picture().with_context(unreadable)? {
            let seconds = f64::from(count) / rate * self.speed;
            check_length(seconds).with_context(unreadable)?;
            picture.header.stamp = FIRST_STAMP + Duration::from_secs_f64(seconds);
            visit(picture)?;
            count += 1;
        }
        if let Some(why) = decoder.finish().with_context(unreadable)? {
            log::warn!("{} is cut short or damaged ({why}). Its {count} readable frames are used", self.path.display());
        }
        ensure!(count > 0, "{} holds no whole picture", self.path.display());
        Ok(())
    }
}

/// `count` pictures of a video with an even `rate`, from its second `from`. They have no stamps. Any damage is an error.
pub fn read_part(
    path: &Path,
    from: f64,
    rate: f64,
    count: u64,
    mut visit: impl FnMut(Image) -> Result<()>,
) -> Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    path.metadata().with_context(unreadable)?;
    // Half a frame early, as a rounded time could lose the first.
    let part = Some((from - 0.5 / rate, count));
    let (mut decoder, mut read) = (Decoder::start(path, part, &format!("setpts=PTS-STARTPTS,fps={rate}"))?, 0);
    while let Some(picture) = decoder.next_picture().with_context(unreadable)? {
        visit(picture)?;
        read += 1;
    }
    // ffmpeg repeats a picture in place of those that it cannot decode, and the scene then seems to stand still.
    if let Some(why) = decoder.finish().with_context(unreadable)? {
        bail!("{} is cut short or damaged ({why})", path.display());
    }
    ensure!(read == count, "{} ends after {read} of {count} frames", path.display());
    Ok(())
}

fn check_length(real_seconds: f64) -> Result<()> {
    ensure!(real_seconds <= MAX_HOURS * 3600.0, "it lasts over {MAX_HOURS} hours of real time, which is the limit");
    Ok(())
}
