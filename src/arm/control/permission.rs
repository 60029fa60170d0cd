//! Whether an episode's task may go on: the conductor has lately said so, and the cameras see.

use std::time::Duration;

use gamma_episode::Directive;
use gamma_world::stamp::Stamp;

use super::{Freshness, Settings};
use crate::embodiment::Camera;

pub struct Permission {
    /// With when it came.
    directive: (Directive, Duration),
    subgoal_timeout: Duration,
    cameras: Vec<(Camera, Freshness)>,
    camera_timeout: Duration,
}

impl Permission {
    pub fn new(settings: &Settings) -> Self {
        Self {
            directive: Default::default(),
            subgoal_timeout: settings.subgoal_timeout,
            cameras: settings.cameras.iter().map(|camera| (*camera, Freshness::default())).collect(),
            camera_timeout: settings.camera_timeout,
        }
    }

    pub fn handle_directive(&mut self, directive: Directive, now: Duration) {
        self.directive = (directive, now);
    }

    pub fn handle_frame(&mut self, camera: Camera, stamp: Stamp, now: Duration) {
        for (_, freshness) in self.cameras.iter_mut().filter(|(known, _)| *known == camera) {
            freshness.hear(stamp, now);
        }
    }

    pub fn check(&self, episode: &str, now: Duration) -> Result<(), String> {
        let Self { directive: (directive, heard), subgoal_timeout, cameras, camera_timeout } = self;
        if directive.tick.episode != episode || now > *heard + *subgoal_timeout {
            return Err(format!("the conductor has not renewed the subgoal for over {subgoal_timeout:?}"));
        }
        directive.subgoal.as_ref().ok_or_else(|| format!("the conductor holds: {}", directive.hold_reason()))?;
        cameras.iter().try_for_each(|(camera, freshness)| {
            let name = if *camera == Camera::Front { "the camera" } else { "the wrist camera" };
            freshness.check(name, *camera_timeout, now)
        })
    }
}
