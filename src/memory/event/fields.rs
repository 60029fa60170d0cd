//! An event as `Event.msg` has it.

use std::iter;

use serde::{Deserialize, Serialize};

use super::Event;
use crate::{
    doubt::Doubt,
    geometry::Pixel,
    step::{Object, Step},
};

/// ROS messages have no unions.
#[derive(Serialize, Deserialize)]
pub struct EventFields {
    kind: Kind,
    objects: Vec<Object>,
    origin: Option<Pixel>,
    step: Option<Step>,
    plan_step: Option<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Kind {
    InitialScene,
    ExecutionBegins,
    Completed,
    Demonstrated,
    Covered,
    Moved,
    Appeared,
    Vanished,
    Missed,
    Dropped,
    Uncertain,
    Answered,
}

impl From<Event> for EventFields {
    fn from(event: Event) -> Self {
        let of = |kind, objects| Self { kind, objects, origin: None, step: None, plan_step: None };
        match event {
            Event::InitialScene(objects) => of(Kind::InitialScene, objects),
            Event::ExecutionBegins(objects) => of(Kind::ExecutionBegins, objects),
            Event::Completed { step, plan_step } => Self { step: Some(step), plan_step, ..of(Kind::Completed, vec![]) },
            Event::Demonstrated(step) => Self { step: Some(step), ..of(Kind::Demonstrated, vec![]) },
            Event::Covered { cover, hidden } => of(Kind::Covered, vec![cover, hidden]),
            Event::Moved { object, origin, hiding } => {
                Self { origin: Some(origin), ..of(Kind::Moved, iter::once(object).chain(hiding).collect()) }
            }
            Event::Appeared(object) => of(Kind::Appeared, vec![object]),
            Event::Vanished(object) => of(Kind::Vanished, vec![object]),
            Event::Missed { object, plan_step } => {
                Self { plan_step: Some(plan_step), ..of(Kind::Missed, vec![object]) }
            }
            Event::Dropped { object, plan_step } => {
                Self { plan_step: Some(plan_step), ..of(Kind::Dropped, vec![object]) }
            }
            Event::Uncertain(doubt) => of(Kind::Uncertain, iter::once(doubt.subject).chain(doubt.candidates).collect()),
            Event::Answered { subject, chosen } => of(Kind::Answered, vec![subject, chosen]),
        }
    }
}

impl TryFrom<EventFields> for Event {
    type Error = String;

    fn try_from(EventFields { kind, objects, origin, step, plan_step }: EventFields) -> Result<Self, String> {
        let misfit = || format!("an event of kind {kind:?} lacks the fields that Event.msg lists for it");
        Ok(match (kind, &objects[..], origin, step) {
            (Kind::InitialScene, _, None, None) => Self::InitialScene(objects),
            (Kind::ExecutionBegins, _, None, None) => Self::ExecutionBegins(objects),
            (Kind::Completed, [], None, Some(step)) => Self::Completed { step, plan_step },
            (Kind::Demonstrated, [], None, Some(step)) => Self::Demonstrated(step),
            (Kind::Covered, [cover, hidden], None, None) => {
                Self::Covered { cover: cover.clone(), hidden: hidden.clone() }
            }
            (Kind::Moved, [object, hiding @ ..], Some(origin), None) => {
                Self::Moved { object: object.clone(), origin, hiding: hiding.to_vec() }
            }
            (Kind::Appeared, [object], None, None) => Self::Appeared(object.clone()),
            (Kind::Vanished, [object], None, None) => Self::Vanished(object.clone()),
            (Kind::Missed, [object], None, None) => {
                Self::Missed { object: object.clone(), plan_step: plan_step.ok_or_else(misfit)? }
            }
            (Kind::Dropped, [object], None, None) => {
                Self::Dropped { object: object.clone(), plan_step: plan_step.ok_or_else(misfit)? }
            }
            (Kind::Uncertain, [subject, candidates @ ..], None, None) => {
                Self::Uncertain(Doubt { subject: subject.clone(), candidates: candidates.to_vec() })
            }
            (Kind::Answered, [subject, chosen], None, None) => {
                Self::Answered { subject: subject.clone(), chosen: chosen.clone() }
            }
            _ => return Err(misfit()),
        })
    }
}
