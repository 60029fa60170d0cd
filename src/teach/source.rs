//! A video, or a bag's camera, read as pictures with the source's own times.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gamma_grounding::sources::Camera;
use gamma_storage::{bag::Bag, files, video::Video};
use gamma_vision::{Frame, fit::resized};

const MAX_MINUTES: f64 = 20.0;

enum Kind {
    Video(Video),
    Bag { bag: Bag, topic: Option<String> },
}

pub struct Source {
    pub path: PathBuf,
    /// The same for a copy under another name.
    pub fingerprint: String,
    /// The width and the height of its pictures.
    pub size: [u32; 2],
    /// Real seconds to one of its own.
    pub speed: f64,
    kind: Kind,
}

impl Source {
    /// `speed` is for a video, and `topic` for a bag.
    pub fn open(path: &Path, speed: f64, topic: Option<&str>) -> Result<Self> {
        if Video::is_named_like_one(path) {
            let video = Video::open(path, speed)?;
            check_length(path, video.seconds().unwrap_or_default())?;
            let (fingerprint, size) = (files::fingerprint(&[path.into()])?, video.size()?);
            return Ok(Self { path: path.into(), fingerprint, size, speed, kind: Kind::Video(video) });
        }
        let bag = Bag::open(path)?;
        let camera = Camera::find(&bag, topic)?;
        let mut size = None;
        bag.read(&[camera.topic], |record| {
            size = size.or_else(|| Some((camera.wrap)(record.data.into_owned()).decode().ok()?.dimensions().into()));
            Ok(())
        })?;
        let size = size.with_context(|| format!("{} holds no readable image on {}", path.display(), camera.topic))?;
        let fingerprint = format!("{}{}", bag.fingerprint()?, camera.topic);
        Ok(Self {
            path: path.into(),
            fingerprint,
            size,
            speed: 1.0,
            kind: Kind::Bag { bag, topic: topic.map(Into::into) },
        })
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into()
    }

    /// Each picture at this size, with its seconds from the first. Those times only rise.
    pub fn read(&self, size: [u32; 2], mut visit: impl FnMut(f64, Frame) -> Result<()>) -> Result<()> {
        let mut first = None;
        match &self.kind {
            Kind::Video(video) => video.read(Some(size), |image| {
                let real_seconds = image.header.stamp.seconds_since(*first.get_or_insert(image.header.stamp));
                check_length(&self.path, real_seconds)?;
                let picture =
                    Frame::from_raw(image.width, image.height, image.data).context("a picture is cut short")?;
                visit(real_seconds / self.speed, picture)
            }),
            Kind::Bag { bag, topic } => {
                let camera = Camera::find(bag, topic.as_deref())?;
                let (mut last, mut used, mut left_out) = (f64::NEG_INFINITY, 0, 0);
                bag.read(&[camera.topic], |record| {
                    let message = (camera.wrap)(record.data.into_owned());
                    let (Ok(stamp), Ok(picture)) = (message.stamp(), message.decode()) else {
                        left_out += 1;
                        return Ok(());
                    };
                    let seconds = stamp.seconds_since(*first.get_or_insert(stamp));
                    if seconds <= last {
                        left_out += 1;
                        return Ok(());
                    }
                    check_length(&self.path, seconds)?;
                    last = seconds;
                    used += 1;
                    visit(seconds, resized(&picture, size)?)
                })?;
                if left_out > used {
                    bail!("most images of {} cannot be read, or have stamps that do not rise", self.path.display());
                }
                Ok(())
            }
        }
    }
}

fn check_length(path: &Path, real_seconds: f64) -> Result<()> {
    ensure!(
        real_seconds <= 60.0 * MAX_MINUTES,
        "{} lasts over {MAX_MINUTES} minutes of real time, which is the limit for teaching. Cut it: a minute is enough",
        path.display()
    );
    Ok(())
}

/// The same shape, with no side over `longest`.
pub fn shrunk(size: [u32; 2], longest: u32) -> [u32; 2] {
    let scale = (f64::from(longest) / f64::from(size[0].max(size[1]))).min(1.0);
    size.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
}
