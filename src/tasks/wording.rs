//! Steps and events as sentences.

use gamma_bank::{
    doubt::whereabouts,
    event::Event,
    step::{Step, Subgoal, Value},
};
use gamma_world::object::Object;

use crate::{
    numbers,
    pack::Pack,
    spec::{Sentence, SlotType},
    template::Part,
};

impl Pack {
    /// A step as the policy reads it. `None` if it does not fit its sentence.
    pub fn say(&self, step: &Step) -> Option<String> {
        let sentence = self.spec().sentences.get(&step.sentence)?;
        sentence.text.parts().iter().map(|part| self.say_part(sentence, step, part)).collect()
    }

    /// With no step, the subgoal that says that the plan is completed.
    pub fn subgoal(&self, plan_step: u32, step: Option<Step>) -> Option<Subgoal> {
        let text = match &step {
            Some(step) => self.say(step)?,
            None => self.spec().finished.clone(),
        };
        Some(Subgoal { plan_step, step, text })
    }

    /// An event's line, as people and models read it. `None` if a step does not fit the pack's sentences.
    pub fn line(&self, event: &Event) -> Option<String> {
        Some(match event {
            Event::InitialScene(objects) => format!("initial scene: {}", list(objects)),
            Event::ExecutionBegins(objects) => format!("execution phase begins — scene: {}", list(objects)),
            Event::Completed { step, .. } => format!("completed: {}", self.say(step)?),
            Event::Demonstrated(step) => format!("demo showed: {}", self.say(step)?),
            Event::Covered { cover, hidden } => format!("observed: the {cover} was placed over the {}", hidden.class),
            Event::Moved { object, origin, hiding } => {
                let hiding: String = hiding.iter().map(|hidden| format!(" hiding the {}", hidden.class)).collect();
                format!("observed: the {}{hiding} moved from {origin} to {}", object.class, object.point)
            }
            Event::Appeared(object) => format!("observed: a {} appeared at {}", object.class, object.point),
            Event::Vanished(object) => format!("observed: the {object} is gone"),
            Event::Missed { object, .. } => format!("missed: the {object} was not grasped"),
            Event::Dropped { object, .. } => format!("dropped: the {} must be taken again", object.class),
            Event::Uncertain(doubt) => format!("uncertain: {doubt}"),
            Event::Answered { subject, chosen } => {
                format!("the operator says: {} the {chosen}", whereabouts(subject, chosen))
            }
            Event::Empty(object) => format!("the {object} is empty"),
            Event::Resting { object, support } => format!("observed: the {object} rests on the {support}"),
            Event::Told(words) | Event::Redirected { words, .. } | Event::Replied(words) => {
                format!("the operator says \"{words}\"")
            }
            Event::CameraMoved(objects) => format!("the camera moved — scene: {}", list(objects)),
            Event::TookAnother { object, .. } => format!("wrong object: the hand took the {object}"),
            Event::Displaced { object, .. } => format!("undone: the {object} is no longer where it was put"),
            Event::Retracted { hidden, cover, .. } => {
                format!("retracted: the {} was not under the {cover}", hidden.class)
            }
        })
    }

    /// A step as an instruction spells it, with no scene to single its objects out in. `None` if it needs a point.
    pub fn spell(&self, step: &Step) -> Option<String> {
        let sentence = self.spec().sentences.get(&step.sentence)?;
        let say = |part: &Part| match part {
            Part::Point(_) => None,
            _ => self.say_part(sentence, step, part),
        };
        sentence.in_words().parts().iter().map(say).collect()
    }

    /// The same with each class's group and with no counts, so that like steps read alike.
    pub fn spell_kind(&self, step: &Step) -> Option<String> {
        let sentence = self.spec().sentences.get(&step.sentence)?;
        let say = |part: &Part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Point(_) => None,
            Part::Slot(slot) | Part::Words(slot) => Some(match step.value(slot)? {
                Value::Object(it) => self.spec().classes.get(&it.class)?.group.as_ref().unwrap_or(&it.class).clone(),
                Value::Spot(_) => "other".into(),
                Value::Word(word) => word.clone(),
                Value::Number(_) => slot.clone(),
            }),
        };
        sentence.in_words().parts().iter().map(say).collect()
    }

    pub(crate) fn say_part(&self, sentence: &Sentence, step: &Step, part: &Part) -> Option<String> {
        match part {
            Part::Text(text) => Some(text.clone()),
            Part::Point(slot) => Some(step.point(slot)?.to_string()),
            Part::Slot(slot) | Part::Words(slot) => match (&sentence.slots[slot], step.value(slot)?) {
                (kind @ (SlotType::Count | SlotType::Times | SlotType::Ordinal), Value::Number(number)) => {
                    Some(numbers::spelt_for(kind, *number))
                }
                (SlotType::Class(_) | SlotType::Place | SlotType::FreeSpot, Value::Spot(spot)) => {
                    Some(spot.class.clone())
                }
                (SlotType::AnyWords, Value::Word(words)) => Some(words.clone()),
                (SlotType::OneOf(words), Value::Word(word)) if words.contains(word) => Some(word.clone()),
                (SlotType::Class(name), Value::Object(it)) if self.classes().is_a(&it.class, name) => {
                    Some(it.class.clone())
                }
                _ => None,
            },
        }
    }
}

fn list(objects: &[Object]) -> String {
    if objects.is_empty() {
        return "nothing".into();
    }
    objects.iter().map(Object::to_string).collect::<Vec<_>>().join(", ")
}
