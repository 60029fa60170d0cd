//! Format 2. A window also has the hand's motions while its fingers are closed.

use anyhow::Result;
use gamma_world::{
    geometry::{Pose, Position},
    stamp::Stamp,
};
use serde::{Deserialize, Serialize};

use super::v1;
pub use super::v1::*;
use crate::cdr;

pub(super) const ADDED_FIELDS: &[(&str, &str)] = &[("Window", "hauls"), ("Window", "tilts")];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub tick: Tick,
    pub start: Stamp,
    pub instruction: String,
    pub pack_digest: String,
    pub detector: String,
    pub views: Vec<View>,
    pub tracks: Vec<Track>,
    pub grasps: Vec<Grasp>,
    pub passes: Vec<Pass>,
    pub robot: Vec<RobotSample>,
    pub gaps: Vec<Gap>,
    pub notices: Vec<Notice>,
    pub hauls: Vec<Haul>,
    pub tilts: Vec<Tilt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Haul {
    pub track: Option<u32>,
    pub began: Stamp,
    pub origin: Pose,
    pub end: Position,
    pub ended: Option<Stamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tilt {
    pub track: Option<u32>,
    pub began: Stamp,
    pub degrees: f32,
    pub over: Option<Pixel>,
    pub ended: Option<Stamp>,
}

pub(super) fn migrate(ros_type: &str, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    Ok(match ros_type {
        "gamma_ros/msg/Window" => Some(cdr::encode(&window(cdr::decode(ros_type, bytes)?))),
        _ => None,
    })
}

fn window(old: v1::Window) -> Window {
    let v1::Window {
        tick,
        start,
        instruction,
        pack_digest,
        detector,
        views,
        tracks,
        grasps,
        passes,
        robot,
        gaps,
        notices,
    } = old;
    Window {
        tick,
        start,
        instruction,
        pack_digest,
        detector,
        views,
        tracks,
        grasps,
        passes,
        robot,
        gaps,
        notices,
        hauls: vec![],
        tilts: vec![],
    }
}
