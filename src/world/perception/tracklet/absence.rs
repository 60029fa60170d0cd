//! An object with no box: whether it is occluded or gone, by the look of its place.

use super::{BELIEVED_SECONDS, GONE_SECONDS, Streak, Tracklet};
use crate::{
    perception::{
        frame::Frame,
        look::{Look, Place},
        palette::Palette,
    },
    window::Presence,
};

/// A box is empty if this share of it shows the bench, or else `FILLED_AGAIN` of the part that its object filled.
const BARE: f32 = 0.92;
const FILLED_AGAIN: f32 = 0.55;
/// For this long after it has stopped, a thing may yet tip over.
const SETTLING_SECONDS: f64 = 1.5;

impl Tracklet {
    /// A frame has no detection of it. `place` is what the pixels say, where they have something to go by.
    pub fn miss(&mut self, frame: &Frame, place: Option<Place>, is_held: bool) {
        let stamp = frame.stamp;
        self.is_out_of_the_picture = self.is_moving() && self.is_heading_out(frame);
        let is_vacant = match place {
            _ if (self.is_moving() || self.has_landed_unseen) && frame.camera.has_pixels() => {
                self.has_left_its_way(frame) || self.is_out_of_the_picture
            }
            Some(place) => place == Place::Vacant && !frame.has_arm_at(self.course.bounds.grown(-0.25 * self.size)),
            None => !frame.is_blocked(self.point(), self.size) && self.is_its_place_bare(frame),
        };
        self.is_behind_an_arm = (self.is_seen() || self.is_behind_an_arm)
            && frame.has_arm_at(self.course.bounds)
            && !frame.has_two_arms_near(self.course.bounds);
        self.seen = None;
        Streak::extend(&mut self.unseen, stamp);
        if is_vacant && !is_held {
            Streak::extend(&mut self.vacant, stamp);
        } else {
            self.vacant = None;
        }
        if self.is_in_the_open() && Streak::lasts(self.unseen, BELIEVED_SECONDS, stamp) {
            self.hidden_at = Some(stamp);
            let is_gone = Streak::lasts(self.vacant, GONE_SECONDS, stamp);
            if is_gone && !self.was_seen_settled(frame) {
                self.course.take_back_its_rest();
            }
            self.set_presence(if is_gone { Presence::Gone } else { Presence::Occluded }, stamp);
        }
    }

    /// What vanishes soon after it seemed to have come to rest may have tipped over, and sunk behind a basket's wall.
    fn was_seen_settled(&self, frame: &Frame) -> bool {
        let was_settling =
            self.look.is_none() || self.last_seen().seconds_since(self.course.rested_at) < SETTLING_SECONDS;
        !(self.has_landed_unseen || frame.camera.has_pixels() && was_settling)
    }

    /// What the pixels say of the place where it last stood still, if it has not been seen to leave that.
    pub fn place(&self, frame: &Frame) -> Option<Place> {
        self.look.as_ref().map(|look| look.place_now(frame.camera))
    }

    /// Whether the pixels of the last frame have shown its place empty.
    pub fn is_seen_to_have_left(&self) -> bool {
        self.vacant.is_some() && self.look.is_some()
    }

    /// A neighbour may reach into its box, and then only the middle of that says anything.
    fn is_its_place_bare(&self, frame: &Frame) -> bool {
        let bounds = self.course.bounds;
        let has_a_neighbour = frame.objects.iter().any(|other| other.bounds.gap(bounds) == 0.0);
        let telling = if has_a_neighbour { bounds.grown(-0.25 * bounds.height.min(bounds.width)) } else { bounds };
        Look::bare_share(frame.camera, telling) >= BARE
    }

    /// Whether the bench shows both where it was last seen and where it was heading. An arm's box is mostly air, so
    /// only the pixels count, and its fingers may well be in part of that place.
    pub fn has_left_its_way(&self, frame: &Frame) -> bool {
        let needed = self.bare_in_view + FILLED_AGAIN * (1.0 - self.bare_in_view);
        let shows_the_bench = |bounds| Look::bare_share(frame.camera, bounds) > needed;
        shows_the_bench(self.course.bounds) && shows_the_bench(self.expected(frame.stamp))
    }

    /// At the picture's edge its last box may be a sliver, of which the pixels say little.
    fn is_heading_out(&self, frame: &Frame) -> bool {
        let heading = self.expected(frame.stamp).centre;
        frame.camera.has_pixels() && frame.camera.colour(heading).is_none() && !frame.has_arm_at(self.course.bounds)
    }

    /// After the detector's own box has been seen.
    pub fn note_look(&mut self, frame: &Frame) {
        let (_, seen) = self.course.last_sighting();
        if self.is_moving() {
            self.bare_in_view = Look::bare_share(frame.camera, seen);
            self.look = self.course.has_paused().then(|| Look::of(frame.camera, seen)).flatten();
            return;
        }
        let is_clear = !frame.has_arm_at(seen);
        if is_clear {
            self.course.correct_rest();
            self.size = self.size.max(self.course.rest.longer_side());
        }
        // A look that has part of a sleeve in it would take that sleeve for the bench.
        let is_whole = self.course.rest.share_within(seen) > 0.9 && !self.course.is_astir();
        if is_whole && is_clear {
            self.appearance.see(frame, self.course.rest);
        }
        if self.look.is_none() || is_whole && is_clear && self.place(frame) != Some(Place::Unchanged) {
            self.look = Look::of(frame.camera, self.course.rest);
            if let Some(look) = self.look.as_ref().filter(|_| is_clear) {
                self.palette = Palette::of(look);
            }
        }
    }

    /// Notes whether the place that it last came from has been left empty.
    pub fn look_back(&mut self, frame: &Frame) {
        if let Some(way) = self.course.ways.last_mut()
            && way.from.gap(self.course.bounds) > 0.0
            && let Some(look) = &self.look_at_origin
            && look.place_now(frame.camera) == Place::Vacant
            && !frame.objects.iter().any(|it| way.from.contains(it.bounds.centre))
        {
            way.is_vacated = true;
            self.look_at_origin = None;
        }
    }
}
