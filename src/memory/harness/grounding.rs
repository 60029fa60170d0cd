//! The ruling on a proposed subgoal: the plan says which step is due, and the tracks say where its objects are.

use super::{
    Attempt, Decision, HarnessState, SAME_POINT_PX, Subject, Switches, UNREADABLE, Verdict,
    VerdictKind::{Admit, Correct, Defer, Reject},
    Witness,
};
use crate::{
    agents::Proposal,
    evidence::summary,
    pack::{Role, Task},
    plan::{Agenda, agenda},
    step::{Subgoal, Switch, Value},
    window::{Phase, Presence, Window},
};

pub fn decide(
    witness: &Witness,
    switches: Switches,
    task: &Task,
    proposal: &Proposal,
    state: HarnessState,
) -> Decision {
    let Witness { pack, window, beliefs } = witness;
    let running = state.attempt.filter(|attempt| attempt.subgoal.plan_step == beliefs.plan_step());
    let state = HarnessState { attempt: None, deferred: state.deferred };
    let held = Decision { tick: window.tick.clone(), state, ..Decision::default() };
    if window.tick.phase == Phase::Demonstration {
        let hold = "the demonstration is still running";
        let verdict = proposal.subgoal.as_ref().map(|it| Verdict::new(Reject, Subject::Grounding, &it.text, hold));
        return Decision { verdict, hold: hold.into(), ..held };
    }
    let agenda = match agenda(pack, task, beliefs) {
        Ok(agenda) => agenda,
        Err(error) => return Decision { hold: error.to_string(), given_up: true, ..held },
    };

    let verified = verified(witness, &agenda, running.as_ref());
    let (verdict, subgoal) = match &proposal.subgoal {
        None if proposal.reason.is_empty() => {
            (Some(Verdict::new(Reject, Subject::Grounding, &proposal.raw_answer, UNREADABLE)), verified)
        }
        None if running.is_some() => (None, verified),
        None => (None, Err(proposal.reason.clone())),
        Some(proposed) => {
            let verdict = judge(proposed, &verified, &agenda);
            match switches.waive(&verdict) {
                Some(waived) => (Some(waived), Ok(Subgoal { plan_step: beliefs.plan_step(), ..proposed.clone() })),
                None => (Some(verdict), verified),
            }
        }
    };
    let subgoal = match subgoal {
        Ok(subgoal) => subgoal,
        Err(hold) => return Decision { verdict, hold, ..held },
    };

    let is_in_hand = running.as_ref().is_some_and(|attempt| is_in_hand(attempt, window));
    if let Some(doubt) =
        subgoal.step.as_ref().and_then(|step| beliefs.doubt_about(step)).filter(|_| switches.ask && !is_in_hand)
    {
        return Decision { verdict, hold: format!("{doubt}; answer with its number"), doubt: Some(doubt), ..held };
    }

    let attempt = continued(running, &subgoal, witness);
    let overrun = attempt.overrun(witness);
    let is_blind = window.is_blind() && subgoal.step.is_some();
    let blind = is_blind.then(|| why_blind(window).to_owned());
    let switch = |(start, subgoal): (_, &Subgoal)| Switch { subgoal: subgoal.clone(), start };
    let next = attempt.ends_after(window).zip(agenda.remaining.first()).filter(|_| !is_blind).map(switch);
    Decision {
        verdict: verdict.map(|verdict| announcing(verdict, next.as_ref(), &attempt, window)),
        next,
        subgoal: overrun.is_none().then_some(subgoal),
        remaining: agenda.remaining,
        given_up: overrun.is_some(),
        hold: overrun.or(blind).unwrap_or_default(),
        state: HarnessState { attempt: Some(attempt), ..held.state },
        tick: held.tick,
        doubt: None,
    }
}

fn why_blind(window: &Window) -> &'static str {
    if window.detector == Window::TOPIC_DETECTOR {
        "no frame of this tick came with its detections"
    } else {
        "the camera gave no frame in this tick"
    }
}

fn announcing(verdict: Verdict, next: Option<&Switch>, attempt: &Attempt, window: &Window) -> Verdict {
    let Some(Switch { subgoal, start }) = next else { return verdict };
    let (wait, why) = (start.seconds_since(window.tick.end), summary(&attempt.evidence));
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
    match moving.find(|it| pack.role(&it.class) == Some(Role::Cover) && cites(&it.class)) {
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

/// A new point keeps the attempt's evidence, and a new object only its budget.
fn continued(running: Option<Attempt>, subgoal: &Subgoal, witness: &Witness) -> Attempt {
    let fresh = Attempt::new(subgoal.clone(), witness.window.tick.end);
    let Some(running) = running else { return fresh.tried(witness) };
    match running.subgoal.step.as_ref().zip(subgoal.step.as_ref()) {
        Some((before, now)) if before.is_same_action(now) => Attempt { subgoal: fresh.subgoal, ..running },
        _ => Attempt { began: running.began, failures: running.failures, last_failure: running.last_failure, ..fresh }
            .tried(witness),
    }
}
