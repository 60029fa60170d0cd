//! What the executor can do alone. The messages of the same names describe each.

use std::fmt;

use gamma_world::{
    geometry::{Pixel, Pose, Position},
    stamp::Stamp,
};
use serde::{Deserialize, Serialize};

use crate::{embodiment::Measured, space};

const MAX_POSES: usize = 64;
const MAX_SECONDS: f64 = 3600.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub enum Primitive {
    Move(Pose),
    Orient(Pose),
    Open,
    Close,
    Check(Vec<Pose>),
    Locate(Pixel),
    Sight(Pixel),
    Act(Invocation),
}

impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Move(Pose { position: at, .. }) => write!(f, "move to {:.2?} m", [at.x, at.y, at.z]),
            Self::Orient(_) => f.write_str("turn the hand"),
            Self::Open => f.write_str("open the fingers"),
            Self::Close => f.write_str("close the fingers"),
            Self::Check(_) => f.write_str("check the way"),
            Self::Locate(pixel) | Self::Sight(pixel) => write!(f, "locate {pixel}"),
            Self::Act(invocation) => f.write_str(&invocation.subgoal),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invocation {
    pub instruction: String,
    pub subgoal: String,
    pub words: String,
    pub until: Until,
    pub rise: f64,
    pub plan_step: u32,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Until {
    Grasped,
    Lifted,
    Released,
    Completed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub stamp: Stamp,
    pub hand: Pose,
    pub gripper_width: f64,
    pub point: Position,
    pub eye: Position,
}

impl Effect {
    pub fn of(measured: &Measured, stamp: Stamp) -> Self {
        Self { stamp, hand: space::pose(&measured.hand), gripper_width: measured.width, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// It was tried, and did not work.
    #[error("{0}")]
    Failed(String),
    /// The set-up or an interruption is the cause, so there is nothing to learn.
    #[error("{0}")]
    Refused(String),
}

/// ROS messages have no unions.
#[derive(Serialize, Deserialize)]
struct Fields {
    kind: u32,
    poses: Vec<Pose>,
    pixel: Pixel,
    invocation: Option<Invocation>,
}

impl From<Primitive> for Fields {
    fn from(primitive: Primitive) -> Self {
        let bare = |kind| Self { kind, poses: vec![], pixel: Pixel::default(), invocation: None };
        match primitive {
            Primitive::Move(pose) => Self { poses: vec![pose], ..bare(0) },
            Primitive::Orient(pose) => Self { poses: vec![pose], ..bare(1) },
            Primitive::Open => bare(2),
            Primitive::Close => bare(3),
            Primitive::Check(poses) => Self { poses, ..bare(4) },
            Primitive::Locate(pixel) => Self { pixel, ..bare(5) },
            Primitive::Sight(pixel) => Self { pixel, ..bare(6) },
            Primitive::Act(invocation) => Self { invocation: Some(invocation), ..bare(7) },
        }
    }
}

impl TryFrom<Fields> for Primitive {
    type Error = String;

    fn try_from(Fields { kind, poses, pixel, invocation }: Fields) -> Result<Self, String> {
        if poses.len() > MAX_POSES || !poses.iter().all(|pose| space::pose(&space::isometry(*pose)).is_finite()) {
            return Err(format!("give at most {MAX_POSES} poses, each of finite numbers and with an orientation"));
        }
        let is_sound =
            |it: &Invocation| (0.0..=1.0).contains(&it.rise) && 0.0 < it.seconds && it.seconds <= MAX_SECONDS;
        match (kind, &poses[..], invocation) {
            (0, [pose], _) => Ok(Self::Move(*pose)),
            (1, [pose], _) => Ok(Self::Orient(*pose)),
            (0 | 1, ..) => Err("give one pose".into()),
            (2, ..) => Ok(Self::Open),
            (3, ..) => Ok(Self::Close),
            (4, ..) => Ok(Self::Check(poses)),
            (5, ..) => Ok(Self::Locate(pixel)),
            (6, ..) => Ok(Self::Sight(pixel)),
            (7, _, Some(invocation)) if is_sound(&invocation) => Ok(Self::Act(invocation)),
            (7, ..) => Err(format!("give an invocation with a `rise` of 0 to 1 m, and up to {MAX_SECONDS} `seconds`")),
            _ => Err(format!("{kind} is no kind of primitive")),
        }
    }
}
