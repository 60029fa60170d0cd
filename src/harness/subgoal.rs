//! The ruling on a proposed subgoal: the plan says which step is due, and the tracks say where its objects are.

use crate::{
    attempt::Attempt,
    claim::Proposal,
    decision::{Decision, HarnessState, Hold},
    switches::Switches,
    verdict::{
        SAME_POINT_PX, Subject, UNREADABLE, Verdict,
        VerdictKind::{Admit, Correct, Defer, Reject},
    },
    witness::Witness,
};
use gamma_bank::step::{Subgoal, Switch, Value};
use gamma_evidence::summary;
use gamma_tasks::{plan::Agenda, script::PlanError};
use gamma_world::{
    classes::Role,
    detector::DetectorKind,
    window::{Phase, Presence, Window},
};

pub const DEMONSTRATION_RUNS: &str = "the demonstration is still running";

/// `agenda` runs the plan, which a demonstration does not need.
pub fn decide(
    witness: &Witness,
    switches: Switches,
    agenda: impl FnOnce() -> Result<Agenda, PlanError>,
    proposal: &Proposal,
    state: HarnessState,
) -> Decision {
    let Witness { window, beliefs, .. } = witness;
    let running = state.attempt.filter(|attempt| attempt.subgoal.plan_step == beliefs.plan_step());
    let state = HarnessState { attempt: None, deferred: state.deferred };
    let decision = Decision { tick: window.tick.clone(), state, ..Decision::default() };
    if window.tick.phase == Phase::Demonstration {
        let reject = |it: &Subgoal| Verdict::new(Reject, Subject::Grounding, &it.text, DEMONSTRATION_RUNS);
        let hold = Hold::Waiting { reason: DEMONSTRATION_RUNS.into() };
        return Decision { verdict: proposal.subgoal.as_ref().map(reject), hold: Some(hold), ..decision };
    }
    let agenda = match agenda() {
        Ok(agenda) => agenda,
        Err(error) => return Decision { hold: Some(Hold::GivenUp { reason: error.to_string() }), ..decision },
    };

    let (verdict, subgoal) = rule_on(proposal, witness, switches, &agenda, running.as_ref());
    let decision = Decision { verdict, ..decision };
    let subgoal = match subgoal {
        Ok(subgoal) => subgoal,
        Err(reason) => return Decision { hold: Some(Hold::Waiting { reason }), ..decision },
    };
    let is_in_hand = running.as_ref().is_some_and(|attempt| is_in_hand(attempt, window));
    if switches.ask
        && !is_in_hand
        && let Some(doubt) = subgoal.step.as_ref().and_then(|step| beliefs.doubt_about(step))
    {
        let reason = format!("{doubt}; answer with its number");
        return Decision { hold: Some(Hold::Asking { doubt, reason }), ..decision };
    }
    pursuing(continued(running, &subgoal, witness), witness, agenda, decision)
}

/// The verdict on the proposal, and the subgoal that stands after it or what is lacking for one.
fn rule_on(
    proposal: &Proposal,
    witness: &Witness,
    switches: Switches,
    agenda: &Agenda,
    running: Option<&Attempt>,
) -> (Option<Verdict>, Result<Subgoal, String>) {
    let verified = verified(witness, agenda, running);
    match &proposal.subgoal {
        None if proposal.reason.is_empty() => {
            (Some(Verdict::new(Reject, Subject::Grounding, &proposal.raw_answer, UNREADABLE)), verified)
        }
        None if running.is_some() => (None, verified),
        None => (None, Err(proposal.reason.clone())),
        Some(proposed) => {
            let verdict = judge(proposed, &verified, agenda);
            match switches.waive(&verdict) {
                Some(waived) => {
                    (Some(waived), Ok(Subgoal { plan_step: witness.beliefs.plan_step(), ..proposed.clone() }))
                }
                None => (Some(verdict), verified),
            }
        }
    }
}

/// Completes `decision` with the attempt that is now in force, which its budget or a blind camera may yet stop.
fn pursuing(attempt: Attempt, witness: &Witness, agenda: Agenda, mut decision: Decision) -> Decision {
    let window = witness.window;
    let is_blind = window.is_blind() && attempt.subgoal.step.is_some();
    if let Some(reason) = attempt.overrun(witness) {
        decision.hold = Some(Hold::GivenUp { reason });
    } else {
        decision.subgoal = Some(attempt.subgoal.clone());
        decision.hold = is_blind.then(|| Hold::Waiting { reason: why_blind(window).into() });
    }
    if !is_blind
        && let Some(start) = attempt.ends_after(window)
        && let Some(subgoal) = agenda.remaining.first()
    {
        let next = Switch { subgoal: subgoal.clone(), start };
        decision.verdict = decision.verdict.map(|verdict| announcing(verdict, &next, &attempt, window));
        decision.next = Some(next);
    }
    decision.remaining = agenda.remaining;
    decision.state.attempt = Some(attempt);
    decision
}

fn why_blind(window: &Window) -> &'static str {
    match window.detector.parse() {
        Ok(DetectorKind::Topic) => "no frame of this tick came with its detections",
        _ => "the camera gave no frame in this tick",
    }
}

/// The verdict, with a word on the timed switch that follows it.
fn announcing(verdict: Verdict, Switch { subgoal, start }: &Switch, attempt: &Attempt, window: &Window) -> Verdict {
    let wait = start.seconds_since(window.tick.end);
    let why = summary(&attempt.evidence);
    let reason = format!("{}; \"{}\" follows in {wait:.2} s, on {why}", verdict.reason, subgoal.text);
    Verdict { reason, evidence: attempt.evidence.clone(), ..verdict }
}

/// The subgoal that the evidence supports, or what the bank lacks for one.
fn verified(witness: &Witness, agenda: &Agenda, running: Option<&Attempt>) -> Result<Subgoal, String> {
    match running {
        // Lifting a cover takes away the very line that named it.
        Some(attempt)
            if agenda.due.is_err() || attempt.evidenced_seq.is_some() || is_in_hand(attempt, witness.window) =>
        {
            Ok(attempt.subgoal.clone())
        }
        Some(_) => agenda.due.clone().map(|due| where_they_rest(witness, due)),
        None => agenda.due.clone().and_then(|due| unshuffled(witness, due)).map(|due| where_they_rest(witness, due)),
    }
}

/// A step does not begin while its cover, or a look-alike, is on its way to another place.
fn unshuffled(Witness { pack, window, .. }: &Witness, due: Subgoal) -> Result<Subgoal, String> {
    let cites = |class: &str| due.step.iter().flat_map(|step| step.objects()).any(|(_, object)| object.class == class);
    let was_held = |track: u32| window.grasps.iter().any(|grasp| grasp.track == Some(track));
    let mut moving = window.tracks.iter().filter(|it| it.moving && it.presence == Presence::Seen && !was_held(it.id));
    match moving.find(|it| pack.classes().role(&it.class) == Some(Role::Cover) && cites(&it.class)) {
        Some(cover) => Err(format!("a {} is still moving", cover.class)),
        None => Ok(due),
    }
}

fn is_in_hand(attempt: &Attempt, window: &Window) -> bool {
    let objects = attempt.subgoal.step.iter().flat_map(|step| step.objects());
    objects.filter_map(|(_, object)| window.track_of(object)).any(|track| window.is_held(track))
}

/// The bank may be a line behind. Only a rest moves a point, so one odd frame cannot.
fn where_they_rest(Witness { pack, window, .. }: &Witness, due: Subgoal) -> Subgoal {
    let mut step = due.step.clone();
    for argument in step.iter_mut().flat_map(|step| &mut step.arguments) {
        if let Value::Object(object) = &mut argument.value
            && let Some(track) = window.track_of(object)
            && track.presence == Presence::Seen
            && track.rests_away_from(object.point)
        {
            object.point = track.rest;
        }
    }
    pack.subgoal(due.plan_step, step).unwrap_or(due)
}

fn judge(proposed: &Subgoal, verified: &Result<Subgoal, String>, agenda: &Agenda) -> Verdict {
    let verdict = |kind, reason: String| Verdict::new(kind, Subject::Grounding, &proposed.text, reason);
    let verified = match verified {
        Ok(verified) => verified,
        Err(lacking) => return verdict(Reject, lacking.clone()),
    };
    let correct = |reason| Verdict { correction: Some(verified.text.clone()), ..verdict(Correct, reason) };
    let number = verified.plan_step;
    match (&proposed.step, &verified.step) {
        (None, None) => verdict(Admit, "the bank shows every step completed".into()),
        (Some(ours), Some(due)) if ours.reads_as(due) => match ours.offset_from(due) {
            offset if offset <= SAME_POINT_PX => {
                verdict(Admit, format!("it is step {number} of the plan, and its points are tracked"))
            }
            offset => correct(format!("the object that step {number} needs is {offset:.0} px from there")),
        },
        (Some(ours), Some(due)) if ours.sentence == due.sentence => {
            correct(format!("the bank shows {number} steps completed"))
        }
        (Some(ours), _) if !agenda.remaining.iter().flat_map(|it| &it.step).any(|later| ours.reads_as(later)) => {
            verdict(Reject, format!("it is no open step of the plan; \"{}\" is due", verified.text))
        }
        _ => verdict(Defer, format!("the bank does not show \"{}\" completed", verified.text)),
    }
}

/// The attempt at `subgoal`. It keeps the running one's evidence if only a point has changed, and else only its budget.
fn continued(running: Option<Attempt>, subgoal: &Subgoal, witness: &Witness) -> Attempt {
    let fresh = Attempt::new(subgoal.clone(), witness.window.tick.end);
    let Some(running) = running else { return fresh.tried(witness) };
    match running.subgoal.step.as_ref().zip(subgoal.step.as_ref()) {
        Some((before, now)) if before.is_same_action(now) => Attempt { subgoal: fresh.subgoal, ..running },
        _ => Attempt { began: running.began, failures: running.failures, last_failure: running.last_failure, ..fresh }
            .tried(witness),
    }
}
