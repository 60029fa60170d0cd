//! gamma's topics, each with its type. Names are relative to the graph's namespace, and absolute in a bag.

use std::marker::PhantomData;

use gamma_bank::{Bank, NewLines};
use gamma_episode::{Directive, Episode, Health, Mark, Tags};
use gamma_harness::{
    claim::{Claims, Proposal},
    decision::Decision,
    tick::TickRecord,
    verdict::{Gate, Verdicts},
};
use gamma_world::window::Window;

use crate::{
    messages::{
        ArmStatus, CompressedImage, Frames, Image, JointState, JointTrajectory, OpenWindow, PolicyCall, Summary, Text,
        Timing, Transforms,
    },
    overview::Overview,
    setup::Setup,
};

pub struct Topic<M> {
    pub name: &'static str,
    message: PhantomData<fn() -> M>,
}

impl<M> Topic<M> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, message: PhantomData }
    }

    pub fn in_bag(&self) -> String {
        format!("/{}", self.name)
    }
}

pub const EPISODE: Topic<Episode> = Topic::new("gamma/episode");
pub const WINDOW: Topic<Window> = Topic::new("gamma/window");
pub const FRAMES: Topic<Frames> = Topic::new("gamma/frames");
pub const OPEN_WINDOW: Topic<OpenWindow> = Topic::new("gamma/open_window");
pub const CLAIMS: Topic<Claims> = Topic::new("gamma/claims");
pub const VERDICTS: Topic<Verdicts> = Topic::new("gamma/verdicts");
pub const BANK: Topic<Bank> = Topic::new("gamma/bank");
pub const PROPOSAL: Topic<Proposal> = Topic::new("gamma/proposal");
pub const DECISION: Topic<Decision> = Topic::new("gamma/decision");
pub const TICK: Topic<TickRecord> = Topic::new("gamma/tick");
/// A decided tick's window again, from the conductor, so that it outlives the grounding node.
pub const TICK_WINDOW: Topic<Window> = Topic::new("gamma/tick_window");
pub const SUBGOAL: Topic<Directive> = Topic::new("gamma/subgoal");
pub const HEALTH: Topic<Health> = Topic::new("gamma/health");
pub const ARM: Topic<ArmStatus> = Topic::new("gamma/arm");
pub const GATE: Topic<Gate> = Topic::new("gamma/baton/gate");
pub const SETUP: Topic<Setup> = Topic::new("gamma/setup");
pub const TIMING: Topic<Timing> = Topic::new("gamma/timing");
pub const POLICY: Topic<PolicyCall> = Topic::new("gamma/policy");
pub const ARM_COMMAND: Topic<JointTrajectory> = Topic::new("gamma/arm/command");
pub const ARM_GRIPPER: Topic<Text> = Topic::new("gamma/arm/gripper");
pub const ARM_MEASURED: Topic<JointState> = Topic::new("gamma/arm/measured");
pub const DRY_RUN_TRAJECTORY: Topic<JointTrajectory> = Topic::new("gamma/dry_run/trajectory");
pub const DRY_RUN_GRIPPER: Topic<Text> = Topic::new("gamma/dry_run/gripper");
/// Not gamma's own.
pub const DESCRIPTION: Topic<Text> = Topic::new("robot_description");
/// Nor are these, which every namespace shares.
pub const TF: Topic<Transforms> = Topic::new("/tf");
/// A bag's `/tf_static` is played here, as a live robot would hear that in any namespace.
pub const RECORDED_TF_STATIC: Topic<Transforms> = Topic::new("recorded/tf_static");
pub const TF_STATIC: Topic<Transforms> = Topic::new("/tf_static");

/// A bag holds `Frames` unpacked, so that any viewer, and a replay, takes them for a camera.
pub const RECORDED_CAMERA: Topic<CompressedImage> = Topic::new("gamma/camera/compressed");
/// In a bag alone, on each tick. The whole [`BANK`] is written once, at the bag's end.
pub const NEW_LINES: Topic<NewLines> = Topic::new("gamma/new_lines");
pub const TAGS: Topic<Tags> = Topic::new("gamma/tags");
/// In a bag alone.
pub const MARK: Topic<Mark> = Topic::new("gamma/mark");

pub const VIEW_BANK: Topic<Text> = Topic::new("gamma/view/bank");
pub const VIEW_VERDICTS: Topic<Text> = Topic::new("gamma/view/verdicts");
pub const VIEW_SUBGOAL: Topic<Text> = Topic::new("gamma/view/subgoal");
pub const VIEW_SUMMARY: Topic<Summary> = Topic::new("gamma/view/summary");
pub const VIEW_OVERVIEW: Topic<Overview> = Topic::new("gamma/view/overview");
pub const VIEW_OVERLAY: Topic<Image> = Topic::new("gamma/view/overlay");
pub const VIEW_GATES: Topic<Text> = Topic::new("gamma/view/gates");
pub const VIEW_SKILLS: Topic<Text> = Topic::new("gamma/view/skills");
