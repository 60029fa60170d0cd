//! The wrist camera, whose next picture the gate may be waiting for.

use std::time::Duration;

use gamma_arm::primitive::Fault;
use gamma_baton::WristView;
use gamma_grounding::{detector::Detector, picture::Picture};
use gamma_world::sampling::FrameSpec;

use super::worker::Reply;

/// The first picture after a call may have been taken while the hand still moved.
const PICTURES_TO_WAIT: u32 = 2;
const SILENT_AFTER: Duration = Duration::from_secs(3);

pub struct Wrist {
    frame: FrameSpec,
    detector: Box<dyn Detector>,
    heard: Option<Duration>,
    /// With the pictures still to come.
    asked: Option<(Reply<WristView>, u32)>,
}

impl Wrist {
    pub fn new(frame: FrameSpec, detector: Box<dyn Detector>) -> Self {
        Self { frame, detector, heard: None, asked: None }
    }

    pub fn ask(&mut self, reply: Reply<WristView>) {
        self.asked = Some((reply, PICTURES_TO_WAIT));
    }

    pub fn forget_request(&mut self) {
        self.asked = None;
    }

    pub fn handle_picture(&mut self, picture: &Picture, now: Duration) {
        self.heard = Some(now);
        self.asked.iter_mut().for_each(|(_, left)| *left -= 1);
        if let Some((reply, _)) = self.asked.take_if(|(_, left)| *left == 0) {
            let view = gamma_execution::wrist::view(picture, self.frame, &mut *self.detector);
            let _ = reply.send(view.map_err(|error| Fault::Refused(format!("the wrist camera: {error:#}"))));
        }
    }

    pub fn handle_timeout(&mut self, now: Duration) {
        if let Some(why) = self.fault(now)
            && let Some((reply, _)) = self.asked.take()
        {
            let _ = reply.send(Err(Fault::Refused(why)));
        }
    }

    pub fn has_been_heard(&self) -> bool {
        self.heard.is_some()
    }

    pub fn fault(&self, now: Duration) -> Option<String> {
        let is_silent = self.heard.is_none_or(|heard| now > heard + SILENT_AFTER);
        is_silent.then(|| "no picture comes from the wrist camera; check `wrist_image_topic`".into())
    }
}
