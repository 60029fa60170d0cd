//! Events: what the lines of the bank say.

use std::iter;

use serde::{Deserialize, Serialize};

use crate::{
    geometry::Pixel,
    pack::Pack,
    step::{Object, Step},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "EventFields", into = "EventFields")]
pub enum Event {
    InitialScene(Vec<Object>),
    ExecutionBegins(Vec<Object>),
    /// A writer need not give `plan_step`, and is not believed if it does. The bank's lines always have it.
    Completed { step: Step, plan_step: Option<u32> },
    Demonstrated(Step),
    Covered { cover: Object, hidden: Object },
    Moved { object: Object, origin: Pixel, hiding: Vec<Object> },
    Appeared(Object),
    Vanished(Object),
}

impl Event {
    /// The line as people and models read it. `None` if a step does not fit the pack's sentences.
    pub fn text(&self, pack: &Pack) -> Option<String> {
        Some(match self {
            Self::InitialScene(objects) => format!("initial scene: {}", list(objects)),
            Self::ExecutionBegins(objects) => format!("execution phase begins — scene: {}", list(objects)),
            Self::Completed { step, .. } => format!("completed: {}", pack.say(step)?),
            Self::Demonstrated(step) => format!("demo showed: {}", pack.say(step)?),
            Self::Covered { cover, hidden } => format!("observed: the {cover} was placed over the {}", hidden.class),
            Self::Moved { object, origin, hiding } => {
                let hiding: String = hiding.iter().map(|hidden| format!(" hiding the {}", hidden.class)).collect();
                format!("observed: the {}{hiding} moved from {origin} to {}", object.class, object.point)
            }
            Self::Appeared(object) => format!("observed: a {} appeared at {}", object.class, object.point),
            Self::Vanished(object) => format!("observed: the {object} is gone"),
        })
    }
}

fn list(objects: &[Object]) -> String {
    if objects.is_empty() {
        return "nothing".into();
    }
    objects.iter().map(Object::to_string).collect::<Vec<_>>().join(", ")
}

/// ROS messages have no unions.
#[derive(Serialize, Deserialize)]
struct EventFields {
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
        }
    }
}

impl TryFrom<EventFields> for Event {
    type Error = String;

    fn try_from(EventFields { kind, objects, origin, step, plan_step }: EventFields) -> Result<Self, String> {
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
            _ => return Err(format!("an event of kind {kind:?} lacks the fields that Event.msg lists for it")),
        })
    }
}
