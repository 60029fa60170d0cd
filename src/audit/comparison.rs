//! How a recorded tick differs from the same tick judged again. An explanation is for people, and is never compared.

use std::{fmt::Display, mem, slice};

use gamma_bank::{line::Entry, step::Subgoal};
use gamma_episode::Directive;
use gamma_evidence::Evidence;
use gamma_harness::{
    decision::{Decision, Hold},
    tick::TickRecord,
    verdict::Verdict,
};
use gamma_storage::run_record::RECORDED_LATER_STEPS;

/// For the rules that made the record, which must give every detail again.
pub fn in_full(recorded: &TickRecord, judged: &TickRecord) -> Result<(), String> {
    compare(recorded, judged, unexplained_verdict, Entry::clone, unexplained_decision)
}

/// For other rules: only what was ruled, what was written, and what the arm was told.
pub fn in_effect(recorded: &TickRecord, judged: &TickRecord) -> Result<(), String> {
    let step = |subgoal: &Subgoal| (subgoal.plan_step, subgoal.step.clone());
    let told = |it: &Decision| {
        let next = it.next.as_ref().map(|next| (step(&next.subgoal), next.start));
        (it.subgoal.as_ref().map(step), it.hold.as_ref().map(mem::discriminant), next)
    };
    compare(recorded, judged, |verdict| (verdict.kind, verdict.subject), |entry| entry.event.clone(), told)
}

/// Each function gives the part of a verdict, a line or a decision that counts.
fn compare<V: PartialEq, L: PartialEq, D: PartialEq>(
    recorded: &TickRecord,
    judged: &TickRecord,
    of_verdict: impl Fn(&Verdict) -> V,
    of_line: impl Fn(&Entry) -> L,
    of_decision: impl Fn(&Decision) -> D,
) -> Result<(), String> {
    let ticks = [recorded, judged];
    same("verdict", ticks.map(|it| it.verdicts.verdicts.as_slice()), &of_verdict, Verdict::to_string)?;
    same("line", ticks.map(|it| it.verdicts.admitted.as_slice()), of_line, |entry| entry.text.clone())?;
    same("verdict on the subgoal", ticks.map(|it| it.decision.verdict.as_slice()), of_verdict, Verdict::to_string)?;
    same("decision", ticks.map(|it| slice::from_ref(&it.decision)), of_decision, |it| Directive::from(it))
}

fn same<T, K: PartialEq, S: Display>(
    what: &str,
    [recorded, judged]: [&[T]; 2],
    counted: impl Fn(&T) -> K,
    show: impl Fn(&T) -> S,
) -> Result<(), String> {
    let differs = |at: &usize| recorded.get(*at).map(&counted) != judged.get(*at).map(&counted);
    let Some(at) = (0..recorded.len().max(judged.len())).find(differs) else { return Ok(()) };
    let quoted = |side: &[T]| side.get(at).map_or("none".into(), |it| format!("\"{}\"", show(it)));
    let (theirs, ours) = (quoted(recorded), quoted(judged));
    if theirs == ours {
        return Err(format!("the {what} {ours} is recorded with other details than the harness gives"));
    }
    Err(format!("the record has the {what} {theirs} where the harness gives {ours}"))
}

fn unexplained_verdict(verdict: &Verdict) -> Verdict {
    let mut verdict = verdict.clone();
    verdict.reason.clear();
    clear_details(&mut verdict.evidence);
    verdict
}

/// As a bag keeps it, and without its verdict, which is compared by itself.
fn unexplained_decision(decision: &Decision) -> Decision {
    let remaining = decision.remaining.iter().take(RECORDED_LATER_STEPS).cloned().collect();
    let mut decision = Decision { verdict: None, remaining, ..decision.clone() };
    if let Some(Hold::Waiting { reason } | Hold::Asking { reason, .. } | Hold::GivenUp { reason }) = &mut decision.hold
    {
        reason.clear();
    }
    if let Some(attempt) = &mut decision.state.attempt {
        attempt.last_failure.clear();
        clear_details(&mut attempt.evidence);
    }
    decision
}

fn clear_details(evidence: &mut [Evidence]) {
    for it in evidence {
        it.detail.clear();
    }
}
