//! One object's history.

use super::{
    course::Course,
    frame::{Frame, Sighting},
    look::{Look, Place},
    palette::Palette,
};
use crate::{
    classes::Role,
    geometry::{Bounds, Point, Similarity},
    stamp::Stamp,
    window::{Presence, Rival, Track},
};

/// A single frame never hides an object or brings it back, and nor does a shorter time than this.
const BELIEVED_SECONDS: f64 = 0.15;
/// What is seen for less than this may be a false box.
pub const NEW_SECONDS: f64 = 0.45;
/// For this long, its place must be seen empty before it is gone.
const GONE_SECONDS: f64 = 0.35;
/// In this time, an object that has been let go in the air falls by 5 cm.
const FALLING_SECONDS: f64 = 0.1;
/// An object that goes out of sight on its way is taken to go on for this long.
const COASTING_SECONDS: f64 = 0.3;
/// In its sizes: how far from where it is expected an object in view may be found. Its own last step is added.
const REACH: f32 = 1.5;
/// Of a detection's surprise: what each second out of sight adds, and the most that this comes to.
const SURPRISE_A_SECOND: f32 = 0.5;
const SURPRISE_OF_ABSENCE: f32 = 0.3;
/// What each size of distance adds for an object that is out of sight, and for a doubtful box.
const SURPRISE_WHEN_HIDDEN: f32 = 0.7;
const SURPRISE_WHEN_DOUBTFUL: f32 = 1.2;
/// Of the way down the picture to a sure box, this share counts for an object that has just been let go.
const FALL_SHARE: f32 = 0.5;
/// What a box of quite another area adds.
const SURPRISE_OF_SIZE: f32 = 0.2;

/// In its sizes.
pub const SAME_PLACE: f32 = 0.4;
/// One object lies in another if this share of its box does.
const NESTED_SHARE: f32 = 0.8;

/// A box is empty if this share of it shows the bench, or else `FILLED_AGAIN` of the part that its object filled.
const BARE: f32 = 0.92;
const FILLED_AGAIN: f32 = 0.55;

/// An unbroken stretch of frames.
#[derive(Clone, Copy, Debug)]
pub struct Streak {
    pub since: Stamp,
    pub frames: u32,
}

impl Streak {
    fn extend(streak: &mut Option<Self>, stamp: Stamp) {
        streak.get_or_insert(Self { since: stamp, frames: 0 }).frames += 1;
    }

    pub fn lasts(streak: Option<Self>, seconds: f64, now: Stamp) -> bool {
        streak.is_some_and(|it| it.frames > 1 && now.seconds_since(it.since) >= seconds)
    }
}

#[derive(Clone, Debug)]
pub struct Tracklet {
    /// `None` until it has been seen for long enough to be believed.
    pub id: Option<u32>,
    /// Whether a sighting has been good enough for a new object.
    pub is_sure: bool,
    pub class: String,
    pub role: Role,
    /// Its usual longer side.
    pub size: f32,
    pub course: Course,
    pub presence: Presence,
    pub presence_since: Stamp,
    pub first_seen: Stamp,
    /// One of these two is set, by the last frame.
    pub seen: Option<Streak>,
    pub unseen: Option<Streak>,
    /// The last frame in which it was out of sight for longer than a slip of the detector's.
    pub hidden_at: Option<Stamp>,
    /// The last frame by which it could have gone anywhere unseen.
    pub adrift_at: Option<Stamp>,
    /// The last frames that have had its place in plain view, and empty.
    pub vacant: Option<Streak>,
    /// Whether one arm or its hand, and no other, has been in front of it in every frame that has missed it.
    pub is_behind_an_arm: bool,
    /// Whether the fingers have held something unknown while it has been out of sight.
    pub may_have_been_taken: bool,
    /// How much of its box showed the bench as it was last seen on its way.
    bare_in_view: f32,
    /// Whether it is only taken to rest where it was let go, as something hid that place.
    has_landed_unseen: bool,
    /// The fixture by which it vanished as it was let go, as into a bin.
    pub fell_into: Option<Bounds>,
    /// As it was last seen at rest, with no arm at it.
    palette: Palette,
    /// How it looked as it last stood still.
    look: Option<Look>,
    /// How it looked at the start of its last way.
    look_at_origin: Option<Look>,
    pub cover: Option<u32>,
    /// Whether its outermost cover is in no hand, and has not been seen to leave its place.
    pub is_under_a_standing_cover: bool,
    /// Its cover and when it went under that, if it has come into view too lately to rule out a false box.
    pub glimpsed_from: Option<(u32, Stamp)>,
    /// The cover that last came over its place since it was seen.
    pub passed_over_by: Option<u32>,
    pub touched_at: Option<Stamp>,
    /// When a hand let go of it, until it has come to rest.
    pub let_go_at: Option<Stamp>,
    pub rivals: Vec<Rival>,
    pub clear_at: Option<Stamp>,
}

impl Tracklet {
    pub fn new(found: &Sighting, role: Role, stamp: Stamp) -> Self {
        Self {
            id: None,
            is_sure: found.is_sure,
            class: found.class.into(),
            role,
            size: found.bounds.longer_side().max(1.0),
            course: Course::new(found.bounds, stamp),
            presence: Presence::Seen,
            presence_since: stamp,
            first_seen: stamp,
            seen: Some(Streak { since: stamp, frames: 1 }),
            unseen: None,
            hidden_at: None,
            adrift_at: None,
            vacant: None,
            is_behind_an_arm: false,
            may_have_been_taken: false,
            bare_in_view: 0.0,
            has_landed_unseen: false,
            fell_into: None,
            palette: Palette::default(),
            look: None,
            look_at_origin: None,
            cover: None,
            is_under_a_standing_cover: false,
            glimpsed_from: None,
            passed_over_by: None,
            touched_at: None,
            let_go_at: None,
            rivals: vec![],
            clear_at: None,
        }
    }

    pub fn point(&self) -> Point {
        self.course.bounds.centre
    }

    pub fn last_seen(&self) -> Stamp {
        self.course.last_sighting().0
    }

    pub fn is_moving(&self) -> bool {
        self.course.is_moving()
    }

    pub fn is_seen(&self) -> bool {
        self.seen.is_some()
    }

    /// Whether it is believed in, and neither covered nor gone.
    pub fn is_in_the_open(&self) -> bool {
        self.id.is_some() && matches!(self.presence, Presence::Seen | Presence::Occluded)
    }

    pub fn lies_in(&self, container: &Self) -> bool {
        let (inner, outer) = (self.course.bounds, container.course.bounds);
        inner.area() < outer.area() / 2.0 && inner.share_within(outer) >= NESTED_SHARE
    }

    /// Its box, if it goes on as it went.
    pub fn expected(&self, stamp: Stamp) -> Bounds {
        if !self.course.is_astir() {
            return self.course.bounds;
        }
        let (then, last) = self.course.last_sighting();
        last.at(last.centre + self.course.velocity() * stamp.seconds_since(then).min(COASTING_SECONDS) as f32)
    }

    /// Whether a box of its class is more likely a part of the arm, as it is at one and has none of its colours.
    pub fn is_mimicked_by(&self, bounds: Bounds, frame: &Frame) -> bool {
        frame.has_arm_at(bounds) && Look::of(frame.camera, bounds).is_some_and(|look| !self.palette.shows_in(&look))
    }

    /// Whether `other` stands where this was taken from, while no more than a scrap of this has been seen to leave.
    pub fn may_have_stayed_as(&self, other: &Self) -> bool {
        let Some(way) = self.course.way().filter(|way| !way.is_vacated && !way.was_whole) else { return false };
        let is_there = way.from.centre.distance(other.point()) <= SAME_PLACE * self.size;
        other.id.is_none() && other.is_sure && other.class == self.class && is_there
    }

    /// It has never left its place, where it shows again as `newcomer`. What went away was a part of the arm.
    pub fn stay_as(&mut self, newcomer: Self) {
        self.course.take_back_its_way(newcomer.course);
        self.seen = newcomer.seen;
        self.let_go_at = None;
        self.look = newcomer.look;
        self.end_absence();
        self.come_into_view(newcomer.first_seen);
    }

    /// Whether it has fallen into something, and this box is not at that.
    pub fn has_fallen_away_from(&self, bounds: Bounds) -> bool {
        self.fell_into.is_some_and(|container| container.gap(bounds) > 0.0)
    }

    /// How unlikely it is that `found` is this object: 1 is the limit. `carried` is where a hand would have taken it.
    pub fn surprise(&self, found: &Sighting, stamp: Stamp, carried: Option<Point>) -> f32 {
        // What has vanished as it was let go must not take the box of the next to fall. It may come back as a newcomer.
        let has_vanished = self.presence == Presence::Gone && self.let_go_at.is_some();
        if has_vanished || self.has_fallen_away_from(found.bounds) {
            return f32::INFINITY;
        }
        let may_fall = found.is_sure && self.let_go_at.is_some_and(|at| stamp.seconds_since(at) <= COASTING_SECONDS);
        let distance = |point: Point| {
            let mut way = found.bounds.centre - point;
            if may_fall && way.row > 0.0 {
                way.row *= FALL_SHARE;
            }
            way.length() / self.size
        };
        let (_, last) = self.course.last_sighting();
        // Its last box may have been of a part of it.
        let likeness = |own: Bounds| found.bounds.area().min(own.area()) / found.bounds.area().max(own.area()).max(1.0);
        let of_size = SURPRISE_OF_SIZE * (1.0 - likeness(last).max(likeness(self.course.rest)));
        // What lies in the fingers is always hard to see, but a faint cover or fixture at the arm is often the arm itself.
        let is_doubtful = !found.is_sure && self.role != Role::Object;
        if self.presence == Presence::Seen && !is_doubtful || self.is_moving() {
            let expected = self.expected(stamp).centre;
            let reach = REACH + expected.distance(last.centre) / self.size;
            let away = match carried {
                // The hand may have let go of it, too.
                Some(carried) => distance(expected).min(distance(carried)).min(distance(last.centre)),
                None => distance(expected),
            };
            let unseen = self.unseen.map_or(0.0, |it| stamp.seconds_since(it.since) as f32);
            return away / reach + (SURPRISE_A_SECOND * unseen).min(SURPRISE_OF_ABSENCE) + of_size;
        }
        // An object that is out of sight must not take the detection of a neighbour that is in it.
        let slope = if is_doubtful { SURPRISE_WHEN_DOUBTFUL } else { SURPRISE_WHEN_HIDDEN };
        SURPRISE_OF_ABSENCE + slope * distance(carried.unwrap_or(self.point())).min(distance(self.course.rest.centre))
    }

    /// What the pixels say of the place where it last stood still, if it has not been seen to leave that.
    pub fn place(&self, frame: &Frame) -> Option<Place> {
        self.look.as_ref().map(|look| look.place_now(frame.camera))
    }

    pub fn see(&mut self, bounds: Bounds, frame: &Frame) {
        let was_moving = self.is_moving();
        self.course.see(bounds, frame.stamp);
        Streak::extend(&mut self.seen, frame.stamp);
        self.end_absence();
        if Streak::lasts(self.seen, BELIEVED_SECONDS, frame.stamp) || self.presence == Presence::Occluded {
            self.come_into_view(frame.stamp);
        }
        if self.is_moving() && !was_moving {
            self.look_at_origin = self.look.take();
        }
    }

    fn come_into_view(&mut self, stamp: Stamp) {
        if self.presence == Presence::Covered {
            // A false box on the cover may have taken the place of the cover's own.
            if self.is_under_a_standing_cover && !Streak::lasts(self.seen, NEW_SECONDS, self.last_seen()) {
                return;
            }
            // Wherever a cover leaves it, it has made no trip of its own.
            self.course.restart();
            self.glimpsed_from = self.cover.map(|cover| (cover, self.presence_since));
        }
        if Streak::lasts(self.seen, NEW_SECONDS, self.last_seen()) {
            self.glimpsed_from = None;
        }
        self.set_presence(Presence::Seen, stamp);
    }

    fn end_absence(&mut self) {
        self.unseen = None;
        self.vacant = None;
        self.is_behind_an_arm = false;
        self.passed_over_by = None;
        self.has_landed_unseen = false;
        self.fell_into = None;
        self.may_have_been_taken = false;
    }

    /// Whether the pixels of the last frame have shown its place empty.
    pub fn is_seen_to_have_left(&self) -> bool {
        self.vacant.is_some() && self.look.is_some()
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

    /// It has turned up where it was not expected, as `newcomer`.
    pub fn find_again(&mut self, newcomer: Self) {
        let left = self.unseen.map_or(newcomer.first_seen, |it| it.since);
        self.course.resume(newcomer.course, left);
        self.seen = newcomer.seen;
        self.end_absence();
        self.look = newcomer.look;
        self.is_under_a_standing_cover = false;
        self.come_into_view(newcomer.first_seen);
    }

    /// A frame has no detection of it. `place` is what the pixels say, where they have something to go by.
    pub fn miss(&mut self, frame: &Frame, place: Option<Place>, is_held: bool) {
        let stamp = frame.stamp;
        let is_vacant = match place {
            _ if (self.is_moving() || self.has_landed_unseen) && frame.camera.has_pixels() => {
                self.has_left_its_way(frame)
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
            self.set_presence(if is_gone { Presence::Gone } else { Presence::Occluded }, stamp);
        }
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

    /// At a phase's first frame, on which a subgoal is due. Nothing is waited for.
    pub fn believe_at_once(&mut self, stamp: Stamp) {
        if self.is_seen() {
            self.come_into_view(stamp);
            if self.course.is_astir() {
                self.settle(stamp);
            }
        } else if self.vacant.is_some() && (self.presence == Presence::Occluded || self.is_moving()) {
            self.set_presence(Presence::Gone, stamp);
        }
    }

    /// For an object that no hand holds. One that has just been let go need only show that it does not fall.
    pub fn come_to_rest(&mut self, stamp: Stamp) {
        match self.let_go_at {
            Some(let_go) => {
                let waited = stamp.seconds_since(let_go);
                let stands = waited >= FALLING_SECONDS && self.course.still_seconds() >= BELIEVED_SECONDS;
                let is_hidden = waited >= GONE_SECONDS && self.presence == Presence::Occluded && self.vacant.is_none();
                if self.is_seen() && stands || is_hidden {
                    self.settle(let_go);
                    self.has_landed_unseen = is_hidden;
                }
            }
            None if self.is_moving() && self.is_seen() && self.course.has_stopped() => {
                self.settle(self.course.still_since());
            }
            None => {}
        }
    }

    fn settle(&mut self, stamp: Stamp) {
        self.course.settle(stamp);
        self.let_go_at = None;
        self.look = None;
    }

    /// The camera has moved by an unknown amount, and this is where the object shows now.
    pub fn relocate(&mut self, bounds: Bounds, stamp: Stamp) {
        self.course.see(bounds, stamp);
        self.course.restart();
        self.look = None;
        self.look_at_origin = None;
    }

    pub fn go_under(&mut self, cover: u32, stamp: Stamp) {
        self.set_presence(Presence::Covered, stamp);
        self.cover = Some(cover);
        self.look = None;
    }

    pub fn set_presence(&mut self, presence: Presence, stamp: Stamp) {
        if presence != Presence::Covered {
            self.cover = None;
        }
        if presence != self.presence {
            self.presence = presence;
            self.presence_since = stamp;
        }
    }

    pub fn track(&self, to_picture: Similarity) -> Option<Track> {
        let rest = to_picture.bounds(self.course.rest);
        Some(Track {
            id: self.id?,
            class: self.class.clone(),
            point: to_picture.point(self.point()).into(),
            size: self.size * to_picture.zoom(),
            height: rest.height,
            width: rest.width,
            presence: self.presence,
            presence_since: self.presence_since,
            first_seen: self.first_seen,
            rest: rest.centre.into(),
            rested_at: self.course.rested_at,
            moving: self.is_moving(),
            cover: self.cover,
            touched_at: self.touched_at,
            rivals: self.rivals.clone(),
            trips: self.course.trips(to_picture),
            clear_at: self.clear_at,
        })
    }
}
