//! Whether a thing that stands still has come to look otherwise, as a plate does once it is wiped.

use crate::{
    geometry::Bounds,
    perception::{
        frame::Frame,
        look::{Look, Place},
    },
    stamp::Stamp,
};

/// A difference must last this long in plain view, as a passing shadow does not.
const LASTING_SECONDS: f64 = 0.6;

#[derive(Clone, Debug, Default)]
pub struct Appearance {
    settled: Option<Look>,
    /// A look that differs from that one, and since when it has stayed the same.
    candidate: Option<(Look, Stamp)>,
    pub changed_at: Option<Stamp>,
}

impl Appearance {
    /// The frame shows the thing whole and at rest, with no arm at it.
    pub fn see(&mut self, frame: &Frame, bounds: Bounds) {
        let fits = |look: &Look| look.place_now(frame.camera) == Place::Unchanged;
        if self.settled.as_ref().is_some_and(fits) {
            self.candidate = None;
            return;
        }
        match self.candidate.take().filter(|(look, _)| fits(look)) {
            None => self.candidate = Look::of(frame.camera, bounds).map(|look| (look, frame.stamp)),
            Some((look, since)) if frame.stamp.seconds_since(since) >= LASTING_SECONDS => {
                if self.settled.replace(look).is_some() {
                    self.changed_at = Some(frame.stamp);
                }
            }
            waiting => self.candidate = waiting,
        }
    }
}
