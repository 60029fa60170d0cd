//! What the rqt plug-in shows, with the layout of `msg/Overview.msg`. No record holds it, so it has no format.

use serde::{Deserialize, Serialize};

use crate::{
    standard::CompressedImage,
    stored::current::{BankLine, Detection, Directive, Episode, Tick, Track, Verdict},
};

#[derive(Serialize, Deserialize)]
pub struct Overview {
    pub episode: Episode,
    pub directive: Directive,
    pub plan: Vec<PlanStep>,
    pub bank: Vec<BankLine>,
    pub rulings: Vec<Ruling>,
    pub frame: Option<CompressedImage>,
    pub detections: Vec<Detection>,
    pub tracks: Vec<Track>,
}

#[derive(Serialize, Deserialize)]
pub struct PlanStep {
    pub progress: Progress,
    pub text: String,
    pub awaiting: String,
}

#[derive(Serialize, Deserialize)]
pub enum Progress {
    Done,
    Current,
    Later,
}

#[derive(Serialize, Deserialize)]
pub struct Ruling {
    pub tick: Tick,
    pub ticks: u32,
    pub verdict: Verdict,
}
