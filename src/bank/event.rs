//! Events: what the lines of the bank say.

use crate::{doubt::Doubt, step::Step};
use gamma_world::{geometry::Pixel, object::Object};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    InitialScene(Vec<Object>),
    ExecutionBegins(Vec<Object>),
    /// A writer need not give `plan_step`, and is not believed if it does. The bank's lines always have it.
    Completed {
        step: Step,
        plan_step: Option<u32>,
    },
    Demonstrated(Step),
    Covered {
        cover: Object,
        hidden: Object,
    },
    Moved {
        object: Object,
        origin: Pixel,
        hiding: Vec<Object>,
    },
    Appeared(Object),
    Vanished(Object),
    /// The fingers closed on nothing, so `plan_step` is still due.
    Missed {
        object: Object,
        plan_step: u32,
    },
    /// It left the hand too soon, so `plan_step` is due again.
    Dropped {
        object: Object,
        plan_step: u32,
    },
    Uncertain(Doubt),
    Answered {
        subject: Object,
        chosen: Object,
    },
}

impl Event {
    /// Every object that it names.
    pub fn objects(&self) -> Vec<&Object> {
        match self {
            Self::InitialScene(objects) | Self::ExecutionBegins(objects) => objects.iter().collect(),
            Self::Completed { step, .. } | Self::Demonstrated(step) => step.objects().map(|(_, it)| it).collect(),
            Self::Covered { cover: first, hidden: second } | Self::Answered { subject: first, chosen: second } => {
                vec![first, second]
            }
            Self::Moved { object, hiding: others, .. }
            | Self::Uncertain(Doubt { subject: object, candidates: others }) => {
                [object].into_iter().chain(others).collect()
            }
            Self::Appeared(object)
            | Self::Vanished(object)
            | Self::Missed { object, .. }
            | Self::Dropped { object, .. } => {
                vec![object]
            }
        }
    }

    pub fn is_setback(&self) -> bool {
        matches!(self, Self::Missed { .. } | Self::Dropped { .. })
    }

    /// Whether it moves the plan on, or back.
    pub fn is_progress(&self) -> bool {
        matches!(self, Self::Completed { .. }) || self.is_setback()
    }

    /// Setbacks, doubts and answers are written by the harness, at once, as the arm must not go on without them.
    pub fn is_for_writers(&self) -> bool {
        !matches!(self, Self::Missed { .. } | Self::Dropped { .. } | Self::Uncertain(_) | Self::Answered { .. })
    }
}
