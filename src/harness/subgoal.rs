//! The ruling on a proposed subgoal: the plan says which step is due, and the tracks say where its objects are.

use crate::{
    attempt::Attempt,
    claim::Proposal,
    decision::{Decision, HarnessState, Hold},
    facts, holds,
    points::{where_they_rest, with_its_places_anew},
    question, spots,
    switches::Switches,
    verdict::{
        SAME_POINT_PX, Subject, UNREADABLE, Verdict,
        VerdictKind::{Admit, Correct, Defer, Reject},
    },
    witness::Witness,
};
use gamma_bank::{
    event::Event,
    line::BankLine,
    step::{Argument, Subgoal, Switch, Value},
};
use gamma_evidence::summary;
use gamma_tasks::{plan::Agenda, script::PlanError};
use gamma_world::{
    classes::Role,
    window::{Phase, Presence, Window},
};

pub const DEMONSTRATION_RUNS: &str = "the demonstration is still running";

/// `new_lines` are this tick's. `agenda` runs the plan, which a demonstration does not need.
pub fn decide(
    witness: &Witness,
    new_lines: &[BankLine],
    switches: Switches,
    agenda: impl FnOnce() -> Result<Agenda, PlanError>,
    proposal: &Proposal,
    state: HarnessState,
) -> Decision {
    let Witness { window, beliefs, .. } = witness;
    let surprise = holds::surprise(new_lines);
    let running = state.attempt.filter(|it| it.subgoal.plan_step == beliefs.plan_step() && surprise.is_none());
    let has_news =
        |line: &BankLine| line.entry.event.is_progress() || matches!(line.entry.event, Event::Answered { .. });
    let held_seconds = if new_lines.iter().any(has_news) { 0.0 } else { state.held_seconds };
    let state = HarnessState { attempt: None, deferred: state.deferred, held_seconds };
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

    let budget = agenda.budget;
    let (verdict, subgoal) = rule_on(proposal, witness, switches, &agenda, running.as_ref());
    let decision = Decision { verdict, ..decision };
    let mut decision = match subgoal {
        Err(lacking) => {
            let reason = match holds::blindness(window) {
                Some(why) if why != lacking => format!("{why}; {lacking}"),
                _ => lacking,
            };
            let finish = agenda.due.into_iter().filter(|due| due.step.is_none());
            let hold = match beliefs.doubt_without_a_guess().filter(|_| switches.ask) {
                Some(doubt) => question::about(doubt, window),
                None => Hold::Waiting { reason },
            };
            Decision { hold: Some(hold), remaining: finish.collect(), ..decision }
        }
        Ok(subgoal) => match question_before(witness, &subgoal, &agenda, running.as_ref()).filter(|_| switches.ask) {
            Some(hold) => Decision { hold: Some(hold), ..decision },
            None => pursuing(continued(running, &subgoal, &agenda, witness), witness, agenda, decision),
        },
    };
    if let Some(line) = surprise.filter(|_| decision.hold.is_none() && !decision.is_finished()) {
        decision.hold = Some(Hold::Waiting { reason: line.into() });
    }
    holds::spend_budget(decision, witness, budget)
}

/// What the operator must answer first. It is too late to ask once the hand has the object.
fn question_before(witness: &Witness, subgoal: &Subgoal, agenda: &Agenda, running: Option<&Attempt>) -> Option<Hold> {
    if running.is_some_and(|attempt| is_in_hand(attempt, witness.window) || attempt.evidenced_seq.is_some()) {
        return None;
    }
    let doubt = agenda.doubt.clone().or_else(|| match &subgoal.step {
        Some(step) => witness.beliefs.doubt_about(step),
        // Once the finish has been said, only what is seen takes it back.
        None if running.is_some() => None,
        None => facts::doubted(witness),
    })?;
    Some(question::about(doubt, witness.window))
}

/// The verdict on the proposal, and the subgoal that stands after it or what is lacking for one.
fn rule_on(
    proposal: &Proposal,
    witness: &Witness,
    switches: Switches,
    agenda: &Agenda,
    running: Option<&Attempt>,
) -> (Option<Verdict>, Result<Subgoal, String>) {
    let verified = verified(witness, agenda, running).and_then(|due| spots::settled(witness, due, agenda, running));
    match &proposal.subgoal {
        None if proposal.reason.is_empty() => {
            (Some(Verdict::new(Reject, Subject::Grounding, &proposal.raw_answer, UNREADABLE)), verified)
        }
        None if running.is_some() => (None, verified),
        None => (None, Err(proposal.reason.clone())),
        Some(proposed) => {
            let verdict = judge(proposed, &verified, witness, agenda);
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
    let blindness =
        holds::lack_of_frames(window).or(holds::blindness(window)).filter(|_| attempt.subgoal.step.is_some());
    if let Some(reason) = attempt.overrun(witness) {
        decision.hold = Some(Hold::GivenUp { reason });
    } else {
        decision.subgoal = Some(attempt.subgoal.clone());
        decision.hold = blindness.map(|why| Hold::Waiting { reason: why.into() });
    }
    if blindness.is_none()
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

/// The verdict, with a word on the timed switch that follows it.
fn announcing(verdict: Verdict, Switch { subgoal, start }: &Switch, attempt: &Attempt, window: &Window) -> Verdict {
    let wait = start.seconds_since(window.tick.end);
    let why = summary(&attempt.evidence);
    let reason = format!("{}; \"{}\" follows in {wait:.2} s, on {why}", verdict.reason, subgoal.text);
    Verdict { reason, evidence: attempt.evidence.clone(), ..verdict }
}

/// The subgoal that the evidence supports, or what the bank lacks for one.
fn verified(witness: &Witness, agenda: &Agenda, running: Option<&Attempt>) -> Result<Subgoal, String> {
    let window = witness.window;
    let wanted = agenda.due.as_ref().ok().or(running.map(|attempt| &attempt.subgoal));
    if running.is_none_or(|attempt| attempt.evidenced_seq.is_none())
        && let Some(step) = wanted.and_then(|it| it.step.as_ref())
        && let Some(reason) = holds::lost_object(witness, step).or_else(|| holds::lost_place(witness, step))
    {
        return Err(reason);
    }
    match (running, agenda.due.clone()) {
        (Some(attempt), _) if attempt.evidenced_seq.is_some() => Ok(attempt.subgoal.clone()),
        (Some(attempt), _) if is_in_hand(attempt, window) => Ok(with_its_places_anew(witness, attempt.subgoal.clone())),
        // Lifting a cover takes away the very line that named it.
        (Some(attempt), Err(_)) if attempt.subgoal.step.is_some() && !has_lost_its_cover(witness, attempt) => {
            Ok(attempt.subgoal.clone())
        }
        (_, Err(lacking)) => Err(lacking),
        (running, Ok(due)) if due.step.is_none() => {
            holds::unproven_goal(witness, running.is_some()).map_or(Ok(due), Err)
        }
        (Some(attempt), Ok(due)) => Ok(where_they_rest(witness, with_the_chosen(due, attempt, agenda))),
        (None, Ok(due)) => unshuffled(witness, due).map(|due| where_they_rest(witness, due)),
    }
}

fn has_lost_its_cover(Witness { pack, window, .. }: &Witness, attempt: &Attempt) -> bool {
    let objects = attempt.subgoal.step.iter().flat_map(|step| step.objects());
    let mut tracks = objects.filter_map(|(_, object)| window.track_of(object));
    tracks.any(|it| it.presence == Presence::Gone && pack.classes().role(&it.class) == Some(Role::Cover))
}

/// Where any of several objects will do, the step stays with the one that the running attempt has.
fn with_the_chosen(mut due: Subgoal, running: &Attempt, agenda: &Agenda) -> Subgoal {
    let is_chosen = |it: &&Argument| {
        let chosen = running.subgoal.step.as_ref().and_then(|step| step.object(&it.slot));
        matches!(&it.value, Value::Object(object) if chosen.is_some_and(|chosen| chosen.is(object)))
    };
    for stand_in in agenda.stand_ins.iter().filter(is_chosen) {
        due.step = due.step.map(|step| step.with(stand_in));
    }
    due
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

fn judge(proposed: &Subgoal, verified: &Result<Subgoal, String>, witness: &Witness, agenda: &Agenda) -> Verdict {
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
            _ if spots::lacks_only_the_spot(witness.pack, witness.window, ours, due) => {
                correct("there is room at that point".into())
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
fn continued(running: Option<Attempt>, subgoal: &Subgoal, agenda: &Agenda, witness: &Witness) -> Attempt {
    let fresh =
        Attempt { stand_ins: agenda.stand_ins.clone(), ..Attempt::new(subgoal.clone(), witness.window.tick.end) };
    let Some(running) = running else { return fresh.tried(witness) };
    match running.subgoal.step.as_ref().zip(subgoal.step.as_ref()) {
        Some((before, now)) if before.is_same_action(now) => {
            Attempt { subgoal: fresh.subgoal, stand_ins: fresh.stand_ins, ..running }
        }
        _ => Attempt { began: running.began, failures: running.failures, last_failure: running.last_failure, ..fresh }
            .tried(witness),
    }
}
