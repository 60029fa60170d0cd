//! Why the arm must hold though a step is due, and how long any hold may last.

use gamma_bank::{event::Event, line::BankLine, step::Step};
use gamma_evidence::{Grip, Reference};
use gamma_tasks::spec::Budget;
use gamma_world::{
    detector::DetectorKind,
    window::{NoticeKind, Presence, Sight, Window},
};

use crate::{
    decision::{Decision, Hold},
    facts,
    witness::{Witness, taken_by},
};

/// Why this window's pictures show nothing of the bench, if they do not.
pub fn blindness(window: &Window) -> Option<&'static str> {
    match window.camera.sight {
        Sight::Dark => return Some("the picture is dark"),
        Sight::Grey => return Some("the picture is grey"),
        Sight::Frozen => return Some("the picture is frozen"),
        Sight::Lost => return Some("the view of the bench is blocked, or the camera has moved too far"),
        Sight::Clear => {}
    }
    let is_empty = !window.views.is_empty() && window.views.iter().all(|view| view.detections.is_empty());
    // An arm that hides all there is must be let go on, or it would hide it for ever.
    let is_hidden = window.tracks.iter().any(|track| track.presence == Presence::Occluded);
    (is_empty && !is_hidden).then_some("nothing of the pack is found in the picture")
}

pub fn lack_of_frames(window: &Window) -> Option<&'static str> {
    window.is_blind().then(|| match window.detector.parse() {
        Ok(DetectorKind::Topic) => "no frame of this tick came with its detections",
        _ => "the camera gave no frame in this tick",
    })
}

/// Why a plan with no step left is not finished. That is a claim about the present, so it needs a picture, too. Once it
/// has been made, only what is seen takes it back.
pub fn unproven_goal(witness: &Witness, was_finished: bool) -> Option<String> {
    let Witness { window, beliefs, .. } = witness;
    if let Some(reason) = facts::unsettled(witness) {
        return Some(reason);
    }
    let is_confirmed =
        window.notices.iter().any(|it| it.kind == NoticeKind::OperatorConfirmed && it.plan_step == beliefs.plan_step());
    if was_finished || is_confirmed {
        return None;
    }
    match window.camera.sight {
        Sight::Clear => facts::unconfirmed(witness),
        _ => blindness(window).map(Into::into),
    }
}

/// Why the place that a step puts its object at cannot be asked for.
pub fn lost_place(Witness { pack, window, .. }: &Witness, step: &Step) -> Option<String> {
    let letting_go = pack.predicates(step).iter().filter(|predicate| predicate.grip() == Grip::LetsGo);
    let mut places = letting_go.filter_map(|predicate| match predicate.references()[..] {
        [_, Reference::ObjectSlot(target)] => window.track_of(step.object(target)?),
        _ => None,
    });
    let gone = places.find(|place| place.presence == Presence::Gone)?;
    Some(format!("the {} is gone from its place; bring it into view", gone.class))
}

/// Why the object that a step takes cannot be asked for. Only the fingers can tell that it is not in the hand.
pub fn lost_object(Witness { pack, window, .. }: &Witness, step: &Step) -> Option<String> {
    let track = window.track_of(taken_by(pack, step)?)?;
    let are_fingers_sensed = window.robot.iter().any(|sample| sample.gripper_width.is_some());
    if !are_fingers_sensed || window.grasps.iter().any(|grasp| grasp.ended.is_none()) {
        return None;
    }
    let was_missed = window.grasps.last().is_some_and(|grasp| grasp.slipped && grasp.began > track.presence_since);
    let state = match track.presence {
        Presence::Gone => "is gone from its place",
        Presence::Occluded if track.moving && was_missed => "is hidden, and is not where it was last seen",
        _ => return None,
    };
    Some(format!("the {} {state}; bring it into view", track.class))
}

/// The line of this tick for which the arm must break off. It holds for this one tick, and then begins the step anew.
pub fn surprise(new_lines: &[BankLine]) -> Option<&str> {
    let breaks_off = |event: &Event| event.is_a_surprise() || matches!(event, Event::Redirected { .. });
    new_lines.iter().find(|line| breaks_off(&line.entry.event)).map(|line| line.entry.text.as_str())
}

/// Every hold ends: it spends the budget of the step that is due, as an attempt would.
pub fn spend_budget(mut decision: Decision, Witness { window, .. }: &Witness, budget: Budget) -> Decision {
    let (Some(Hold::Waiting { reason } | Hold::Asking { reason, .. }), state) = (&decision.hold, &mut decision.state)
    else {
        return decision;
    };
    if window.tick.number > 0 {
        state.held_seconds += window.tick.end.seconds_since(window.start);
    }
    if state.held_seconds > budget.seconds {
        let cause = match &decision.hold {
            Some(Hold::Asking { doubt, .. }) => format!("nobody has answered, and {doubt}"),
            _ => reason.clone(),
        };
        let reason = format!("the arm has been held for the step's {} s: {cause}", budget.seconds);
        return Decision { subgoal: None, next: None, hold: Some(Hold::GivenUp { reason }), ..decision };
    }
    decision
}
