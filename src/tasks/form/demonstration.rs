//! The steps that repeat or undo what a demonstration has shown.

use gamma_bank::{
    beliefs::{Belief, Beliefs},
    step::{Spot, Step},
};
use gamma_world::{classes::Role, geometry::Pixel, object::Object};

use super::types::Replay;
use crate::{
    pack::Pack,
    spec::Hand,
    verbs::{COVER, PUT_AT, PUT_BACK, PUT_ON, TOUCH},
};

/// In pixels: a person who puts a thing back by eye comes this near to where it was.
const BACK_PX: f32 = 14.0;

pub enum Destination {
    On(Object),
    At(Spot),
}

pub struct Shown {
    pub verb: &'static str,
    /// Where it stood before.
    pub thing: Object,
    pub destination: Option<Destination>,
}

/// `scene` has the things as they are when the first of these steps is due.
pub fn steps(pack: &Pack, beliefs: &Beliefs, scene: &[Belief], replay: Replay) -> Vec<Shown> {
    let mut shown: Vec<Shown> = beliefs.demonstrated.iter().filter_map(|(_, step)| read(pack, step)).collect();
    drop_incidental_touches(pack, &mut shown);
    let is_reset = |carry: &Shown| {
        let now = scene.iter().find(|belief| belief.object.is(&carry.thing));
        now.is_some_and(|now| now.object.point.distance(first_point(&shown, &carry.thing)) <= BACK_PX)
    };
    let is_reset = shown.iter().filter(|it| it.destination.is_some()).all(is_reset);
    if is_reset {
        drop_the_reset(&mut shown);
    }
    match replay {
        Replay::InOrder => shown,
        Replay::Reversed if is_reset => shown.into_iter().rev().collect(),
        Replay::Reversed | Replay::Undone if !is_reset => shown.into_iter().rev().filter_map(undoing).collect(),
        Replay::Reversed | Replay::Undone => vec![],
    }
}

fn read(pack: &Pack, step: &Step) -> Option<Shown> {
    let spec = pack.spec();
    let mut objects = step.objects().map(|(_, object)| object.clone());
    let thing = objects.next()?;
    if spec.serves(&step.sentence, TOUCH) {
        return Some(Shown { verb: TOUCH, thing, destination: None });
    }
    let verbs = &spec.sentences.get(&step.sentence)?.verbs;
    verbs.iter().filter_map(|verb| spec.verbs.get(verb)).find(|verb| verb.after == Some(Hand::Empty))?;
    let (verb, destination) = match objects.next() {
        Some(target) if verbs.iter().any(|verb| verb == COVER) => (COVER, Destination::On(target)),
        Some(target) => (PUT_ON, Destination::On(target)),
        None => (PUT_AT, Destination::At(step.arguments.iter().find_map(|it| step.spot(&it.slot))?.clone())),
    };
    Some(Shown { verb, thing, destination: Some(destination) })
}

/// A hand that carries things also stops at them, at their places, and on its way at others that could be carried.
fn drop_incidental_touches(pack: &Pack, shown: &mut Vec<Shown>) {
    let places: Vec<Option<u32>> = shown
        .iter()
        .filter_map(|it| match it.destination.as_ref()? {
            Destination::On(target) => Some(Some(target.track)),
            Destination::At(_) => Some(None),
        })
        .collect();
    let is_meant = |touched: &Object| {
        pack.classes().role(&touched.class) == Some(Role::Fixture) && !places.contains(&Some(touched.track))
    };
    shown.retain(|it| it.destination.is_some() || places.is_empty() || is_meant(&it.thing));
}

/// A demonstration ends with the things put back for the robot, and that is no part of the task.
fn drop_the_reset(shown: &mut Vec<Shown>) {
    let mut reset: Vec<u32> = vec![];
    while let Some((last, earlier)) = shown.split_last()
        && last.destination.is_some()
        && !reset.contains(&last.thing.track)
        && earlier.iter().any(|it| it.destination.is_some() && it.thing.is(&last.thing))
        && ends_where_it_began(earlier, last)
    {
        reset.push(last.thing.track);
        shown.pop();
    }
}

fn ends_where_it_began(earlier: &[Shown], carry: &Shown) -> bool {
    let began = first_point(earlier, &carry.thing);
    match &carry.destination {
        Some(Destination::At(spot)) => spot.point.distance(began) <= BACK_PX,
        // Its place on a thing is not cited, only that thing's own point.
        Some(Destination::On(target)) => target.point.distance(began) < target.point.distance(carry.thing.point),
        None => false,
    }
}

fn first_point(shown: &[Shown], thing: &Object) -> Pixel {
    shown.iter().find(|it| it.destination.is_some() && it.thing.is(thing)).map_or(thing.point, |it| it.thing.point)
}

fn undoing(shown: Shown) -> Option<Shown> {
    shown.destination.as_ref()?;
    Some(Shown { verb: PUT_BACK, destination: Some(Destination::At(Spot::of(&shown.thing))), thing: shown.thing })
}
