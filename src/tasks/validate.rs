//! The checks on a pack that its types cannot make.

use crate::{
    lexicon::tokens::words_of,
    spec::{AgentRole, Filler, PackSpec, Sentence, SlotType, TargetKind, TaskSpec, Verb},
    template::{Part, Template},
    verbs::{LIBRARY, SWAP},
};
use gamma_evidence::{Predicate, Reference};
use gamma_text::{
    suggestion,
    yaml::{FileError, TextFile},
};
use gamma_world::{
    classes::{Class, Role},
    detector::DetectorKind,
};
use indexmap::{IndexMap, IndexSet};
use std::{fmt::Display, ops::RangeInclusive};

pub const MAX_CLASS_COUNT: usize = 100;
pub const FRAME_SIDE: RangeInclusive<u32> = 32..=2048;
const MAX_ANSWER_TOKENS: usize = 1024;
const MAX_CORNERS: usize = 100;
const MAX_CLASSES: usize = 64;
/// Every choice of objects for a demonstrated sentence is tried on every tick.
const MAX_DEMONSTRATED_SLOTS: usize = 2;

const EMPTY: &str = "it is empty, and says nothing";

type Checked = Result<(), FileError>;

pub(crate) fn check(spec: &PackSpec, file: &TextFile) -> Checked {
    let root = At { spec, file, path: vec![] };
    root.geometry()?;
    root.key("classes").within(spec.classes.len(), 1..=MAX_CLASSES, "classes")?;
    for (name, class) in &spec.classes {
        root.key("classes").key(name).class(class)?;
    }
    for (name, verb) in &spec.verbs {
        root.key("verbs").key(name).verb(name, verb)?;
    }
    for (name, members) in &spec.sets {
        root.key("sets").key(name).set(name, members)?;
    }
    for (name, sentence) in &spec.sentences {
        root.key("sentences").key(name).sentence(sentence)?;
    }
    if let Some(prompts) = &spec.prompts {
        for role in AgentRole::ALL {
            let at = root.key("prompts").key(role).key("max_tokens");
            at.within(prompts.of(role).max_tokens, 1..=MAX_ANSWER_TOKENS, "tokens")?;
        }
    }
    root.key("finished").require(!spec.finished.trim().is_empty(), EMPTY)?;
    spec.tasks.iter().enumerate().try_for_each(|(index, task)| root.key("tasks").key(index).task(task))
}

/// A place in the file.
struct At<'a> {
    spec: &'a PackSpec,
    file: &'a TextFile,
    path: Vec<String>,
}

impl At<'_> {
    fn key(&self, key: impl Display) -> Self {
        Self { path: [&self.path[..], &[key.to_string()]].concat(), ..*self }
    }

    fn error(&self, message: impl Display) -> FileError {
        self.file.error_at(&self.path.iter().map(String::as_str).collect::<Vec<_>>(), message)
    }

    fn require(&self, holds: bool, message: impl Display) -> Checked {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    fn within<T: PartialOrd + Display>(&self, value: T, range: RangeInclusive<T>, unit: &str) -> Checked {
        self.require(range.contains(&value), format!("{value} is outside {} to {} {unit}", range.start(), range.end()))
    }

    fn lookup<'m, T>(&self, what: &str, name: &str, known: &'m IndexMap<String, T>) -> Result<&'m T, FileError> {
        let hint = || suggestion(name, known.keys().map(String::as_str).filter(|name| !name.starts_with("verb.")));
        known.get(name).ok_or_else(|| self.error(format!("`{name}` is no {what}; {}", hint())))
    }

    fn geometry(&self) -> Checked {
        let spec = self.spec;
        let tick = spec.tick;
        let at = self.key("tick");
        at.key("seconds").within(tick.seconds, 0.05..=10.0, "seconds")?;
        at.key("frame_stride").within(tick.frame_stride, 0.01..=tick.seconds, "seconds")?;
        at.key("tracking_rate").within(tick.tracking_rate, 1.0..=120.0, "frames a second")?;
        at.key("handoff_ticks").within(tick.handoff_ticks, 0..=20, "ticks")?;
        let whole = (f64::from(tick.frames()) * tick.frame_stride - tick.seconds).abs() < 1e-6;
        at.require(whole, "`seconds` must be a whole multiple of `frame_stride`")?;
        self.key("frame").key("height").within(spec.frame.height, FRAME_SIDE, "pixels")?;
        self.key("frame").key("width").within(spec.frame.width, FRAME_SIDE, "pixels")?;
        if let Some(area) = &spec.work_area {
            self.key("work_area").within(area.0.len(), 3..=MAX_CORNERS, "corners")?;
            self.key("work_area").require(area.has_area(), "its corners enclose nothing; give each as [row, col]")?;
        }
        self.key("detector").key("min_score").within(spec.detector.min_score, 0.01..=1.0, "as a score")
    }

    fn class(&self, class: &Class) -> Checked {
        let may_be_empty = !class.reports_empty || class.role == Role::Fixture;
        self.key("reports_empty").require(may_be_empty, "only a fixture can be seen empty")?;
        self.key("person").require(!class.person || class.role == Role::Hand, "only a hand can be a person's")?;
        if let Some(count) = class.count {
            self.key("count").within(count, 1..=MAX_CLASS_COUNT, "things")?;
            self.key("count").require(class.role.is_tracked(), "only an object, a cover or a fixture is counted")?;
        }
        self.key("names")
            .require(class.names.iter().all(|name| !words_of(name).is_empty()), "a name has no word in it")?;
        for (key, other) in [("handle", &class.handle), ("inside", &class.inside)] {
            if let Some(other) = other {
                let is_tracked = self.key(key).lookup("class", other, &self.spec.classes)?.role.is_tracked();
                self.key(key).require(is_tracked, format!("`{other}` is not tracked, so no step can name it"))?;
            }
        }
        let has_phrase = class.phrase.as_ref().map(|phrase| !phrase.trim().is_empty());
        self.key("phrase")
            .require(has_phrase != Some(false), "it is empty; describe the thing, or leave the key out")?;
        self.key("mask")
            .require(!class.mask || has_phrase.is_some(), "only a class with a `phrase` can have a mask")?;
        let lack = match class.detector {
            Some(DetectorKind::Topic) => Some("`topic` finds all classes or none; name `compact`, `color` or `sam3`"),
            Some(DetectorKind::Sam3) if class.phrase.is_none() => Some("`sam3` needs the class's `phrase`"),
            Some(DetectorKind::Color) if class.color.is_none() => Some("`color` needs the class's `color` range"),
            Some(DetectorKind::Compact) if self.spec.detector.weights.is_none() => {
                Some("`compact` needs `detector.weights`")
            }
            _ => None,
        };
        self.key("detector").require(lack.is_none(), lack.unwrap_or_default())?;
        let Some(color) = class.color else { return Ok(()) };
        let at = self.key("color");
        color.hue.into_iter().try_for_each(|hue| at.key("hue").within(hue, 0.0..=360.0, "degrees"))?;
        for (key, [low, high]) in [("saturation", color.saturation), ("value", color.value)] {
            at.key(key).within(high, 0.0..=100.0, "per cent")?;
            at.key(key).within(low, 0.0..=high, "per cent")?;
        }
        Ok(())
    }

    fn verb(&self, name: &str, verb: &Verb) -> Checked {
        let phrases = verb.wordings.iter().flat_map(|wording| wording.verbs.iter().chain(&wording.links));
        let is_worded = verb.wordings.iter().any(|wording| !wording.verbs.is_empty());
        let is_plain = |phrase: &String| !phrase.is_empty() && words_of(phrase).join(" ") == *phrase;
        self.key("wordings").require(
            is_worded && phrases.into_iter().all(is_plain),
            "give its verbs, and write them and its links as plain words in lower case",
        )?;
        let has_links = verb.wordings.iter().any(|wording| !wording.links.is_empty());
        self.require(verb.target != Some(TargetKind::Thing) || has_links, "give the `links` that lead to its target")?;
        verb.like.iter().try_for_each(|like| self.key("like").lookup("verb", like, &self.spec.verbs).map(drop))?;
        let has_a_sentence = name == SWAP || self.spec.sentences_for(name, &[]).next().is_some();
        self.require(has_a_sentence, format!("no sentence has `{name}` among its `verbs`"))?;
        // A plan adds some of the library's verbs by itself, and counts on what they do.
        let keeps_its_part = |own: &Verb| (own.target, own.before, own.after) == (verb.target, verb.before, verb.after);
        let rule = "to replace one of the library's verbs, keep its `target`, `before` and `after`";
        self.require(LIBRARY.verbs.get(name).is_none_or(keeps_its_part), rule)
    }

    fn set(&self, name: &str, members: &[String]) -> Checked {
        let classes = &self.spec.classes;
        let is_taken = classes.iter().any(|(class, spec)| class == name || spec.group.as_deref() == Some(name));
        self.require(!is_taken, format!("`{name}` is a class or a group already; rename the set"))?;
        for member in members {
            let is_tracked = self.lookup("class", member, classes)?.role.is_tracked();
            self.require(is_tracked, format!("`{member}` is not tracked, so no slot can hold it"))?;
        }
        Ok(())
    }

    fn class_name(&self, name: &str) -> Checked {
        let tracked = self.spec.classes.iter().filter(|(_, class)| class.role.is_tracked());
        let mut known: IndexSet<&str> =
            tracked.flat_map(|(name, class)| [Some(name.as_str()), class.group.as_deref()]).flatten().collect();
        known.extend(self.spec.sets.keys().map(String::as_str));
        let hint = suggestion(name, known.iter().copied().filter(|name| !name.starts_with("verb.")));
        self.require(known.contains(name), format!("`{name}` is no tracked class or group; {hint}"))
    }

    fn slots(&self, slots: &IndexMap<String, SlotType>) -> Checked {
        slots.iter().try_for_each(|(slot, kind)| match kind {
            SlotType::Class(name) => self.key("slots").key(slot).class_name(name),
            _ => Ok(()),
        })
    }

    fn object_slot(&self, slot: &str, slots: &IndexMap<String, SlotType>) -> Checked {
        let is_object = matches!(self.lookup("slot", slot, slots)?, SlotType::Class(_));
        self.require(is_object, format!("`{slot}` must be a slot that holds an object"))
    }

    fn template(&self, template: &Template, slots: &IndexMap<String, SlotType>) -> Checked {
        self.require(!template.to_string().trim().is_empty(), EMPTY)?;
        template.parts().iter().try_for_each(|part| match part {
            Part::Text(_) => Ok(()),
            Part::Slot(slot) => self.lookup("slot", slot, slots).map(drop),
            Part::Point(slot) | Part::Words(slot) => {
                let is_words = self.path.last().is_some_and(|key| key == "words");
                self.require(
                    is_words == matches!(part, Part::Words(_)),
                    "`words` has `.words` and no `.point`, and no other key has `.words`",
                )?;
                let is_a_spot = matches!(slots.get(slot), Some(SlotType::Place | SlotType::FreeSpot));
                if is_a_spot && !is_words { Ok(()) } else { self.object_slot(slot, slots) }
            }
        })
    }

    fn sentence(&self, sentence: &Sentence) -> Checked {
        self.slots(&sentence.slots)?;
        self.key("text").template(&sentence.text, &sentence.slots)?;
        sentence.words.iter().try_for_each(|words| self.key("words").template(words, &sentence.slots))?;
        self.key("budget").key("seconds").within(sentence.budget.seconds, 0.1..=86_400.0, "seconds")?;
        self.key("evidence").evidence(&sentence.evidence, &sentence.slots)?;
        for (index, fallback) in sentence.fallbacks.iter().enumerate() {
            self.key("fallbacks").key(index).key("evidence").evidence(&fallback.evidence, &sentence.slots)?;
        }
        let has_a_use = sentence.needs.is_some() != sentence.fallbacks.is_empty();
        self.require(has_a_use, "`needs` and `fallbacks` go together")?;
        for verb in sentence.verbs.iter().filter(|_| !sentence.is_inherited) {
            self.key("verbs").lookup("verb", verb, &self.spec.verbs)?;
        }
        let watchable = sentence.slots.len() <= MAX_DEMONSTRATED_SLOTS
            && sentence.slots.values().all(|slot| matches!(slot, SlotType::Class(_)));
        let rule = format!("a demonstrated sentence has at most {MAX_DEMONSTRATED_SLOTS} slots, and all hold objects");
        self.key("slots").require(!sentence.demonstrated || watchable, rule)
    }

    fn evidence(&self, evidence: &[Predicate], slots: &IndexMap<String, SlotType>) -> Checked {
        self.require(!evidence.is_empty(), "a sentence needs evidence, or nothing could complete it")?;
        evidence.iter().enumerate().try_for_each(|(index, predicate)| self.key(index).predicate(predicate, slots))
    }

    fn predicate(&self, predicate: &Predicate, slots: &IndexMap<String, SlotType>) -> Checked {
        for reference in predicate.references() {
            match reference {
                Reference::ObjectSlot(slot) => self.object_slot(slot, slots)?,
                Reference::PlaceSlot(slot) => {
                    let is_a_place = matches!(self.lookup("slot", slot, slots)?, SlotType::Place | SlotType::FreeSpot);
                    self.require(is_a_place, format!("`{slot}` must be a slot that holds a place"))?;
                }
                Reference::NumberSlot(slot) => {
                    let kind = self.lookup("slot", slot, slots)?;
                    let is_number = matches!(kind, SlotType::Count | SlotType::Times | SlotType::Ordinal);
                    self.require(is_number, format!("`{slot}` must be a slot that holds a number"))?;
                }
                Reference::Class(class) => {
                    self.lookup("class", class, &self.spec.classes)?;
                }
            }
        }
        predicate.validate().map_err(|why| self.error(why))
    }

    fn task(&self, task: &TaskSpec) -> Checked {
        self.slots(&task.slots)?;
        self.key("slots").require(!task.slots.contains_key("bank"), "a plan needs the name `bank`; rename the slot")?;
        self.key("instructions").require(!task.instructions.is_empty(), "a task needs an instruction")?;
        for (index, pattern) in task.instructions.iter().enumerate() {
            let at = self.key("instructions").key(index);
            at.template(pattern, &task.slots)?;
            at.require(
                !pattern.parts().iter().any(|part| matches!(part, Part::Point(_))),
                "an instruction has no points",
            )?;
        }
        let plans = [task.means.is_some(), task.steps.is_some(), task.script.is_some()];
        self.require(plans.iter().filter(|it| **it).count() == 1, "a task has one of `means`, `steps` and `script`")?;
        task.means.iter().try_for_each(|means| self.key("means").template(means, &task.slots))?;
        for sentence in &task.sentences {
            let has_a_verb =
                !self.key("sentences").lookup("sentence", sentence, &self.spec.sentences)?.verbs.is_empty();
            let rule = format!("`{sentence}` needs `verbs`, and the task a `means`");
            self.key("sentences").require(has_a_verb && task.means.is_some(), rule)?;
        }
        for (index, item) in task.steps.iter().flatten().enumerate() {
            let at = self.key("steps").key(index);
            at.require(item.len() == 1, "a step is one sentence's name with its slots; start each with a dash")?;
            item.iter().try_for_each(|(sentence, fillers)| at.step(task, sentence, fillers))?;
        }
        Ok(())
    }

    fn step(&self, task: &TaskSpec, sentence: &str, fillers: &IndexMap<String, Filler>) -> Checked {
        let slots = &self.lookup("sentence", sentence, &self.spec.sentences)?.slots;
        if let Some(slot) = slots.keys().find(|slot| !fillers.contains_key(*slot)) {
            return Err(self.error(format!("`{sentence}` needs a value for `{slot}`")));
        }
        fillers.iter().try_for_each(|(slot, filler)| match (self.lookup("slot", slot, slots)?, filler) {
            (_, Filler::Name(name)) if task.slots.contains_key(name) => Ok(()),
            (SlotType::AnyWords, Filler::Name(_)) => Ok(()),
            (SlotType::Class(_) | SlotType::Place | SlotType::FreeSpot, Filler::Name(name)) => self.class_name(name),
            (SlotType::OneOf(words), Filler::Name(word)) if words.contains(word) => Ok(()),
            (SlotType::Count | SlotType::Times | SlotType::Ordinal, Filler::Number(_)) => Ok(()),
            _ => Err(self.error(format!("the value for `{slot}` does not fit that slot's type"))),
        })
    }
}
