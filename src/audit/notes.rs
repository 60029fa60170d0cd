//! What the record alone shows: long deferrals, corrections, stalls, gaps and setbacks.

use std::fmt;

use gamma_memory::{
    episode::{Directive, Outcome},
    evidence::Evidence,
    geometry::Point,
    harness::VerdictKind,
    pack::Pack,
    stamp::Stamp,
    tick::TickRecord,
    window::{NoticeKind, Phase, Window},
};
use gamma_storage::messages::ArmStatus;
use serde::Serialize;

use crate::{Run, When};

/// A writer is often a tick or two early.
const LONG_DEFERRAL_TICKS: u32 = 3;
/// A policy pauses at a grasp for up to two.
const STALL_TICKS: u32 = 5;
/// The box of a still hand jitters by less.
const STILL_PX: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    Deferral,
    Correction,
    Stall,
    Gap,
    Setback,
}

impl fmt::Display for NoteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Note {
    pub kind: NoteKind,
    #[serde(flatten)]
    pub when: When,
    /// How many in a row.
    pub ticks: u32,
    pub what: String,
}

#[derive(Default)]
pub struct Notes {
    /// Those of the last tick, which the next may prolong.
    open: Vec<Note>,
    closed: Vec<Note>,
    hand: Option<Point>,
    /// Holds from outside the memory stage, with the window that each rests on.
    holds: Vec<(Stamp, String)>,
    decided_holds: Vec<String>,
}

impl Notes {
    pub fn watch(&mut self, pack: &Pack, when: When, window: &Window, stages: &TickRecord) {
        let decision = &stages.decision;
        let mut seen: Vec<(NoteKind, String)> = vec![];
        for verdict in stages.verdicts.verdicts.iter().chain(&decision.verdict) {
            let claim = &verdict.claim;
            match (verdict.kind, verdict.rewording()) {
                (VerdictKind::Defer, _) => seen.push((NoteKind::Deferral, claim.clone())),
                (_, Some(correction)) => seen.push((NoteKind::Correction, format!("{claim}  ->  {correction}"))),
                (VerdictKind::Correct, None) => {
                    seen.push((NoteKind::Correction, format!("{claim}: its point is moved")))
                }
                _ => {}
            }
        }
        seen.extend(window.gaps.iter().map(|gap| (NoteKind::Gap, gap.to_string())));
        let setbacks =
            stages.bank.new_lines().iter().filter(|line| line.entry.event.is_setback()).map(|it| it.entry.text.clone());
        let failures = window.notices.iter().filter(|it| it.kind == NoticeKind::ExecutorFailed);
        let failures = failures.map(|notice| format!("the executor failed: {}", notice.text));
        seen.extend(setbacks.chain(failures).map(|what| (NoteKind::Setback, what)));

        if window.tick.phase == Phase::Execution && !decision.hold.is_empty() {
            seen.push((NoteKind::Stall, format!("the arm holds: {}", decision.hold)));
        }
        let hand = window.views.last().and_then(|view| view.hand(pack)).map(|bounds| bounds.centre);
        let is_still = hand.zip(self.hand).is_some_and(|(now, before)| now.distance(before) < STILL_PX);
        self.hand = if is_still { self.hand } else { hand };
        // A step that ends on a prediction is a wait.
        let acting = decision
            .state
            .attempt
            .iter()
            .filter(|it| it.subgoal.step.is_some() && !it.evidence.iter().any(Evidence::is_prediction));
        seen.extend(
            acting
                .filter(|_| is_still)
                .map(|it| (NoteKind::Stall, format!("the hand is still at \"{}\"", it.subgoal.text))),
        );
        if !self.decided_holds.contains(&decision.hold) {
            self.decided_holds.push(decision.hold.clone());
        }

        let mut before = std::mem::take(&mut self.open);
        for (kind, what) in seen {
            let going_on = before.extract_if(.., |note| note.kind == kind && note.what == what).next();
            self.open.push(
                going_on.map_or(Note { kind, when, ticks: 1, what }, |note| Note { ticks: note.ticks + 1, ..note }),
            );
        }
        self.closed.extend(before.into_iter().filter(Note::is_notable));
    }

    pub fn hear(&mut self, directive: &Directive) {
        self.add_hold(directive.tick.end, &directive.hold);
    }

    pub fn hear_arm(&mut self, stamp: Stamp, status: &ArmStatus) {
        self.add_hold(stamp, if status.is_latched { &status.hold } else { "" });
    }

    fn add_hold(&mut self, stamp: Stamp, why: &str) {
        if !why.is_empty() && self.holds.last().is_none_or(|(_, last)| last != why) {
            self.holds.push((stamp, why.into()));
        }
    }

    pub fn close(mut self, run: &Run) -> Vec<Note> {
        self.closed.extend(self.open.into_iter().filter(Note::is_notable));
        let is_news = |why: &String| !self.decided_holds.contains(why) && !why.starts_with(Directive::ENDED);
        for (stamp, why) in self.holds.iter().filter(|(_, why)| is_news(why)) {
            let ticks_before = run.moments.partition_point(|it| it.when.time <= stamp.seconds_since(run.first_image));
            let when = run.moments.get(ticks_before.saturating_sub(1)).map(|moment| moment.when).unwrap_or_default();
            self.closed.push(Note { kind: NoteKind::Stall, when, ticks: 1, what: format!("the arm holds: {why}") });
        }
        // A recording that is played ends within its last window.
        let is_its_end = |note: &Note| note.kind == NoteKind::Gap && note.when.seq + 1 == run.ticks;
        self.closed.retain(|note| run.outcome == Outcome::Failed || !is_its_end(note));
        self.closed.sort_by_key(|note| note.when.seq);
        self.closed
    }
}

impl Note {
    fn is_notable(&self) -> bool {
        self.ticks
            >= match self.kind {
                NoteKind::Deferral => LONG_DEFERRAL_TICKS,
                NoteKind::Stall => STALL_TICKS,
                NoteKind::Correction | NoteKind::Gap | NoteKind::Setback => 1,
            }
    }
}
