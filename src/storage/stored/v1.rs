//! Format 1. Each type is the message of its name, and `msg/` describes the fields. An enum's order is its numbering.

use gamma_world::{geometry::Pose, stamp::Stamp};
use serde::{Deserialize, Serialize};

use crate::standard::CompressedImage;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub episode: String,
    pub seq: u32,
    pub phase: Phase,
    pub number: u32,
    pub end: Stamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    Demonstration,
    Execution,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pixel {
    pub row: i32,
    pub col: i32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub track: u32,
    pub class_name: String,
    pub point: Pixel,
}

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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    pub tick: Tick,
    pub images: Vec<CompressedImage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub camera: String,
    pub stamp: Stamp,
    pub detections: Vec<Detection>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    pub class_name: String,
    pub score: f32,
    pub row: f32,
    pub col: f32,
    pub height: f32,
    pub width: f32,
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
    pub rivals: Vec<u32>,
    pub confused_at: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Presence {
    Seen,
    Occluded,
    Covered,
    Gone,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sense {
    Robot,
    Pixels,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub track: u32,
    pub fixture: u32,
    pub at: Stamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RobotSample {
    pub stamp: Stamp,
    pub hand: Option<Pose>,
    pub gripper_width: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub input: Input,
    pub missing: u32,
    pub expected: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Camera,
    Hand,
    Gripper,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub plan_step: u32,
    pub text: String,
    pub objects: Vec<Object>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoticeKind {
    OperatorConfirmed,
    ExecutorSucceeded,
    ExecutorFailed,
    OperatorAnswered,
    // From format 3 on.
    OperatorSaid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub slot: String,
    pub object: Option<Object>,
    pub number: Option<u32>,
    pub word: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub sentence: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subgoal {
    pub plan_step: u32,
    pub step: Option<Step>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    pub subgoal: Subgoal,
    pub start: Stamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub subject: Object,
    pub candidates: Vec<Object>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    pub objects: Vec<Object>,
    pub origin: Option<Pixel>,
    pub step: Option<Step>,
    pub plan_step: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum EventKind {
    InitialScene,
    ExecutionBegins,
    Completed,
    Demonstrated,
    Covered,
    Moved,
    Appeared,
    Vanished,
    Missed,
    Dropped,
    Uncertain,
    Answered,
    // From format 3 on. A new number changes no layout, so the types that hold an event stay these.
    CameraMoved,
    TookAnother,
    Displaced,
    Retracted,
    Empty,
    Resting,
    Told,
    Redirected,
    Replied,
}

/// As JSON, it is also what the bank's file holds in its formats 1 and 2.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub event: Event,
    pub text: String,
    pub happened: Stamp,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Writer,
    Harness,
    Operator,
    // From format 3 on.
    Model,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BankLine {
    pub index: u32,
    pub seq: u32,
    pub entry: Entry,
    pub hash: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bank {
    pub tick: Tick,
    pub lines: Vec<BankLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub text: String,
    pub event: Option<Event>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claims {
    pub tick: Tick,
    pub writer: String,
    pub raw_answer: String,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub tick: Tick,
    pub reasoner: String,
    pub raw_answer: String,
    pub subgoal: Option<Subgoal>,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub predicate: String,
    pub held_at: Option<Stamp>,
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub kind: VerdictKind,
    pub subject: Subject,
    pub claim: String,
    pub correction: Option<String>,
    pub reason: String,
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum VerdictKind {
    Admit,
    Defer,
    Correct,
    Reject,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Event,
    Progress,
    Grounding,
    Lookahead,
    Handoff,
    Invocation,
    Skill,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdicts {
    pub tick: Tick,
    pub verdicts: Vec<Verdict>,
    pub admitted: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub episode: String,
    pub stamp: Stamp,
    pub plan_step: u32,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub subgoal: Subgoal,
    pub began: Stamp,
    pub failures: u32,
    pub last_failure: String,
    pub evidenced_seq: Option<u32>,
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deferral {
    pub claim: Claim,
    pub since_seq: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HarnessState {
    pub deferred: Vec<Deferral>,
    pub attempt: Option<Attempt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub tick: Tick,
    pub verdict: Option<Verdict>,
    pub subgoal: Option<Subgoal>,
    pub remaining: Vec<Subgoal>,
    pub hold: String,
    pub given_up: bool,
    pub state: HarnessState,
    pub doubt: Option<Doubt>,
    pub next: Option<Switch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TickRecord {
    pub claims: Claims,
    pub verdicts: Verdicts,
    pub bank: Bank,
    pub proposal: Proposal,
    pub decision: Decision,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Directive {
    pub tick: Tick,
    pub subgoal: Option<Subgoal>,
    pub hold: String,
    pub doubt: Option<Doubt>,
    pub next: Option<Switch>,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Execution {
    AtOnce,
    OnRequest,
    Requested,
    AtStamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Running,
    Completed,
    Canceled,
    Failed,
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub episode: String,
    pub succeeded: bool,
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub node: String,
    pub episode: String,
    pub fault: String,
    pub is_running: bool,
    pub hold: String,
    pub instance: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub node: String,
    pub version: String,
    pub parameters: Vec<Setting>,
    pub models: Vec<Setting>,
    pub pack: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub tick: Tick,
    pub stage: String,
    pub seconds: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArmStatus {
    pub hold: String,
    pub is_latched: bool,
    pub is_dry_run: bool,
    pub prompt: String,
    pub policy_seconds: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Numbers {
    pub name: String,
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PolicyCall {
    pub texts: Vec<Setting>,
    pub state: Vec<Numbers>,
    pub images: Vec<CompressedImage>,
    pub chunk: Vec<f64>,
    pub action_size: u32,
    pub error: String,
    pub seconds: f32,
}
