//! Events: what the lines of the bank say.

mod fields;

use fields::EventFields;
use serde::{Deserialize, Serialize};

use crate::{
    doubt::{Doubt, whereabouts},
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
            Self::Missed { object, .. } => format!("missed: the {object} was not grasped"),
            Self::Dropped { object, .. } => format!("dropped: the {} must be taken again", object.class),
            Self::Uncertain(doubt) => format!("uncertain: {doubt}"),
            Self::Answered { subject, chosen } => {
                format!("the operator says: {} the {chosen}", whereabouts(subject, chosen))
            }
        })
    }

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

    /// The others are written by the harness, at once, as the arm must not go on without them.
    pub fn is_for_writers(&self) -> bool {
        !matches!(self, Self::Missed { .. } | Self::Dropped { .. } | Self::Uncertain(_) | Self::Answered { .. })
    }

    /// How far this event's points are from those of `fact`. `None` if they say different things, points aside.
    pub fn likeness(&self, fact: &Self) -> Option<Likeness> {
        let apart =
            |ours: &Object, theirs: &Object| (ours.class == theirs.class).then(|| ours.point.distance(theirs.point));
        let offsets = match (self, fact) {
            (Self::InitialScene(ours), Self::InitialScene(theirs))
            | (Self::ExecutionBegins(ours), Self::ExecutionBegins(theirs)) => {
                let nearest = |theirs| ours.iter().filter_map(|ours| apart(ours, theirs)).fold(f32::INFINITY, f32::min);
                let miscount = if ours.len() == theirs.len() { 0.0 } else { f32::INFINITY };
                theirs.iter().map(nearest).chain([0.0, miscount]).collect()
            }
            // Only one step is under way, so its words alone say which is meant.
            (Self::Completed { step: ours, .. }, Self::Completed { step: theirs, .. }) if ours.reads_as(theirs) => {
                vec![0.0, ours.offset_from(theirs)]
            }
            (Self::Demonstrated(ours), Self::Demonstrated(theirs)) if ours.reads_as(theirs) => {
                vec![ours.offset_from(theirs)]
            }
            (Self::Covered { cover, hidden }, Self::Covered { cover: their_cover, hidden: their_hidden }) => {
                vec![apart(cover, their_cover).filter(|_| hidden.class == their_hidden.class)?]
            }
            (
                Self::Moved { object, origin, hiding },
                Self::Moved { object: theirs, origin: their_origin, hiding: their_hiding },
            ) => {
                let hides_the_same = hiding.iter().map(|it| &it.class).eq(their_hiding.iter().map(|it| &it.class));
                let mistaken = (!hides_the_same).then_some(f32::INFINITY);
                [apart(object, theirs)?, origin.distance(*their_origin)].into_iter().chain(mistaken).collect()
            }
            (Self::Appeared(ours), Self::Appeared(theirs)) | (Self::Vanished(ours), Self::Vanished(theirs)) => {
                vec![apart(ours, theirs)?]
            }
            _ => return None,
        };
        Some(Likeness { best: offsets.iter().copied().reduce(f32::min)?, worst: offsets.into_iter().reduce(f32::max)? })
    }
}

/// In pixels.
#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    pub best: f32,
    pub worst: f32,
}

fn list(objects: &[Object]) -> String {
    if objects.is_empty() {
        return "nothing".into();
    }
    objects.iter().map(Object::to_string).collect::<Vec<_>>().join(", ")
}
