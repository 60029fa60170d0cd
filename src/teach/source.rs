//! A video, a bag's camera or a data set's episode, read as pictures with the source's own times.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gamma_grounding::{frame_reader::FrameReader, picture::Picture, sources::Camera};
use gamma_lerobot::{DataSet, Episode};
use gamma_storage::{bag::Bag, files, video::Video};
use gamma_vision::{Frame, fit::resized};
use gamma_world::{perception::CameraClock, sampling::TickSpec, stamp::Stamp};

const MAX_MINUTES: f64 = 20.0;

enum Kind {
    Video(Video),
    Bag { bag: Bag, topic: Option<String> },
    Episode(gamma_lerobot::Camera, Episode),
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

    /// These episodes of a LeRobot data set. Each is named as if it were a file in its folder.
    pub fn of_episodes(path: &Path, indices: &[u64], camera: Option<&str>) -> Result<Vec<Self>> {
        let data_set = DataSet::open(path)?;
        let (camera, mut sources) = (gamma_lerobot::Camera::find(&data_set, camera)?, vec![]);
        for index in indices {
            let found = camera.episodes(&data_set)?.find(|it| it.as_ref().map_or(true, |it| it.index == *index));
            let count = data_set.episode_count();
            let episode = found
                .with_context(|| format!("{} has no episode {index}; its {count} count from 0", path.display()))??;
            let path = path.join(format!("episode_{index}"));
            check_length(&path, episode.seconds())?;
            let mut size = None;
            camera.read(&episode, |_, picture| {
                size = size.or_else(|| Some(picture.decode().ok()?.dimensions().into()));
                Ok(())
            })?;
            let size = size.with_context(|| format!("{} holds no readable image", path.display()))?;
            let fingerprint = format!("{}{}{index}", data_set.fingerprint()?, camera.key);
            sources.push(Self { path, fingerprint, size, speed: 1.0, kind: Kind::Episode(camera.clone(), episode) });
        }
        Ok(sources)
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into()
    }

    /// Each picture at this size, with its seconds from the first. Those times only rise.
    pub fn read(&self, size: [u32; 2], mut visit: impl FnMut(f64, Frame) -> Result<()>) -> Result<()> {
        let mut first = None;
        let mut give = |stamp: Stamp, picture| {
            let real_seconds = stamp.seconds_since(*first.get_or_insert(stamp));
            check_length(&self.path, real_seconds)?;
            visit(real_seconds / self.speed, picture)
        };
        let mut reader = FrameReader::default();
        let mut give_if_whole = |(stamp, picture): (Stamp, Picture)| match reader.read(stamp, &picture)? {
            Some(frame) => give(stamp, resized(&frame, size)?),
            None => Ok(()),
        };
        match &self.kind {
            Kind::Video(video) => video.read(Some(size), |image| {
                let picture =
                    Frame::from_raw(image.width, image.height, image.data).context("a picture is cut short")?;
                give(image.header.stamp, picture)
            }),
            Kind::Episode(camera, episode) => {
                camera.read(episode, |frame, picture| give_if_whole((episode.stamp_of(frame), picture)))
            }
            Kind::Bag { bag, topic } => {
                let camera = Camera::find(bag, topic.as_deref())?;
                let mut clock = CameraClock::new(TickSpec::default().stride());
                let read = bag.read(&[camera.topic], |record| {
                    let picture = (camera.wrap)(record.data.into_owned());
                    let Ok(stamp) = picture.stamp() else { return Ok(()) };
                    clock.handle(stamp, picture)?.into_iter().try_for_each(&mut give_if_whole)
                });
                read.with_context(|| format!("cannot read {}", self.path.display()))?;
                clock.release().map_or(Ok(()), give_if_whole)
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
