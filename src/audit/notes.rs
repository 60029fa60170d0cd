//! Watching a record for long deferrals, corrections, stalls, gaps, setbacks and impossible times.

use std::mem;

use gamma_episode::{Directive, HoldCause, Outcome};
use gamma_harness::{spots::lacks_only_the_spot, tick::TickRecord, verdict::VerdictKind};
use gamma_storage::messages::ArmStatus;
use gamma_tasks::pack::Pack;
use gamma_world::{
    geometry::Point,
    perception::LONGEST_GAP,
    stamp::Stamp,
    window::{Gap, NoticeKind, Phase, Tick, Window},
};

use crate::{
    note::{Note, NoteKind},
    run::Run,
    timeline::When,
};

/// A writer is often a tick or two early.
const LONG_DEFERRAL_TICKS: u32 = 3;
/// A policy pauses at a grasp for up to two.
const STALL_TICKS: u32 = 5;
/// The box of a still hand jitters by less.
const STILL_PX: f32 = 3.0;

/// What a note is about. Ticks in a row with the same matter make one note.
#[derive(Clone, PartialEq)]
enum Matter {
    Deferral { claim: String },
    Correction { claim: String },
    Gap(Gap),
    Setback { line: u32 },
    ExecutorFailure { plan_step: u32 },
    Hold,
    StillHand { plan_step: u32 },
    Time,
}

impl Matter {
    fn kind(&self) -> NoteKind {
        match self {
            Self::Deferral { .. } => NoteKind::Deferral,
            Self::Correction { .. } => NoteKind::Correction,
            Self::Gap(_) => NoteKind::Gap,
            Self::Setback { .. } | Self::ExecutorFailure { .. } => NoteKind::Setback,
            Self::Hold | Self::StillHand { .. } => NoteKind::Stall,
            Self::Time => NoteKind::Time,
        }
    }
}

#[derive(Default)]
pub struct Notes {
    /// The last tick's, which the next may prolong.
    open: Vec<(Matter, Note)>,
    closed: Vec<Note>,
    /// Where the hand has been since it last moved.
    hand: Option<Point>,
    /// The last tick whose time was possible.
    last_tick: Option<Tick>,
    /// When the conductor or a latch stopped the arm, and why.
    holds: Vec<(Stamp, String)>,
    last_hold: Option<HoldCause>,
    is_latched: bool,
}

impl Notes {
    pub fn watch(&mut self, pack: Option<&Pack>, when: When, window: &Window, stages: &TickRecord) {
        let mut seen = overruled(pack, window, stages);
        seen.extend(window.gaps.iter().map(|gap| (Matter::Gap(*gap), gap.to_string())));
        seen.extend(setbacks(window, stages));
        if let (Phase::Execution, Some(hold)) = (window.tick.phase, &stages.decision.hold) {
            seen.push((Matter::Hold, format!("the arm holds: {}", hold.reason())));
        }
        seen.extend(pack.and_then(|pack| self.still_hand(pack, window, stages)));
        seen.extend(self.impossible_time(&window.tick));

        let mut before = mem::take(&mut self.open);
        for (matter, what) in seen {
            let note = match before.iter().position(|(open, _)| *open == matter) {
                Some(at) => {
                    let (_, note) = before.remove(at);
                    Note { ticks: note.ticks + 1, ..note }
                }
                None => Note { kind: matter.kind(), when, ticks: 1, what },
            };
            self.open.push((matter, note));
        }
        self.keep_the_notable(before);
    }

    fn still_hand(&mut self, pack: &Pack, window: &Window, stages: &TickRecord) -> Option<(Matter, String)> {
        let hand = window.views.last().and_then(|view| Some(view.hands(pack.classes()).first()?.centre()));
        let is_still = hand.zip(self.hand).is_some_and(|(now, before)| now.distance(before) < STILL_PX);
        if !is_still {
            self.hand = hand;
            return None;
        }
        let attempt = stages.decision.state.attempt.as_ref()?;
        let should_move = attempt.subgoal.step.is_some() && !attempt.is_predicted();
        let matter = Matter::StillHand { plan_step: attempt.subgoal.plan_step };
        should_move.then(|| (matter, format!("the hand is still at \"{}\"", attempt.subgoal.text)))
    }

    /// Within a phase the ticks follow each other. A new phase starts afresh, but within the longest gap of the camera's.
    fn impossible_time(&mut self, tick: &Tick) -> Option<(Matter, String)> {
        let is_possible = match &self.last_tick {
            None => tick.end >= Stamp(0),
            Some(last) if tick.number > 0 => last.end < tick.end && tick.end <= last.end + LONGEST_GAP,
            Some(last) => last.end - LONGEST_GAP <= tick.end && tick.end <= last.end + 2 * LONGEST_GAP,
        };
        if is_possible {
            self.last_tick = Some(tick.clone());
            return None;
        }
        let before =
            self.last_tick.as_ref().map_or(String::new(), |last| format!(", after one that ends at {}", last.end));
        Some((Matter::Time, format!("the tick cannot end at second {}{before}", tick.end)))
    }

    /// The harness's holds are noted from its decisions, and an episode's start and end are no stalls.
    pub fn hear(&mut self, directive: &Directive) {
        let cause = directive.hold_cause();
        if matches!(cause, Some(HoldCause::Stale | HoldCause::Node)) && cause != self.last_hold {
            self.holds.push((directive.tick.end, directive.hold_reason().into()));
        }
        self.last_hold = cause;
    }

    pub fn hear_arm(&mut self, stamp: Stamp, status: &ArmStatus) {
        if status.is_latched && !self.is_latched {
            self.holds.push((stamp, status.hold.clone()));
        }
        self.is_latched = status.is_latched;
    }

    pub fn close(mut self, run: &Run) -> Vec<Note> {
        let open = mem::take(&mut self.open);
        self.keep_the_notable(open);
        let moments = &run.timeline.moments;
        for (stamp, why) in self.holds {
            let ticks_before = moments.partition_point(|it| it.when.time <= stamp.seconds_since(run.first_image));
            let when = moments.get(ticks_before.saturating_sub(1)).map(|moment| moment.when).unwrap_or_default();
            self.closed.push(Note { kind: NoteKind::Stall, when, ticks: 1, what: format!("the arm holds: {why}") });
        }
        // A recording that is played ends within its last window.
        let is_its_end = |note: &Note| note.kind == NoteKind::Gap && note.when.seq + 1 == run.ticks;
        self.closed.retain(|note| run.outcome == Outcome::Failed || !is_its_end(note));
        self.closed.sort_by_key(|note| note.when.seq);
        self.closed
    }

    fn keep_the_notable(&mut self, ended: Vec<(Matter, Note)>) {
        for (_, note) in ended {
            let least_ticks = match note.kind {
                NoteKind::Deferral => LONG_DEFERRAL_TICKS,
                NoteKind::Stall => STALL_TICKS,
                NoteKind::Correction | NoteKind::Gap | NoteKind::Setback | NoteKind::Time => 1,
            };
            if note.ticks >= least_ticks {
                self.closed.push(note);
            }
        }
    }
}

/// Whether the harness has only chosen a free spot for a subgoal that was right.
fn only_chose_a_spot(pack: &Pack, window: &Window, TickRecord { proposal, decision, .. }: &TickRecord) -> bool {
    let proposed = proposal.subgoal.as_ref().and_then(|it| it.step.as_ref());
    let decided = decision.subgoal.as_ref().and_then(|it| it.step.as_ref());
    proposed.zip(decided).is_some_and(|(proposed, decided)| lacks_only_the_spot(pack, window, proposed, decided))
}

fn overruled(pack: Option<&Pack>, window: &Window, stages: &TickRecord) -> Vec<(Matter, String)> {
    let mut verdicts: Vec<_> = stages.verdicts.verdicts.iter().collect();
    if !pack.is_some_and(|pack| only_chose_a_spot(pack, window, stages)) {
        verdicts.extend(&stages.decision.verdict);
    }
    let mut seen = vec![];
    for verdict in verdicts {
        let claim = verdict.claim.clone();
        match (verdict.kind, verdict.rewording()) {
            (VerdictKind::Defer, _) => seen.push((Matter::Deferral { claim: claim.clone() }, claim)),
            (VerdictKind::Correct, rewording) => {
                let what = match rewording {
                    Some(correction) => format!("{claim}  ->  {correction}"),
                    None => format!("{claim}: its point is moved"),
                };
                seen.push((Matter::Correction { claim }, what));
            }
            (VerdictKind::Admit | VerdictKind::Reject, _) => {}
        }
    }
    seen
}

fn setbacks(window: &Window, stages: &TickRecord) -> Vec<(Matter, String)> {
    let lines = stages.bank.new_lines().iter().filter(|line| line.entry.event.is_setback());
    let mut seen: Vec<_> = lines.map(|line| (Matter::Setback { line: line.index }, line.entry.text.clone())).collect();
    for notice in window.notices.iter().filter(|it| it.kind == NoticeKind::ExecutorFailed) {
        seen.push((
            Matter::ExecutorFailure { plan_step: notice.plan_step },
            format!("the executor failed: {}", notice.text),
        ));
    }
    seen
}
