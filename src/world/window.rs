//! The window: everything measured during one tick, and the memory stage's only input.

use crate::{
    classes::{ClassTable, Role},
    geometry::{Bounds, Pixel, Point, Pose, Position, nearest},
    object::Object,
    stamp::Stamp,
};
use std::{fmt, time::Duration};

/// For this long after it went, an object may turn up elsewhere and still be itself. Later it has been taken away.
pub const RECALL_SECONDS: f64 = 5.0;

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
    pub camera: CameraState,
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

    pub fn has_just_gone(&self, track: &Track) -> bool {
        track.presence == Presence::Gone && self.tick.end.seconds_since(track.presence_since) < RECALL_SECONDS
    }

    /// Whether the track is out of sight, and a look-alike is seen just where it is believed to be.
    pub fn is_supplanted(&self, track: &Track) -> bool {
        let stands_there = |other: &Track| {
            other.presence == Presence::Seen && other.class == track.class && other.bounds().is_same_box(track.bounds())
        };
        track.presence == Presence::Occluded && self.tracks.iter().any(stands_there)
    }

    /// The views that a model sees: the nearest to each of the pack's strides.
    pub fn views_at(&self, stride: Duration) -> Vec<&View> {
        let strides = |view: &View| view.stamp.seconds_since(self.start) / stride.as_secs_f64();
        let slots = self.views.chunk_by(|a, b| strides(a).round() == strides(b).round());
        let nearest_of = |near| nearest(near, |view: &&View| (strides(view) - strides(view).round()).abs() as f32);
        let mut views: Vec<&View> = slots.filter_map(nearest_of).chain(self.views.last()).collect();
        views.dedup_by_key(|view| view.stamp);
        views
    }

    /// What the operator has said during it, oldest first.
    pub fn sayings(&self) -> impl Iterator<Item = &str> {
        self.notices.iter().filter(|it| it.kind == NoticeKind::OperatorSaid).map(|it| it.text.as_str())
    }

    /// Whether frames were due, and the camera gave none.
    pub fn is_blind(&self) -> bool {
        self.views.len() <= 1 && self.gaps.iter().any(|gap| gap.input == Input::Camera && gap.missing == gap.expected)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraState {
    /// What the window's last frame was good for.
    pub sight: Sight,
    /// When it was last seen to move. Every point of a window's tracks is in the picture as it is now.
    pub moved_at: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sight {
    #[default]
    Clear,
    Dark,
    /// It is all of one colour, or has no colour and shows nothing of the pack.
    Grey,
    /// A camera that has noise repeats one picture.
    Frozen,
    /// Its background is not the bench's: the view is blocked, or the camera has moved too far to be followed.
    Lost,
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
    /// The surest first.
    pub fn hands(&self, classes: &ClassTable) -> Vec<&Detection> {
        let is_a_hand = |found: &&Detection| classes.role(&found.class) == Some(Role::Hand);
        let mut hands: Vec<&Detection> = self.detections.iter().filter(is_a_hand).collect();
        // An arm reaches in from outside the work area, but a passer-by's hand must not stand in for one that is in it.
        if hands.iter().any(|hand| classes.is_in_work_area(hand.centre())) {
            hands.retain(|hand| classes.is_in_work_area(hand.centre()));
        }
        hands.sort_by(|a, b| b.score.total_cmp(&a.score));
        hands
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
    /// Its usual longer side.
    pub size: f32,
    /// Of its box at `rest`.
    pub height: f32,
    pub width: f32,
    pub presence: Presence,
    pub presence_since: Stamp,
    pub first_seen: Stamp,
    /// Where it last stood still. A single frame never changes this.
    pub rest: Pixel,
    pub rested_at: Stamp,
    pub moving: bool,
    pub cover: Option<u32>,
    pub touched_at: Option<Stamp>,
    pub rivals: Vec<Rival>,
    /// The last few, oldest first. The last has not ended while it is `moving`.
    pub trips: Vec<Trip>,
    /// When its box was last in plain view with nothing in it. Only a fixture has this.
    pub clear_at: Option<Stamp>,
    /// When it was last seen to look otherwise than before, as it stood in plain view.
    pub changed_at: Option<Stamp>,
}

/// A look-alike that a track may have changed places with, and when that last became possible.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rival {
    pub track: u32,
    pub at: Stamp,
}

/// An object's way from one rest to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trip {
    pub began: Stamp,
    pub from: Pixel,
    /// Its box's height over its width, at `from`.
    pub upright_aspect: f32,
    /// The point of the way that is furthest from `from`.
    pub farthest: Pixel,
    /// Where it came to rest, or else where it is.
    pub to: Pixel,
    pub ended: Option<Stamp>,
    /// Whether `from` has since been seen in plain view, with nothing there.
    pub is_vacated: bool,
}

impl Track {
    pub fn at_rest(&self) -> Object {
        Object { track: self.id, class: self.class.clone(), point: self.rest }
    }

    /// The same, but once it has left its rest it has the point at which it is, or was last seen.
    pub fn as_it_stands(&self) -> Object {
        /// In its sizes. Its box jitters by less.
        const JITTER: f32 = 0.25;
        let has_left = self.moving || self.point.distance(self.rest) > JITTER * self.size;
        Object { point: if has_left { self.point } else { self.rest }, ..self.at_rest() }
    }

    fn bounds(&self) -> Bounds {
        self.rest_bounds().at(self.point.into())
    }

    pub fn rest_bounds(&self) -> Bounds {
        Bounds { centre: self.rest.into(), height: self.height, width: self.width }
    }

    /// Whether `point` is another place than the one where this rests. A half-hidden box is off by up to 0.5 sizes.
    pub fn rests_away_from(&self, point: Pixel) -> bool {
        self.rest.distance(point) > 0.6 * self.size
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Seen,
    /// Something is in the way, so it is not known whether it is still there.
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grasp {
    pub sensed_by: Sense,
    pub track: Option<u32>,
    pub began: Stamp,
    /// The hand's greatest rise, in metres.
    pub rise: Option<f32>,
    /// How far the object, or the hand with it, has gone from where it was taken, in pixels.
    pub travel: f32,
    /// How far up the picture the object has gone, in pixels.
    pub climb: f32,
    /// Whether the hand has been behind the object all the way, as one that pushes is.
    pub is_a_push: bool,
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
    /// Where a calibrated camera shows the hand, as long as that camera has not moved.
    pub hand_point: Option<Pixel>,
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
    /// The operator says that this step is done.
    pub fn confirmation(plan_step: u32, text: &str) -> Self {
        Self { kind: NoticeKind::OperatorConfirmed, plan_step, text: text.into(), objects: vec![] }
    }

    /// A correction, the next instruction or a question.
    pub fn saying(words: &str) -> Self {
        Self { kind: NoticeKind::OperatorSaid, plan_step: 0, text: words.into(), objects: vec![] }
    }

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
    OperatorSaid,
}
