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
    /// The objects in the open, where the picture shows them now.
    CameraMoved(Vec<Object>),
    /// The hand took this in place of the step's own object, so `plan_step` is still due.
    TookAnother {
        object: Object,
        plan_step: u32,
    },
    /// It is no longer where a step put it, so the steps with it, from `plan_step` on, are due again.
    Displaced {
        object: Object,
        plan_step: u32,
    },
    /// The earlier line that had `hidden` under `cover` was wrong. If a step lifts that cover for it, that is
    /// `plan_step`, and it is due again.
    Retracted {
        hidden: Object,
        cover: Object,
        plan_step: Option<u32>,
    },
    /// A fixture is in plain view, with nothing in it.
    Empty(Object),
}

impl Event {
    /// Every object that it names.
    pub fn objects(&self) -> Vec<&Object> {
        match self {
            Self::InitialScene(objects) | Self::ExecutionBegins(objects) | Self::CameraMoved(objects) => {
                objects.iter().collect()
            }
            Self::Completed { step, .. } | Self::Demonstrated(step) => step.objects().map(|(_, it)| it).collect(),
            Self::Covered { cover: first, hidden: second }
            | Self::Answered { subject: first, chosen: second }
            | Self::Retracted { hidden: first, cover: second, .. } => {
                vec![first, second]
            }
            Self::Moved { object, hiding: others, .. }
            | Self::Uncertain(Doubt { subject: object, candidates: others }) => {
                [object].into_iter().chain(others).collect()
            }
            Self::Appeared(object)
            | Self::Vanished(object)
            | Self::Empty(object)
            | Self::Missed { object, .. }
            | Self::TookAnother { object, .. }
            | Self::Displaced { object, .. }
            | Self::Dropped { object, .. } => {
                vec![object]
            }
        }
    }

    pub fn is_setback(&self) -> bool {
        matches!(self, Self::Missed { .. } | Self::Dropped { .. }) || self.is_a_surprise()
    }

    /// Whether the arm must break off what it is doing, as that rests on something that has turned out false.
    pub fn is_a_surprise(&self) -> bool {
        matches!(self, Self::TookAnother { .. } | Self::Displaced { .. } | Self::Retracted { plan_step: Some(_), .. })
    }

    /// Whether it moves the plan on, or back.
    pub fn is_progress(&self) -> bool {
        matches!(self, Self::Completed { .. }) || self.is_setback()
    }

    /// The other kinds are written by the harness, at once, as the arm must not go on without them.
    pub fn is_for_writers(&self) -> bool {
        matches!(
            self,
            Self::InitialScene(_)
                | Self::ExecutionBegins(_)
                | Self::Completed { .. }
                | Self::Demonstrated(_)
                | Self::Covered { .. }
                | Self::Moved { .. }
                | Self::Appeared(_)
                | Self::Vanished(_)
        )
    }
}
