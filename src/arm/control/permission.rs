//! Whether an episode's task may go on: the conductor has lately said so, and the cameras see.

use std::time::Duration;

use gamma_episode::Directive;
use gamma_world::stamp::Stamp;

use super::{
    Settings,
    freshness::Freshness,
    hold::{Hold, Input},
};
use crate::embodiment::Camera;

pub struct Permission {
    /// The last directive, and when it came.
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
            cameras: settings.cameras.iter().map(|camera| (camera.clone(), Freshness::default())).collect(),
            camera_timeout: settings.camera_timeout,
        }
    }

    pub fn handle_directive(&mut self, directive: Directive, now: Duration) {
        self.directive = (directive, now);
    }

    pub fn handle_frame(&mut self, camera: &Camera, stamp: Stamp, now: Duration) {
        for (_, freshness) in self.cameras.iter_mut().filter(|(known, _)| known == camera) {
            freshness.hear(stamp, now);
        }
    }

    pub fn check(&self, episode: &str, now: Duration) -> Result<(), Hold> {
        let (directive, heard) = &self.directive;
        if directive.tick.episode != episode || now > *heard + self.subgoal_timeout {
            return Err(Hold::SubgoalExpired { limit: self.subgoal_timeout });
        }
        if directive.subgoal.is_none() {
            return Err(Hold::Conductor(directive.hold_reason().into()));
        }
        for (camera, freshness) in &self.cameras {
            freshness.check(Input::Camera(camera.clone()), self.camera_timeout, now)?;
        }
        Ok(())
    }
}
