//! One object's history.

mod absence;
mod appearance;
mod likelihood;
mod sighting;
mod streak;

use appearance::Appearance;
pub use streak::Streak;

use super::{course::Course, frame::Sighting, look::Look, palette::Palette};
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
/// In its sizes.
pub const SAME_PLACE: f32 = 0.4;
/// One object lies in another if this share of its box does.
const NESTED_SHARE: f32 = 0.8;

#[derive(Clone, Debug)]
pub struct Tracklet {
    /// `None` until it has been seen for long enough to be believed.
    pub id: Option<u32>,
    /// Whether a sighting has been good enough for a new object.
    pub is_sure: bool,
    /// While it had no id: when it last looked like a second box of a known object.
    pub doubled_at: Option<Stamp>,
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
    /// Whether it was last seen heading over the picture's edge.
    pub is_out_of_the_picture: bool,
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
    /// The covers that have come over its place since it was seen, the latest last.
    pub passed_over_by: Vec<u32>,
    pub touched_at: Option<Stamp>,
    /// When a hand let go of it, until it has come to rest.
    pub let_go_at: Option<Stamp>,
    pub rivals: Vec<Rival>,
    pub clear_at: Option<Stamp>,
    appearance: Appearance,
}

impl Tracklet {
    pub fn new(found: &Sighting, role: Role, stamp: Stamp) -> Self {
        Self {
            id: None,
            is_sure: found.is_sure,
            doubled_at: None,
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
            is_out_of_the_picture: false,
            palette: Palette::default(),
            look: None,
            look_at_origin: None,
            cover: None,
            is_under_a_standing_cover: false,
            glimpsed_from: None,
            passed_over_by: vec![],
            touched_at: None,
            let_go_at: None,
            rivals: vec![],
            clear_at: None,
            appearance: Appearance::default(),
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
            changed_at: self.appearance.changed_at,
        })
    }
}
