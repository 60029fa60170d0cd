//! The wrist camera, whose next picture the invocation gate may be waiting for.

use std::time::Duration;

use anyhow::Result;
use gamma_arm::primitive::Fault;
use gamma_baton::WristView;
use gamma_grounding::{detector::Detector, picture::Picture};
use gamma_vision::{decode, fit::fit};
use gamma_world::sampling::FrameSpec;

/// The first picture after a request may have been taken while the hand still moved.
const PICTURES_TO_WAIT: u32 = 2;
const SILENT_AFTER: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct WristCamera {
    heard: Option<Duration>,
    /// How many more pictures the gate waits for. 0 while it waits for none.
    awaited: u32,
}

impl WristCamera {
    pub fn request_picture(&mut self) {
        self.awaited = PICTURES_TO_WAIT;
    }

    /// Says whether this is the picture that was requested.
    pub fn handle_frame(&mut self, now: Duration) -> bool {
        let is_requested = self.awaited == 1;
        self.heard = Some(now);
        self.awaited = self.awaited.saturating_sub(1);
        is_requested
    }

    /// Gives up a request that the camera is too silent to answer.
    pub fn poll_timeout(&mut self, now: Duration) -> Option<Fault> {
        if self.awaited == 0 {
            return None;
        }
        let fault = self.check(now).err()?;
        self.awaited = 0;
        Some(fault)
    }

    pub(super) fn forget_request(&mut self) {
        self.awaited = 0;
    }

    pub(super) fn has_been_heard(&self) -> bool {
        self.heard.is_some()
    }

    pub(super) fn check(&self, now: Duration) -> Result<(), Fault> {
        if self.heard.is_none_or(|heard| now > heard + SILENT_AFTER) {
            return Err(Fault::Refused("no picture comes from the wrist camera; check `wrist_image_topic`".into()));
        }
        Ok(())
    }
}

pub fn wrist_view(picture: &Picture, frame: FrameSpec, detector: &mut dyn Detector) -> Result<WristView, Fault> {
    let mut view = || -> Result<WristView> {
        let frame = fit(picture.decode()?, frame)?;
        Ok(WristView { png: decode::to_png(&frame)?, detections: detector.detect(&frame)? })
    };
    view().map_err(|error| Fault::Refused(format!("the wrist camera: {error:#}")))
}
