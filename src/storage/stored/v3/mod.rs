//! Format 3. A setup names the version of its rules, a hold has a cause, and a tick stores only its new lines. A window
//! has the camera's state and each track's trips, and evidence may be unknown. An episode may have tags, and a
//! model's plan as its instruction.

mod rulings;
mod window;

use anyhow::Result;
use gamma_world::stamp::Stamp;
pub use rulings::{Attempt, Decision, Evidence, Gate, HarnessState, TickRecord, Verdict, Verdicts};
use serde::{Deserialize, Serialize};
pub use window::{CameraState, Grasp, Rival, RobotSample, Sight, Track, Trip, Window};

use super::v2;
pub use super::v2::*;
use crate::cdr;

pub(super) const ADDED_FIELDS: &[(&str, &str)] = &[
    ("Attempt", "stand_ins"),
    ("Directive", "hold_cause"),
    ("Episode", "request"),
    ("Evidence", "is_unknown"),
    ("Grasp", "climb"),
    ("Grasp", "is_a_push"),
    ("HarnessState", "held_seconds"),
    ("RobotSample", "hand_point"),
    ("Setup", "rules"),
    ("Track", "changed_at"),
    ("Track", "clear_at"),
    ("Track", "height"),
    ("Track", "trips"),
    ("Track", "width"),
    ("Window", "camera"),
];
pub(super) const REMOVED_FIELDS: &[(&str, &str)] = &[("Track", "confused_at")];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub node: String,
    pub version: String,
    pub rules: String,
    pub parameters: Vec<Setting>,
    pub models: Vec<Setting>,
    pub pack: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    pub id: String,
    pub instruction: String,
    pub execution: Execution,
    pub execution_start: Stamp,
    pub notices: Vec<Notice>,
    pub outcome: Outcome,
    pub reason: String,
    pub ticks: u32,
    pub request: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Directive {
    pub tick: Tick,
    pub subgoal: Option<Subgoal>,
    pub hold: String,
    pub hold_cause: HoldCause,
    pub doubt: Option<Doubt>,
    pub next: Option<Switch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum HoldCause {
    Harness,
    NoEpisode,
    Starting,
    Stale,
    Node,
    Ended,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewLines {
    pub tick: Tick,
    pub lines: Vec<BankLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tags {
    pub episode: String,
    pub tags: Vec<String>,
}

/// A whole `Bank` stays one, as the live topic still has it, and so does any recording of that topic.
pub(super) fn migrate(ros_type: &str, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    Ok(match ros_type {
        "gamma_ros/msg/Setup" => Some(cdr::encode(&setup(cdr::decode(ros_type, bytes)?))),
        "gamma_ros/msg/Episode" => Some(cdr::encode(&episode(cdr::decode(ros_type, bytes)?))),
        "gamma_ros/msg/Directive" => Some(cdr::encode(&directive(cdr::decode(ros_type, bytes)?))),
        "gamma_ros/msg/Window" => Some(cdr::encode(&window::window(cdr::decode(ros_type, bytes)?))),
        "gamma_ros/msg/Verdicts" => Some(cdr::encode(&rulings::verdicts(cdr::decode(ros_type, bytes)?))),
        "gamma_ros/msg/Gate" => Some(cdr::encode(&rulings::gate(cdr::decode(ros_type, bytes)?))),
        "gamma_ros/msg/Decision" => Some(cdr::encode(&rulings::decision(cdr::decode(ros_type, bytes)?))),
        _ => None,
    })
}

fn setup(v2::Setup { node, version, parameters, models, pack }: v2::Setup) -> Setup {
    Setup { node, version, rules: String::new(), parameters, models, pack }
}

fn episode(old: v2::Episode) -> Episode {
    let v2::Episode { id, instruction, execution, execution_start, notices, outcome, reason, ticks } = old;
    Episode { id, instruction, execution, execution_start, notices, outcome, reason, ticks, request: String::new() }
}

fn directive(v2::Directive { tick, subgoal, hold, doubt, next }: v2::Directive) -> Directive {
    Directive { tick, subgoal, hold_cause: hold_cause(&hold), hold, doubt, next }
}

/// Up to format 2, only the fixed opening words of the conductor's own holds told their cause.
fn hold_cause(hold: &str) -> HoldCause {
    const OPENINGS: [(&str, HoldCause); 8] = [
        ("no episode is running", HoldCause::NoEpisode),
        ("waiting for the first frame", HoldCause::Starting),
        ("the subgoal is over ", HoldCause::Stale),
        ("the episode has ended: ", HoldCause::Ended),
        ("writer: ", HoldCause::Node),
        ("reasoner: ", HoldCause::Node),
        ("bank: ", HoldCause::Node),
        ("recorder: ", HoldCause::Node),
    ];
    OPENINGS.iter().find(|(opening, _)| hold.starts_with(opening)).map_or(HoldCause::Harness, |(_, cause)| *cause)
}
