//! The `topic` detector: boxes that someone else's detector publishes as `vision_msgs/Detection2DArray`.

mod boxes;
mod inbox;

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};
use boxes::BoxReader;
use gamma_storage::messages::Detection2DArray;
use gamma_tasks::pack::Pack;
use gamma_world::{
    stamp::Stamp,
    window::{Detection, Window},
};
use inbox::Inbox;

use crate::detector::{Duty, Sample};

pub const DEFAULT_TOPIC: &str = "detections";

/// Both are on the camera's clock, so that a replay waits as the live node does.
#[derive(Clone, Copy)]
pub struct Timeouts {
    /// How long a frame waits for its detections before it counts as missing.
    pub frame: Duration,
    /// How long no frame may get any before the episode fails.
    pub silence: Duration,
}

impl Default for Timeouts {
    /// As the defaults of the parameters `detections_timeout` and `camera_timeout`.
    fn default() -> Self {
        Self { frame: Duration::from_secs(2), silence: Duration::from_secs(20) }
    }
}

/// One episode's detections, from their arrival until their frame takes them.
pub struct TopicDetector {
    pack: Arc<Pack>,
    topic: String,
    timeouts: Timeouts,
    reader: BoxReader,
    inbox: Inbox,
    /// The stamp of the last message that came, for an error.
    last_heard: Option<Stamp>,
    /// The first and the last of the frames in a row that got no message.
    unpaired: Option<(Stamp, Stamp)>,
    has_paired: bool,
    has_warned: bool,
}

impl TopicDetector {
    pub fn new(pack: &Arc<Pack>, topic: &str, timeouts: Timeouts) -> Self {
        Self {
            pack: Arc::clone(pack),
            topic: topic.into(),
            timeouts,
            reader: BoxReader::new(pack, topic),
            inbox: Inbox::new(pack.spec().tick.stride(), timeouts.frame),
            last_heard: None,
            unpaired: None,
            has_paired: false,
            has_warned: false,
        }
    }

    /// Forgets the last episode's messages and warnings.
    pub fn begin_episode(&mut self, topic: &str, timeouts: Timeouts) {
        *self = Self::new(&self.pack, topic, timeouts);
    }

    pub fn handle_message(&mut self, message: &Detection2DArray) {
        self.last_heard = Some(message.header.stamp);
        self.inbox.add(message.header.stamp, self.reader.read(message));
    }

    /// A record of gamma's own keeps the detections in its windows.
    pub fn handle_recorded(&mut self, window: &Window) {
        self.inbox.is_recorded = true;
        for view in &window.views {
            self.last_heard = Some(view.stamp);
            self.inbox.add(view.stamp, self.reader.select(view.detections.clone()));
        }
    }

    pub(crate) fn awaits(&self, frame: Stamp, duty: Duty, camera_time: Stamp) -> bool {
        camera_time < frame + self.timeouts.frame && !self.inbox.has_reached(frame, duty)
    }

    pub(crate) fn take(&mut self, frame: Sample) -> Result<Option<Vec<Detection>>> {
        if let Some(boxes) = self.inbox.take(frame) {
            self.unpaired = None;
            self.has_paired = true;
            return Ok(Some(self.reader.place(boxes, frame.picture_size)));
        }
        if frame.duty == Duty::Between {
            return Ok(None);
        }
        if !self.has_warned {
            self.has_warned = true;
            log::warn!(
                "{} has no message for the frame stamped {}. Such frames count as missing, and an event may be missed",
                self.topic,
                frame.stamp
            );
        }
        let first = self.unpaired.map_or(frame.stamp, |(first, _)| first);
        self.unpaired = Some((first, frame.stamp));
        if frame.stamp >= first + self.timeouts.silence {
            self.fail(first, frame.stamp)?;
        }
        Ok(None)
    }

    /// For the end of a bag, which may be shorter than the time-out.
    pub(crate) fn ensure_any_paired(&self) -> Result<()> {
        match self.unpaired {
            Some((first, last)) if !self.has_paired => self.fail(first, last),
            _ => Ok(()),
        }
    }

    fn fail(&self, first: Stamp, last: Stamp) -> Result<()> {
        let silence = format!("no frame has had detections from {} for {:.0} s", self.topic, last.seconds_since(first));
        match self.last_heard {
            None => bail!("{silence}: no message has come. Is the detector running, and is that its topic?"),
            Some(heard) => bail!(
                "{silence}: the last message is stamped {heard}, and the last frame {last}. The detector must publish \
                 within {:?} of each image, with that image's stamp, even when it finds nothing",
                self.timeouts.frame
            ),
        }
    }
}
