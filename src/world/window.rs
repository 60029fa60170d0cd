//! The window: everything measured during one tick, and the memory stage's only input.

use crate::{
    classes::{ClassTable, Role},
    geometry::{Bounds, Pixel, Point, Pose, Position, nearest},
    object::Object,
    stamp::Stamp,
};
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    pub tick: Tick,
    pub start: Stamp,
    pub instruction: String,
    pub pack_digest: String,
    /// The name of the detector that found the boxes.
    pub detector: String,
    /// Oldest first. The first is the previous window's last, with the last hand that was seen in that window.
    pub views: Vec<View>,
    pub tracks: Vec<Track>,
    pub grasps: Vec<Grasp>,
    /// Those of this phase, oldest first.
    pub passes: Vec<Pass>,
    pub robot: Vec<RobotSample>,
    pub gaps: Vec<Gap>,
    pub notices: Vec<Notice>,
    /// Oldest first.
    pub grip_motions: Vec<GripMotion>,
    pub tilts: Vec<Tilt>,
}

impl Window {
    /// The track that an object names or, if it names none, the nearest of its class that is at its point.
    pub fn track_of(&self, object: &Object) -> Option<&Track> {
        let mut alike = self.tracks.iter().filter(|track| track.class == object.class);
        if object.track != Object::UNBOUND {
            return alike.find(|track| track.id == object.track);
        }
        let distance = |track: &&Track| track.point.distance(object.point);
        nearest(alike, distance).filter(|track| distance(track) <= track.size)
    }

    pub fn track(&self, id: u32) -> Option<&Track> {
        self.tracks.iter().find(|track| track.id == id)
    }

    pub fn is_held(&self, track: &Track) -> bool {
        self.grasps.iter().any(|grasp| grasp.track == Some(track.id) && grasp.ended.is_none())
    }

    /// Whether the camera gave none of the frames that were due.
    pub fn is_blind(&self) -> bool {
        self.gaps.iter().any(|gap| gap.input == Input::Camera && gap.missing == gap.expected)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tick {
    pub episode: String,
    /// Counts windows across both phases.
    pub seq: u32,
    pub phase: Phase,
    /// Counts windows within the phase. Window 0 holds the phase's first frame alone.
    pub number: u32,
    pub end: Stamp,
}

impl Tick {
    /// Whether this is the tick right after `previous`.
    pub fn follows(&self, previous: &Self) -> bool {
        self.episode == previous.episode && self.seq.checked_sub(1) == Some(previous.seq)
    }

    pub fn ends_a_demonstration(&self) -> bool {
        self.phase == Phase::Execution && self.number == 0 && self.seq > 0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Demonstration,
    Execution,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Demonstration => "demonstration",
            Self::Execution => "execution",
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub camera: String,
    pub stamp: Stamp,
    pub detections: Vec<Detection>,
}

impl View {
    pub fn hand(&self, classes: &ClassTable) -> Option<Bounds> {
        self.likeliest_hand(classes).map(Detection::bounds)
    }

    pub(crate) fn likeliest_hand(&self, classes: &ClassTable) -> Option<&Detection> {
        let hands = self.detections.iter().filter(|found| classes.role(&found.class) == Some(Role::Hand));
        // An arm reaches in from outside the work area, but a passer-by's hand must not stand in for one that is in it.
        let inside = hands.clone().filter(|hand| classes.is_in_work_area(hand.centre()));
        nearest(inside, |hand| -hand.score).or_else(|| nearest(hands, |hand| -hand.score))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Detection {
    pub class: String,
    pub score: f32,
    pub row: f32,
    pub col: f32,
    pub height: f32,
    pub width: f32,
}

impl Detection {
    pub fn centre(&self) -> Point {
        Point { row: self.row, col: self.col }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { centre: self.centre(), height: self.height, width: self.width }
    }
}

/// One object, as it stands at a window's end.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    pub id: u32,
    pub class: String,
    pub point: Pixel,
    pub size: f32,
    pub presence: Presence,
    pub presence_since: Stamp,
    pub first_seen: Stamp,
    /// Where it last stood still. A single frame never changes this.
    pub rest: Pixel,
    pub rested_at: Stamp,
    pub moving: bool,
    pub cover: Option<u32>,
    pub touched_at: Option<Stamp>,
    /// The tracks that it may have changed places with out of sight, and when that last became possible.
    pub rivals: Vec<u32>,
    pub confused_at: Option<Stamp>,
}

impl Track {
    pub fn at_rest(&self) -> Object {
        Object { track: self.id, class: self.class.clone(), point: self.rest }
    }

    /// Whether `point` is another place than the one where this rests. A half-hidden box is off by up to 0.5 sizes.
    pub fn rests_away_from(&self, point: Pixel) -> bool {
        self.rest.distance(point) > 0.6 * self.size
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Seen,
    /// The arm or another object is in the way.
    Occluded,
    /// It is under a cover, and goes where the cover goes.
    Covered,
    /// Its place is in plain view, and empty.
    Gone,
}

impl fmt::Display for Presence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Seen => "in view",
            Self::Occluded => "occluded",
            Self::Covered => "covered",
            Self::Gone => "gone",
        })
    }
}

/// One stretch of holding something.
#[derive(Clone, Debug, PartialEq)]
pub struct Grasp {
    pub sensed_by: Sense,
    pub track: Option<u32>,
    pub began: Stamp,
    /// The hand's greatest rise, in metres.
    pub rise: Option<f32>,
    /// How far the object, or the hand with it, has gone from where it was taken, in pixels.
    pub travel: f32,
    pub ended: Option<Stamp>,
    pub slipped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Robot,
    Pixels,
}

/// Where the hand went while its fingers were closed, on something or on nothing. `Haul.msg` is its message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GripMotion {
    pub track: Option<u32>,
    pub began: Stamp,
    pub origin: Pose,
    pub end: Position,
    pub ended: Option<Stamp>,
}

/// One stretch in which what the hand holds leans away from how it was taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tilt {
    pub track: Option<u32>,
    pub began: Stamp,
    /// The greatest lean, and where the hand was then.
    pub degrees: f32,
    pub over: Option<Pixel>,
    /// When it had come upright again.
    pub ended: Option<Stamp>,
}

/// An object that moves by itself went over a fixture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pass {
    pub track: u32,
    pub fixture: u32,
    pub at: Stamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RobotSample {
    pub stamp: Stamp,
    pub hand: Option<Pose>,
    pub gripper_width: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    pub input: Input,
    pub missing: u32,
    pub expected: u32,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let samples = match self.input {
            Input::Camera => "frames",
            Input::Hand => "hand poses",
            Input::Gripper => "gripper widths",
        };
        write!(f, "{} of {} {samples} missing", self.missing, self.expected)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Camera,
    Hand,
    Gripper,
}

/// An event from outside the memory stage.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub kind: NoticeKind,
    pub plan_step: u32,
    pub text: String,
    /// For an answer: the doubt's subject, then the chosen candidate.
    pub objects: Vec<Object>,
}

impl Notice {
    /// The operator's answer to a doubt: its subject, and the candidate that was chosen.
    pub fn answer(&self) -> Option<(&Object, &Object)> {
        match (self.kind, self.objects.as_slice()) {
            (NoticeKind::OperatorAnswered, [subject, chosen]) => Some((subject, chosen)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    OperatorConfirmed,
    ExecutorSucceeded,
    ExecutorFailed,
    OperatorAnswered,
}
