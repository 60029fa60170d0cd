//! A step in words alone, with no scene to single its objects out in.

use super::{Pack, template::Part};
use crate::step::{Step, Value};

impl Pack {
    /// A step as an instruction spells it. `None` if its sentence needs a point.
    pub fn spell(&self, step: &Step) -> Option<String> {
        let sentence = self.spec.sentences.get(&step.sentence)?;
        let say = |part: &Part| self.say_part(sentence, step, part).filter(|_| !matches!(part, Part::Point(_)));
        sentence.in_words().parts().iter().map(say).collect()
    }

    /// The same with each class's group and with no counts, so that like steps read alike.
    pub fn spell_kind(&self, step: &Step) -> Option<String> {
        let sentence = self.spec.sentences.get(&step.sentence)?;
        let say = |part: &Part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Point(_) => None,
            Part::Slot(slot) | Part::Words(slot) => Some(match step.value(slot)? {
                Value::Object(it) => self.spec.classes.get(&it.class)?.group.as_ref().unwrap_or(&it.class).clone(),
                Value::Word(word) => word.clone(),
                Value::Number(_) => slot.clone(),
            }),
        };
        sentence.in_words().parts().iter().map(say).collect()
    }
}
