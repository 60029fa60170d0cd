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
    /// It rests on or in `support`. Only a task that asks what is on what gets such lines.
    Resting {
        object: Object,
        support: Object,
    },
    /// The operator's next instruction, which follows the present one.
    Told(String),
    /// The plan begins anew from these words: a correction, or an instruction that came once the last was finished.
    Redirected {
        words: String,
        /// What the hand holds at that moment.
        held: Option<Object>,
    },
    /// The operator's question, or words that were not understood. The line's text has the reply.
    Replied(String),
}

impl Event {
    /// Every object that it names.
    pub fn objects(&self) -> Vec<&Object> {
        match self {
            Self::InitialScene(objects) | Self::ExecutionBegins(objects) | Self::CameraMoved(objects) => {
                objects.iter().collect()
            }
            Self::Completed { step, .. } | Self::Demonstrated(step) => step.objects().map(|(_, it)| it).collect(),
            Self::Told(_) | Self::Replied(_) => vec![],
            Self::Redirected { held, .. } => held.iter().collect(),
            Self::Covered { cover: first, hidden: second }
            | Self::Resting { object: first, support: second }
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

    /// Whether it moves the plan on, or back, or begins it anew.
    pub fn is_progress(&self) -> bool {
        matches!(self, Self::Completed { .. } | Self::Redirected { .. }) || self.is_setback()
    }

    /// Whether it is the bank's line for something that the operator has said in words.
    pub fn is_a_saying(&self) -> bool {
        matches!(self, Self::Told(_) | Self::Redirected { .. } | Self::Replied(_))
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
