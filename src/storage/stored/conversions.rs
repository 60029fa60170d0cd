//! Each type of the logic, and its type in the newest format.

use std::iter;

use anyhow::{Result, bail};
use gamma_bank::{
    Bank, NewLines,
    doubt::Doubt,
    event::Event,
    line::{BankLine, Entry, Source},
    step::{Argument, Spot, Step, Subgoal, Switch, Value},
};
use gamma_episode::{Directive, DirectiveHold, Episode, Execution, Health, HoldCause, Mark, Outcome};
use gamma_evidence::Evidence;
use gamma_harness::{
    attempt::Attempt,
    claim::{Claim, Claims, Proposal},
    decision::{Decision, Deferral, HarnessState, Hold},
    tick::TickRecord,
    verdict::{Gate, Subject, Verdict, VerdictKind, Verdicts},
};
use gamma_world::{
    geometry::Pixel,
    object::Object,
    window::{
        CameraState, Detection, Gap, Grasp, GripMotion, Input, Notice, NoticeKind, Pass, Phase, Presence, Rival,
        RobotSample, Sense, Sight, Tick, Tilt, Track, Trip, View, Window,
    },
};

use super::{
    current::{self, EventKind},
    storable::{Storable, fields, variants},
};

fields!(Tick => current::Tick { episode, seq, phase, number, end });
variants!(Phase => current::Phase { Demonstration, Execution });
fields!(Pixel => current::Pixel { row, col });
fields!(Object => current::Object { track, point; class as class_name });
fields!(Window => current::Window {
    tick, start, instruction, pack_digest, detector, views, tracks, grasps, passes, robot, gaps, notices, tilts,
    camera;
    grip_motions as hauls
});
fields!(CameraState => current::CameraState { sight, moved_at });
variants!(Sight => current::Sight { Clear, Dark, Grey, Frozen, Lost });
fields!(View => current::View { camera, stamp, detections });
fields!(Detection => current::Detection { score, row, col, height, width; class as class_name });
fields!(Track => current::Track {
    id, point, size, presence, presence_since, first_seen, rest, rested_at, moving, cover, touched_at, rivals,
    height, width, trips, clear_at, changed_at;
    class as class_name
});
fields!(Rival => current::Rival { track, at });
fields!(Trip => current::Trip { began, upright_aspect, farthest, to, ended, is_vacated; from as origin });
variants!(Presence => current::Presence { Seen, Occluded, Covered, Gone });
fields!(Grasp => current::Grasp { sensed_by, track, began, rise, travel, ended, slipped, climb, is_a_push });
variants!(Sense => current::Sense { Robot, Pixels });
fields!(GripMotion => current::Haul { track, began, origin, end, ended });
fields!(Tilt => current::Tilt { track, began, degrees, over, ended });
fields!(Pass => current::Pass { track, fixture, at });
fields!(RobotSample => current::RobotSample { stamp, hand, gripper_width, hand_point });
fields!(Gap => current::Gap { input, missing, expected });
variants!(Input => current::Input { Camera, Hand, Gripper });
fields!(Notice => current::Notice { kind, plan_step, text, objects });
variants!(NoticeKind => current::NoticeKind {
    OperatorConfirmed, ExecutorSucceeded, ExecutorFailed, OperatorAnswered, OperatorSaid
});

fields!(Step => current::Step { sentence, arguments });
fields!(Subgoal => current::Subgoal { plan_step, step, text });
fields!(Switch => current::Switch { subgoal, start });
fields!(Doubt => current::Doubt { subject, candidates });
fields!(Entry => current::Entry { event, text, happened, source });
variants!(Source => current::Source { Writer, Harness, Operator, Model });
fields!(BankLine => current::BankLine { index, seq, entry, hash });
fields!(NewLines => current::NewLines { tick, lines });

fields!(Evidence => current::Evidence { predicate, held_at, detail, is_unknown });
fields!(Claim => current::Claim { text, event });
fields!(Claims => current::Claims { tick, writer, raw_answer, claims });
fields!(Proposal => current::Proposal { tick, reasoner, raw_answer, subgoal, reason });
fields!(Verdict => current::Verdict { kind, subject, claim, correction, reason, evidence });
variants!(VerdictKind => current::VerdictKind { Admit, Defer, Correct, Reject });
variants!(Subject => current::Subject { Event, Progress, Grounding, Lookahead, Handoff, Invocation, Skill });
fields!(Verdicts => current::Verdicts { tick, verdicts, admitted });
fields!(Gate => current::Gate { episode, stamp, plan_step, verdict });
fields!(Attempt => current::Attempt { subgoal, began, failures, last_failure, evidenced_seq, evidence, stand_ins });
fields!(Deferral => current::Deferral { claim, since_seq });
fields!(HarnessState => current::HarnessState { deferred, attempt, held_seconds });
fields!(TickRecord => current::TickRecord { claims, verdicts, bank, proposal, decision });

fields!(Episode => current::Episode {
    id, instruction, execution, execution_start, notices, outcome, reason, ticks, request
});
variants!(Execution => current::Execution { AtOnce, OnRequest, Requested, AtStamp });
variants!(Outcome => current::Outcome { Running, Completed, Canceled, Failed, Refused });
variants!(HoldCause => current::HoldCause { Harness, NoEpisode, Starting, Stale, Node, Ended });
fields!(Mark => current::Mark { episode, succeeded, note });
fields!(Health => current::Health { node, episode, fault, is_running, hold, instance });

// ROS messages have no unions, so each of the types below is stored as a struct with fields to spare.

impl Storable for Argument {
    type Stored = current::Argument;

    fn store(&self) -> Self::Stored {
        let empty = current::Argument { slot: self.slot.clone(), object: None, number: None, word: None };
        match &self.value {
            Value::Object(object) => current::Argument { object: Some(object.store()), ..empty },
            Value::Spot(spot) => current::Argument { object: Some(spot.as_recorded().store()), ..empty },
            Value::Number(number) => current::Argument { number: Some(*number), ..empty },
            Value::Word(word) => current::Argument { word: Some(word.clone()), ..empty },
        }
    }

    fn load(current::Argument { slot, object, number, word }: Self::Stored) -> Result<Self> {
        let value = match (object, number, word) {
            (Some(spot), None, None) if spot.track == Spot::TRACK => Value::Spot(Spot::of(&Object::load(spot)?)),
            (Some(object), None, None) => Value::Object(Object::load(object)?),
            (None, Some(number), None) => Value::Number(number),
            (None, None, Some(word)) => Value::Word(word),
            _ => bail!("the argument for `{slot}` must hold exactly one of object, number and word"),
        };
        Ok(Self { slot, value })
    }
}

impl Storable for Event {
    type Stored = current::Event;

    fn store(&self) -> Self::Stored {
        let of = |kind, objects: Vec<&Object>| current::Event {
            kind,
            objects: objects.into_iter().map(Object::store).collect(),
            origin: None,
            step: None,
            plan_step: None,
        };
        let said = |words: &str| Some(current::Step { sentence: words.into(), arguments: vec![] });
        match self {
            Self::InitialScene(objects) => of(EventKind::InitialScene, objects.iter().collect()),
            Self::ExecutionBegins(objects) => of(EventKind::ExecutionBegins, objects.iter().collect()),
            Self::Completed { step, plan_step } => {
                current::Event { step: Some(step.store()), plan_step: *plan_step, ..of(EventKind::Completed, vec![]) }
            }
            Self::Demonstrated(step) => {
                current::Event { step: Some(step.store()), ..of(EventKind::Demonstrated, vec![]) }
            }
            Self::Covered { cover, hidden } => of(EventKind::Covered, vec![cover, hidden]),
            Self::Moved { object, origin, hiding } => current::Event {
                origin: Some(origin.store()),
                ..of(EventKind::Moved, iter::once(object).chain(hiding).collect())
            },
            Self::Appeared(object) => of(EventKind::Appeared, vec![object]),
            Self::Vanished(object) => of(EventKind::Vanished, vec![object]),
            Self::Missed { object, plan_step } => {
                current::Event { plan_step: Some(*plan_step), ..of(EventKind::Missed, vec![object]) }
            }
            Self::Dropped { object, plan_step } => {
                current::Event { plan_step: Some(*plan_step), ..of(EventKind::Dropped, vec![object]) }
            }
            Self::Uncertain(doubt) => {
                of(EventKind::Uncertain, iter::once(&doubt.subject).chain(&doubt.candidates).collect())
            }
            Self::Answered { subject, chosen } => of(EventKind::Answered, vec![subject, chosen]),
            Self::Empty(object) => of(EventKind::Empty, vec![object]),
            Self::Resting { object, support } => of(EventKind::Resting, vec![object, support]),
            Self::Told(words) => current::Event { step: said(words), ..of(EventKind::Told, vec![]) },
            Self::Redirected { words, held } => {
                current::Event { step: said(words), ..of(EventKind::Redirected, held.iter().collect()) }
            }
            Self::Replied(words) => current::Event { step: said(words), ..of(EventKind::Replied, vec![]) },
            Self::CameraMoved(objects) => of(EventKind::CameraMoved, objects.iter().collect()),
            Self::TookAnother { object, plan_step } => {
                current::Event { plan_step: Some(*plan_step), ..of(EventKind::TookAnother, vec![object]) }
            }
            Self::Displaced { object, plan_step } => {
                current::Event { plan_step: Some(*plan_step), ..of(EventKind::Displaced, vec![object]) }
            }
            Self::Retracted { hidden, cover, plan_step } => {
                current::Event { plan_step: *plan_step, ..of(EventKind::Retracted, vec![hidden, cover]) }
            }
        }
    }

    fn load(current::Event { kind, objects, origin, step, plan_step }: Self::Stored) -> Result<Self> {
        let objects = Vec::<Object>::load(objects)?;
        Ok(match (kind, objects.as_slice(), Storable::load(origin)?, Option::<Step>::load(step)?, plan_step) {
            (EventKind::InitialScene, _, None, None, _) => Self::InitialScene(objects),
            (EventKind::ExecutionBegins, _, None, None, _) => Self::ExecutionBegins(objects),
            (EventKind::Completed, [], None, Some(step), _) => Self::Completed { step, plan_step },
            (EventKind::Demonstrated, [], None, Some(step), _) => Self::Demonstrated(step),
            (EventKind::Covered, [cover, hidden], None, None, _) => {
                Self::Covered { cover: cover.clone(), hidden: hidden.clone() }
            }
            (EventKind::Moved, [object, hiding @ ..], Some(origin), None, _) => {
                Self::Moved { object: object.clone(), origin, hiding: hiding.to_vec() }
            }
            (EventKind::Appeared, [object], None, None, _) => Self::Appeared(object.clone()),
            (EventKind::Vanished, [object], None, None, _) => Self::Vanished(object.clone()),
            (EventKind::Missed, [object], None, None, Some(plan_step)) => {
                Self::Missed { object: object.clone(), plan_step }
            }
            (EventKind::Dropped, [object], None, None, Some(plan_step)) => {
                Self::Dropped { object: object.clone(), plan_step }
            }
            (EventKind::Uncertain, [subject, candidates @ ..], None, None, _) => {
                Self::Uncertain(Doubt { subject: subject.clone(), candidates: candidates.to_vec() })
            }
            (EventKind::Resting, [object, support], None, None, _) => {
                Self::Resting { object: object.clone(), support: support.clone() }
            }
            (EventKind::Told, [], None, Some(said), _) => Self::Told(said.sentence),
            (EventKind::Redirected, held @ ([] | [_]), None, Some(said), _) => {
                Self::Redirected { words: said.sentence, held: held.first().cloned() }
            }
            (EventKind::Replied, [], None, Some(said), _) => Self::Replied(said.sentence),
            (EventKind::Answered, [subject, chosen], None, None, _) => {
                Self::Answered { subject: subject.clone(), chosen: chosen.clone() }
            }
            (EventKind::Empty, [object], None, None, _) => Self::Empty(object.clone()),
            (EventKind::CameraMoved, _, None, None, _) => Self::CameraMoved(objects),
            (EventKind::TookAnother, [object], None, None, Some(plan_step)) => {
                Self::TookAnother { object: object.clone(), plan_step }
            }
            (EventKind::Displaced, [object], None, None, Some(plan_step)) => {
                Self::Displaced { object: object.clone(), plan_step }
            }
            (EventKind::Retracted, [hidden, cover], None, None, _) => {
                Self::Retracted { hidden: hidden.clone(), cover: cover.clone(), plan_step }
            }
            _ => bail!("an event of kind {kind:?} lacks the fields that Event.msg lists for it"),
        })
    }
}

impl Storable for Decision {
    type Stored = current::Decision;

    fn store(&self) -> Self::Stored {
        current::Decision {
            tick: self.tick.store(),
            verdict: self.verdict.store(),
            subgoal: self.subgoal.store(),
            remaining: self.remaining.iter().map(Subgoal::store).collect(),
            hold: self.hold.as_ref().map_or("", Hold::reason).into(),
            given_up: self.has_given_up(),
            state: self.state.store(),
            doubt: self.doubt().map(Doubt::store),
            next: self.next.store(),
        }
    }

    fn load(stored: Self::Stored) -> Result<Self> {
        let reason = stored.hold;
        let hold = match (stored.given_up, stored.doubt) {
            (true, Some(_)) => bail!("a decision that has given up asks about no doubt"),
            (true, None) => Some(Hold::GivenUp { reason }),
            (false, Some(doubt)) => Some(Hold::Asking { doubt: Doubt::load(doubt)?, reason }),
            (false, None) if reason.is_empty() => None,
            (false, None) => Some(Hold::Waiting { reason }),
        };
        Ok(Self {
            tick: Storable::load(stored.tick)?,
            verdict: Storable::load(stored.verdict)?,
            subgoal: Storable::load(stored.subgoal)?,
            remaining: Vec::load(stored.remaining)?.into(),
            hold,
            state: Storable::load(stored.state)?,
            next: Storable::load(stored.next)?,
        })
    }
}

impl Storable for Directive {
    type Stored = current::Directive;

    fn store(&self) -> Self::Stored {
        current::Directive {
            tick: self.tick.store(),
            subgoal: self.subgoal.store(),
            hold: self.hold_reason().into(),
            hold_cause: self.hold_cause().unwrap_or(HoldCause::Harness).store(),
            doubt: self.doubt.store(),
            next: self.next.store(),
        }
    }

    fn load(stored: Self::Stored) -> Result<Self> {
        let hold = DirectiveHold { cause: Storable::load(stored.hold_cause)?, reason: stored.hold };
        Ok(Self {
            tick: Storable::load(stored.tick)?,
            subgoal: Storable::load(stored.subgoal)?,
            hold: (!hold.reason.is_empty()).then_some(hold),
            doubt: Storable::load(stored.doubt)?,
            next: Storable::load(stored.next)?,
        })
    }
}

/// Its beliefs are not stored, but folded from the lines again.
impl Storable for Bank {
    type Stored = current::Bank;

    fn store(&self) -> Self::Stored {
        current::Bank { tick: self.tick().store(), lines: self.lines().iter().map(BankLine::store).collect() }
    }

    fn load(stored: Self::Stored) -> Result<Self> {
        let mut bank = Self::default();
        bank.extend(NewLines { tick: Storable::load(stored.tick)?, lines: Storable::load(stored.lines)? });
        Ok(bank)
    }
}
