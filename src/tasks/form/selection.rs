//! Which objects a thing's words fit, in one scene.

use std::collections::BTreeMap;

use gamma_bank::{
    beliefs::{Belief, Beliefs, Place},
    step::Step,
};
use gamma_world::{
    geometry::{Point, nearest},
    object::Object,
    side::Side,
};

use super::types::{Amount, Filter, Form, Thing, ThingId, Turn};
use crate::pack::Pack;

/// As a share of the frame's width: two things that are closer than this along an axis have no clear order on it.
const CLEARLY_APART: f32 = 0.02;
/// As shares of the frame's height and width: what first shows this near to a drawer's handle as it opens is in it.
const WITHIN_A_DRAWER: (f32, f32) = (1.0 / 8.0, 1.0 / 6.0);

/// The objects, or what the bank lacks.
pub type Found<'a> = Result<Vec<&'a Belief>, String>;

pub struct Selection<'a> {
    pub pack: &'a Pack,
    pub form: &'a Form,
    /// As they are now. What has happened is read from these, and where things are from `scene`.
    pub beliefs: &'a Beliefs,
    pub scene: &'a [Belief],
    /// How many of the completed steps had been done by then.
    pub plan_step: usize,
    /// The tracks that things have turned out to be.
    pub bindings: &'a BTreeMap<ThingId, Vec<u32>>,
    /// Each step that has opened or closed something: its track, and the step's number.
    pub looks: &'a [(u32, usize)],
}

/// What a thing's words fit at present, for a question.
pub fn candidates_now(pack: &Pack, form: &Form, beliefs: &Beliefs, thing: ThingId) -> Result<Vec<Object>, String> {
    let (scene, plan_step) = (&beliefs.objects, beliefs.completed.len());
    let selection = Selection { pack, form, beliefs, scene, plan_step, bindings: &form.carried.bindings, looks: &[] };
    Ok(selection.meant(thing)?.into_iter().map(|belief| belief.object.clone()).collect())
}

impl<'a> Selection<'a> {
    /// All that fit, best first, whatever it has turned out to be. It is never empty.
    pub fn candidates(&self, id: ThingId) -> Found<'a> {
        let thing = self.form.thing(id);
        let found = self.narrowed(thing, self.of_its_classes(thing), &thing.filters)?;
        if !found.is_empty() {
            return Ok(found);
        }
        Err(match thing.filters.first() {
            Some(Filter::Hiding(hidden)) => {
                format!("the bank shows nothing over the {}", self.form.thing(*hidden).noun)
            }
            Some(_) => format!("the bank does not show {}", thing.words),
            None => format!("the bank shows no {}", thing.noun),
        })
    }

    /// In the order of the pack's classes, and then in that in which they were first seen.
    pub fn of_its_classes(&self, thing: &Thing) -> Vec<&'a Belief> {
        let present = || self.scene.iter().filter(|belief| belief.place != Place::Gone);
        thing.classes.iter().flat_map(|class| present().filter(move |it| it.object.class == *class)).collect()
    }

    /// What it has turned out to be, or else all that fit.
    pub fn meant(&self, id: ThingId) -> Found<'a> {
        match self.bindings.get(&id) {
            Some(tracks) => Ok(self.scene.iter().filter(|it| tracks.contains(&it.object.track)).collect()),
            None => self.candidates(id),
        }
    }

    /// As [`Self::meant`], but one that has gone out of sight will do, where it last was.
    fn landmarks(&self, id: ThingId) -> Found<'a> {
        self.meant(id).or_else(|lacking| {
            let thing = self.form.thing(id);
            let gone: Vec<_> = self.scene.iter().filter(|it| thing.classes.contains(&it.object.class)).collect();
            if gone.is_empty() || !thing.filters.is_empty() { Err(lacking) } else { Ok(gone) }
        })
    }

    pub fn narrowed(&self, thing: &Thing, found: Vec<&'a Belief>, filters: &[Filter]) -> Found<'a> {
        filters.iter().try_fold(found, |found, filter| self.filtered(thing, found, filter))
    }

    fn filtered(&self, thing: &Thing, mut found: Vec<&'a Belief>, filter: &Filter) -> Found<'a> {
        let is_in = |list: &[&Belief], it: &Belief| list.iter().any(|other| other.object.is(&it.object));
        let is_on = |supports: &[&Belief], it: &Belief| {
            supports.iter().any(|support| self.beliefs.past.is_on(&it.object, support.object.track))
        };
        match filter {
            Filter::Among(members) => {
                let listed = members.iter().map(|it| self.meant(*it)).collect::<Result<Vec<_>, _>>()?;
                found = listed.concat().into_iter().filter(|it| is_in(&found, it)).collect();
            }
            Filter::Not(other) => {
                let others = self.meant(*other).unwrap_or_default();
                // "The cup" of "the cup on the other cup" may be either, and is then the first.
                let is_one = !self.form.thing(*other).amount.is_plural();
                found.retain(|it| !is_in(if is_one { &others[..others.len().min(1)] } else { &others }, it));
            }
            Filter::Except(other) => {
                let (others, exception) = (self.meant(*other), self.form.thing(*other));
                if !exception.amount.is_plural() && others.as_ref().map_err(Clone::clone)?.len() > 1 {
                    return Err(format!("the bank shows more than one of {}", exception.words));
                }
                found.retain(|it| !others.as_ref().is_ok_and(|others| is_in(others, it)));
            }
            Filter::Ranked { from, nth } => return Ok(self.ranked(thing, found, *from, *nth as usize)),
            Filter::Pair if found.len() > 2 => {
                return Err(format!("the bank shows {} of {}; say which two", found.len(), thing.words));
            }
            Filter::Pair => {}
            Filter::Middle if found.len() % 2 == 1 => {
                let nth = found.len() / 2 + 1;
                return Ok(self.ranked(thing, found, Side::Left, nth));
            }
            Filter::Middle => found.clear(),
            Filter::Nearest(landmark) => return self.by_distance(found, *landmark, 1.0),
            Filter::Farthest(landmark) => return self.by_distance(found, *landmark, -1.0),
            Filter::Toward(side, landmark) => {
                let landmarks = self.landmarks(*landmark)?;
                let is_there = |it: &Belief, landmark: &Belief| {
                    (point(it) - point(landmark)).dot(side.direction()) >= self.clearly_apart()
                };
                found.retain(|it| landmarks.iter().all(|landmark| is_there(it, landmark)));
            }
            Filter::On(support) | Filter::Off(support) => {
                let supports = self.meant(*support)?;
                found.retain(|it| is_on(&supports, it) == matches!(filter, Filter::On(_)));
            }
            Filter::Hiding(hidden) => {
                let covers: Vec<_> =
                    self.meant(*hidden)?.into_iter().filter_map(|it| self.outermost_over(it)).collect();
                found.retain(|it| is_in(&covers, it));
            }
            Filter::Under(cover) => {
                let covers = self.meant(*cover)?;
                found.retain(|it| self.outermost_over(it).is_some_and(|over| is_in(&covers, over)));
            }
            Filter::Hidden => found.retain(|it| matches!(it.place, Place::Under(_))),
            Filter::Past { verbs, is_target, turn } => return Ok(self.past(found, verbs, *is_target, *turn)),
            Filter::Empty => found.retain(|it| self.is_filled(it) == Some(false)),
            Filter::Filled => found.retain(|it| self.is_filled(it) == Some(true)),
        }
        Ok(found)
    }

    fn clearly_apart(&self) -> f32 {
        CLEARLY_APART * self.pack.spec().frame.width as f32
    }

    /// The `nth` from that side, and each other that is too level with it to tell them apart.
    fn ranked(&self, thing: &Thing, mut found: Vec<&'a Belief>, from: Side, nth: usize) -> Vec<&'a Belief> {
        let depth = |it: &Belief| -point(it).dot(from.direction());
        found.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        if let Amount::Count(count) = thing.amount {
            found.truncate(count as usize);
            return found;
        }
        let Some(&meant) = found.get(nth - 1) else { return vec![] };
        found.retain(|it| !it.object.is(&meant.object) && (depth(it) - depth(meant)).abs() < self.clearly_apart());
        [vec![meant], found].concat()
    }

    /// The nearest for a `sign` of 1, and the farthest for -1, with each other that is about as far.
    fn by_distance(&self, mut found: Vec<&'a Belief>, landmark: ThingId, sign: f32) -> Found<'a> {
        let landmarks = self.landmarks(landmark)?;
        found.retain(|it| !matches!(landmarks[..], [only] if only.object.is(&it.object)));
        let distance = |it: &&Belief| {
            let others = landmarks.iter().filter(|landmark| !landmark.object.is(&it.object));
            sign * others.map(|landmark| landmark.object.point.distance(it.object.point)).fold(f32::MAX, f32::min)
        };
        let best = nearest(found.iter().copied(), distance).map_or(0.0, |it| distance(&it));
        found.retain(|it| distance(it) - best < self.clearly_apart());
        found.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        Ok(found)
    }

    fn outermost_over(&self, belief: &Belief) -> Option<&'a Belief> {
        let over = |belief: &Belief| match belief.place {
            Place::Under(cover) => self.scene.get(cover),
            Place::Open | Place::Gone => None,
        };
        std::iter::successors(over(belief), |cover| over(cover)).take(self.scene.len()).last()
    }

    /// In the order in which it happened to them.
    fn past(&self, found: Vec<&'a Belief>, verbs: &[String], is_target: bool, turn: Option<Turn>) -> Vec<&'a Belief> {
        let spec = self.pack.spec();
        let shown = self.beliefs.demonstrated.iter().map(|(_, step)| step);
        let steps = shown.chain(self.beliefs.completed.iter().take(self.plan_step));
        let is_meant = |step: &&Step| verbs.iter().any(|verb| spec.serves(&step.sentence, verb));
        let objects = steps.filter(is_meant).filter_map(|step| spec.roles(step)[usize::from(is_target)]);
        let mut each_time: Vec<&Belief> =
            objects.filter_map(|object| found.iter().copied().find(|it| it.object.is(object))).collect();
        match turn {
            Some(Turn::Nth(nth)) => each_time.get(nth as usize - 1).copied().into_iter().collect(),
            Some(Turn::Last) => each_time.pop().into_iter().collect(),
            None => {
                let is_first = |(at, it): &(usize, &&Belief)| {
                    !each_time[..*at].iter().any(|earlier| earlier.object.is(&it.object))
                };
                each_time.iter().enumerate().filter(is_first).map(|(_, it)| *it).collect()
            }
        }
    }

    /// `None` if that is not known. That nothing was detected in a drawer does not make it empty.
    fn is_filled(&self, container: &Belief) -> Option<bool> {
        let (spec, track) = (self.pack.spec(), container.object.track);
        let class = spec.classes.get(&container.object.class)?;
        if !class.shuts() {
            let is_in_it = |it: &Belief| match it.place {
                Place::Open => self.beliefs.past.is_on(&it.object, track),
                Place::Under(cover) => self.scene[cover].object.track == track,
                Place::Gone => false,
            };
            return Some(self.scene.iter().any(is_in_it));
        }
        let was_open = |plan_step: u32| self.looks.contains(&(track, plan_step as usize));
        let is_content = |it: &&Belief| {
            let offset = point(it) - point(container);
            spec.classes.get(&it.object.class).is_some_and(|kind| kind.role.is_graspable() && !kind.shuts())
                && offset.row.abs() < WITHIN_A_DRAWER.0 * spec.frame.height as f32
                && offset.col.abs() < WITHIN_A_DRAWER.1 * spec.frame.width as f32
        };
        if self.scene.iter().filter(|it| it.appeared_in.is_some_and(was_open)).any(|it| is_content(&it)) {
            return Some(true);
        }
        let inside = class.inside.as_ref().unwrap_or(&container.object.class);
        self.beliefs.seen_empty.iter().any(|(seen, due)| seen.class == *inside && was_open(*due)).then_some(false)
    }
}

fn point(belief: &Belief) -> Point {
    belief.object.point.into()
}
