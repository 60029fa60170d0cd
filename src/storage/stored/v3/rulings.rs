//! Format 3's evidence, and the types that hold it. Older evidence was true or false.

use gamma_world::stamp::Stamp;
use serde::{Deserialize, Serialize};

use crate::stored::v2::{
    self, Argument, Bank, Claims, Deferral, Doubt, Entry, Proposal, Subgoal, Subject, Switch, Tick, VerdictKind,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub predicate: String,
    pub held_at: Option<Stamp>,
    pub detail: String,
    pub is_unknown: bool,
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
    pub stand_ins: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HarnessState {
    pub deferred: Vec<Deferral>,
    pub attempt: Option<Attempt>,
    pub held_seconds: f64,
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

/// No record holds it, so it has no migration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TickRecord {
    pub claims: Claims,
    pub verdicts: Verdicts,
    pub bank: Bank,
    pub proposal: Proposal,
    pub decision: Decision,
}

pub(super) fn verdicts(v2::Verdicts { tick, verdicts, admitted }: v2::Verdicts) -> Verdicts {
    Verdicts { tick, verdicts: verdicts.into_iter().map(verdict).collect(), admitted }
}

pub(super) fn gate(old: v2::Gate) -> Gate {
    Gate { episode: old.episode, stamp: old.stamp, plan_step: old.plan_step, verdict: verdict(old.verdict) }
}

pub(super) fn decision(old: v2::Decision) -> Decision {
    let state =
        HarnessState { deferred: old.state.deferred, attempt: old.state.attempt.map(attempt), held_seconds: 0.0 };
    Decision {
        tick: old.tick,
        verdict: old.verdict.map(verdict),
        subgoal: old.subgoal,
        remaining: old.remaining,
        hold: old.hold,
        given_up: old.given_up,
        state,
        doubt: old.doubt,
        next: old.next,
    }
}

fn verdict(old: v2::Verdict) -> Verdict {
    let v2::Verdict { kind, subject, claim, correction, reason, .. } = old;
    Verdict { kind, subject, claim, correction, reason, evidence: old.evidence.into_iter().map(evidence).collect() }
}

fn attempt(old: v2::Attempt) -> Attempt {
    let v2::Attempt { subgoal, began, failures, last_failure, evidenced_seq, .. } = old;
    let evidence = old.evidence.into_iter().map(evidence).collect();
    Attempt { subgoal, began, failures, last_failure, evidenced_seq, evidence, stand_ins: vec![] }
}

fn evidence(v2::Evidence { predicate, held_at, detail }: v2::Evidence) -> Evidence {
    Evidence { predicate, held_at, detail, is_unknown: false }
}
