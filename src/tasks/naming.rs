//! Which object a name means, where it fits several.

use gamma_bank::{
    beliefs::{Belief, Beliefs, Place},
    doubt::Doubt,
};
use gamma_world::{classes::ClassTable, geometry::Pixel, object::Object};

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    One(Object),
    /// They are alike, and the bank knows nothing that tells them apart. There are several.
    Any(Vec<Object>),
    /// The first is the best guess.
    Unclear(Object, Doubt),
}

impl Meaning {
    pub fn best(&self) -> &Object {
        match self {
            Self::One(object) | Self::Unclear(object, _) => object,
            Self::Any(objects) => &objects[0],
        }
    }

    /// Without the others that are not of this class, group or set, which the best one is.
    pub fn within(mut self, classes: &ClassTable, name: &str) -> Self {
        if let Self::Any(objects) = &mut self {
            objects.retain(|object| classes.is_a(&object.class, name));
        }
        self
    }
}

/// For words that are meant to leave one object, and leave these, of which the first is the best guess.
pub fn one_of(beliefs: &Beliefs, name: &str, mut objects: Vec<Object>) -> Meaning {
    let mut answers = beliefs.meant.iter().rev().filter(|(asked, _)| asked == name);
    let chosen = answers.find_map(|(_, track)| objects.iter().position(|object| object.track == *track));
    match chosen.or((objects.len() == 1).then_some(0)) {
        Some(at) => Meaning::One(objects.swap_remove(at)),
        None => unclear(name, objects),
    }
}

fn unclear(name: &str, mut candidates: Vec<Object>) -> Meaning {
    let guess = candidates[0].clone();
    candidates.sort_by_key(|object| object.point.col);
    let subject = Object { track: Object::UNBOUND, class: name.into(), point: Pixel::default() };
    Meaning::Unclear(guess, Doubt { subject, candidates })
}

/// `classes` are those that the name stands for. `taken` has the objects in the step's other slots, which it means
/// only if there is no other. The error says what the bank lacks.
pub fn meaning(beliefs: &Beliefs, name: &str, classes: &[&str], taken: &[&Object]) -> Result<Meaning, String> {
    let fits = |it: &&Belief| it.place != Place::Gone && classes.contains(&it.object.class.as_str());
    let mut fitting: Vec<&Belief> = beliefs.objects.iter().filter(fits).collect();
    let is_free = |it: &&Belief| !taken.iter().any(|other| other.is(&it.object));
    if fitting.iter().any(is_free) {
        fitting.retain(is_free);
    }
    let first = fitting.first().ok_or_else(|| format!("the bank shows no {name}"))?;

    // Once the operator or the hand has chosen one, the name stays with it.
    let answers = beliefs.meant.iter().rev().filter(|(asked, _)| asked == name).map(|(_, track)| *track);
    let handled = beliefs.completed.iter().rev().flat_map(|step| step.objects()).map(|(_, object)| object.track);
    let chosen = answers.chain(handled).find_map(|track| fitting.iter().find(|it| it.object.track == track));
    if let Some(chosen) = chosen.or((fitting.len() == 1).then_some(first)) {
        return Ok(Meaning::One(chosen.object.clone()));
    }
    let objects: Vec<Object> = fitting.iter().map(|it| it.object.clone()).collect();
    if fitting.iter().all(|it| known_of(beliefs, it) == known_of(beliefs, first)) {
        return Ok(Meaning::Any(objects));
    }
    Ok(unclear(name, objects))
}

/// All that could tell an object from another, but for its place.
#[derive(PartialEq)]
struct Traits<'a> {
    class: &'a str,
    is_hidden: bool,
    hides: Vec<&'a str>,
    /// The sentences that a demonstration has shown with it.
    shown_in: Vec<&'a str>,
}

fn known_of<'a>(beliefs: &'a Beliefs, Belief { object, place, .. }: &'a Belief) -> Traits<'a> {
    let shown = beliefs.demonstrated.iter().map(|(_, step)| step).filter(|step| step.cites(object));
    Traits {
        class: &object.class,
        is_hidden: *place != Place::Open,
        hides: beliefs.hidden_by(object).map(|hidden| hidden.class.as_str()).collect(),
        shown_in: shown.map(|step| step.sentence.as_str()).collect(),
    }
}
