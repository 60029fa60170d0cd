//! Format 3's window. What an older one did not measure is empty, or 0.

use gamma_world::{geometry::Pose, stamp::Stamp};
use serde::{Deserialize, Serialize};

use crate::stored::v2::{self, Gap, Haul, Notice, Pass, Pixel, Presence, Sense, Tick, Tilt, View};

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
    pub camera: CameraState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CameraState {
    pub sight: Sight,
    pub moved_at: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sight {
    Clear,
    Dark,
    Grey,
    Frozen,
    Lost,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub id: u32,
    pub class_name: String,
    pub point: Pixel,
    pub size: f32,
    pub presence: Presence,
    pub presence_since: Stamp,
    pub first_seen: Stamp,
    pub rest: Pixel,
    pub rested_at: Stamp,
    pub moving: bool,
    pub cover: Option<u32>,
    pub touched_at: Option<Stamp>,
    pub rivals: Vec<Rival>,
    pub height: f32,
    pub width: f32,
    pub trips: Vec<Trip>,
    pub clear_at: Option<Stamp>,
    pub changed_at: Option<Stamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rival {
    pub track: u32,
    pub at: Stamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trip {
    pub began: Stamp,
    pub origin: Pixel,
    pub upright_aspect: f32,
    pub farthest: Pixel,
    pub to: Pixel,
    pub ended: Option<Stamp>,
    pub is_vacated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grasp {
    pub sensed_by: Sense,
    pub track: Option<u32>,
    pub began: Stamp,
    pub rise: Option<f32>,
    pub travel: f32,
    pub ended: Option<Stamp>,
    pub slipped: bool,
    pub climb: f32,
    pub is_a_push: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RobotSample {
    pub stamp: Stamp,
    pub hand: Option<Pose>,
    pub gripper_width: Option<f64>,
    pub hand_point: Option<Pixel>,
}

pub(super) fn window(old: v2::Window) -> Window {
    Window {
        tick: old.tick,
        start: old.start,
        instruction: old.instruction,
        pack_digest: old.pack_digest,
        detector: old.detector,
        views: old.views,
        tracks: old.tracks.into_iter().map(track).collect(),
        grasps: old.grasps.into_iter().map(grasp).collect(),
        passes: old.passes,
        robot: old.robot.into_iter().map(robot_sample).collect(),
        gaps: old.gaps,
        notices: old.notices,
        hauls: old.hauls,
        tilts: old.tilts,
        camera: CameraState { sight: Sight::Clear, moved_at: None },
    }
}

/// Up to format 2, a track had one time for all its rivals.
fn track(old: v2::Track) -> Track {
    let at = old.confused_at.unwrap_or_default();
    Track {
        id: old.id,
        class_name: old.class_name,
        point: old.point,
        size: old.size,
        presence: old.presence,
        presence_since: old.presence_since,
        first_seen: old.first_seen,
        rest: old.rest,
        rested_at: old.rested_at,
        moving: old.moving,
        cover: old.cover,
        touched_at: old.touched_at,
        rivals: old.rivals.into_iter().map(|track| Rival { track, at }).collect(),
        height: 0.0,
        width: 0.0,
        trips: vec![],
        clear_at: None,
        changed_at: None,
    }
}

fn grasp(v2::Grasp { sensed_by, track, began, rise, travel, ended, slipped }: v2::Grasp) -> Grasp {
    Grasp { sensed_by, track, began, rise, travel, ended, slipped, climb: 0.0, is_a_push: false }
}

fn robot_sample(v2::RobotSample { stamp, hand, gripper_width }: v2::RobotSample) -> RobotSample {
    RobotSample { stamp, hand, gripper_width, hand_point: None }
}
