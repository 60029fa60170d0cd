//! What the bank says of the present: its lines, folded in order.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
    sync::Arc,
};

use gamma_world::{
    geometry::{Pixel, SAME_OBJECT_PX, nearest},
    object::Object,
    stamp::Stamp,
};

pub use crate::recollection::{Belief, Place, Recollection};
use crate::{
    doubt::Doubt,
    event::Event,
    line::{Entry, Source},
    step::{Step, Value},
};

/// An instruction or a correction, with what the bank said as it came. What its words mean rests on that.
#[derive(Clone, Debug, PartialEq)]
pub struct Told {
    pub words: String,
    /// Whether the plan begins anew from it. If not, it follows what was asked before.
    pub is_a_restart: bool,
    /// With no `told` of its own.
    pub before: Arc<Beliefs>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Beliefs {
    /// In the order in which the bank first names them.
    pub objects: Vec<Belief>,
    /// In the order in which they happened.
    pub demonstrated: Vec<(Stamp, Step)>,
    /// The steps that stand: those that have been completed, and not undone since.
    pub completed: Vec<Step>,
    /// The steps that were completed, and then taken back by a setback. What they did to the world may have lasted.
    pub taken_back: Vec<Step>,
    /// For each track, when a step that names it was last completed.
    pub last_handled: BTreeMap<u32, Stamp>,
    /// The tracks whose last placing has been undone. Their earlier ones had been ended by that one.
    pub displaced: BTreeSet<u32>,
    /// The plan step of each setback.
    pub setbacks: Vec<u32>,
    /// The doubts that are still open.
    pub doubts: Vec<Doubt>,
    /// Each track that has been in doubt, and as of when.
    pub questioned: Vec<(u32, Stamp)>,
    /// Each name that fitted several objects, and the track that the operator has said it means.
    pub meant: Vec<(String, u32)>,
    /// Each fixture that was seen empty, and the plan step that was due then.
    pub seen_empty: Vec<(Object, u32)>,
    /// The objects as the first step was completed.
    pub at_first_step: Vec<Belief>,
    /// The scene as each step was begun, and what rested on what.
    pub past: Recollection,
    /// The completed steps that rest on the operator's word, and whose objects have not been seen to move since.
    pub vouched: Vec<Step>,
    /// What the operator has asked for since the first instruction, oldest first.
    pub told: Vec<Told>,
    /// How many of the completed steps are from before the plan last began anew.
    pub restart: usize,
    /// What the hand held then, unless it has been dropped since.
    pub held_at_restart: Option<Object>,
    /// When the episode, its execution, its last completed step or its last setback happened. Older evidence is spent.
    pub progress_at: Option<Stamp>,
}

impl Beliefs {
    pub fn about(&self, track: u32) -> Option<&Belief> {
        self.objects.iter().find(|belief| belief.object.track == track)
    }

    /// The cover that is right over it.
    pub fn cover_of(&self, belief: &Belief) -> Option<&Object> {
        self.covers_of(belief).next().map(|cover| &cover.object)
    }

    /// The covers that it is under, the innermost first.
    pub fn covers_of<'a>(&'a self, belief: &Belief) -> impl Iterator<Item = &'a Belief> + use<'a> {
        let over = |belief: &Belief| match belief.place {
            Place::Under(cover) => Some(&self.objects[cover]),
            Place::Open | Place::Gone => None,
        };
        // With a verdict switched off, two covers may each be said to be under the other.
        iter::successors(over(belief), move |cover| over(cover)).take(self.objects.len())
    }

    /// What is under a cover, at any depth.
    pub fn hidden_by<'a>(&'a self, cover: &'a Object) -> impl Iterator<Item = &'a Object> {
        let is_under_it = |belief: &&Belief| self.covers_of(belief).any(|it| it.object.is(cover));
        self.objects.iter().filter(is_under_it).map(|belief| &belief.object)
    }

    /// How many steps stand, which is the number of the one that is due.
    pub fn plan_step(&self) -> u32 {
        self.completed.len() as u32
    }

    pub fn questioned_at(&self, track: u32) -> Option<Stamp> {
        self.questioned.iter().rfind(|(questioned, _)| *questioned == track).map(|(_, stamp)| *stamp)
    }

    /// The open doubt that the step's objects rest on, with its candidates where they now are.
    pub fn doubt_about(&self, step: &Step) -> Option<Doubt> {
        let is_cited = |track: u32| step.objects().any(|(_, object)| object.track == track);
        let open =
            || self.doubts.iter().filter(|doubt| self.holder_of(&doubt.subject).is_some_and(|it| is_cited(it.track)));
        self.as_it_now_is(open().find(|doubt| is_cited(doubt.subject.track)).or(open().next())?)
    }

    /// The same for one object.
    pub fn doubt_of(&self, object: &Object) -> Option<Doubt> {
        self.as_it_now_is(self.doubts.iter().find(|doubt| doubt.subject.is(object))?)
    }

    /// An open doubt whose best guess has gone, so that no step can cite it until the doubt is answered.
    pub fn doubt_without_a_guess(&self) -> Option<Doubt> {
        let is_gone = |holder: &Object| self.about(holder.track).is_some_and(|belief| belief.place == Place::Gone);
        self.as_it_now_is(self.doubts.iter().find(|doubt| self.holder_of(&doubt.subject).is_some_and(is_gone))?)
    }

    fn as_it_now_is(&self, doubt: &Doubt) -> Option<Doubt> {
        let mut candidates: Vec<Object> = vec![];
        for now in doubt.candidates.iter().map(|candidate| self.holder_of(candidate).unwrap_or(candidate)) {
            if !candidates.iter().any(|known| known.is(now)) {
                candidates.push(now.clone());
            }
        }
        // Once they are all under one cover, it no longer matters which is which.
        let is_moot = candidates.len() == 1 && doubt.candidates.len() > 1;
        (!is_moot).then(|| Doubt { subject: doubt.subject.clone(), candidates })
    }

    /// Its outermost cover, or else itself.
    fn holder_of(&self, object: &Object) -> Option<&Object> {
        self.about(object.track).map(|belief| &self.covers_of(belief).last().unwrap_or(belief).object)
    }

    /// Applies the operator's answer: the subject's believed holder and the chosen one change roles.
    fn exchange(&mut self, subject: &Object, chosen: &Object) {
        let Some(holder) = self.holder_of(subject) else { return };
        let (Some(believed), Some(chosen)) = (self.index_of(holder, chosen.point), self.index_of(chosen, chosen.point))
        else {
            return;
        };
        let believed_object = self.objects[believed].object.clone();
        let chosen_object = self.objects[chosen].object.clone();

        let is_settled = |it: &Belief| self.was_covered_since_the_mix_up(it, subject) || self.was_answered(it, subject);
        let is_settled: Vec<bool> = self.objects.iter().map(is_settled).collect();
        for (belief, _) in self.objects.iter_mut().zip(is_settled).filter(|(_, is_settled)| !is_settled) {
            if belief.place == Place::Under(believed) {
                belief.place = Place::Under(chosen);
            } else if belief.place == Place::Under(chosen) {
                belief.place = Place::Under(believed);
            }
        }
        for argument in self.demonstrated.iter_mut().flat_map(|(_, step)| &mut step.arguments) {
            let Value::Object(shown) = &mut argument.value else { continue };
            if shown.track == believed_object.track {
                shown.clone_from(&chosen_object);
            } else if shown.track == chosen_object.track {
                shown.clone_from(&believed_object);
            }
        }
    }

    /// What went under its cover later than the subject, and was never in doubt, is there whichever cover that is.
    fn was_covered_since_the_mix_up(&self, belief: &Belief, subject: &Object) -> bool {
        let Some(subject) = self.about(subject.track) else { return false };
        let holds_the_subject = self.covers_of(subject).any(|cover| cover.object.is(&belief.object));
        belief.as_of > subject.as_of && self.questioned_at(belief.object.track).is_none() && !holds_the_subject
    }

    /// An answer about one hidden thing leaves an earlier answer about another as it was.
    fn was_answered(&self, belief: &Belief, subject: &Object) -> bool {
        let is_in_doubt = self.doubts.iter().any(|doubt| doubt.subject.is(&belief.object));
        !belief.object.is(subject) && !is_in_doubt && self.questioned_at(belief.object.track).is_some()
    }

    pub(crate) fn apply(&mut self, &Entry { ref event, happened, source, .. }: &Entry) {
        self.past.apply(event, &self.objects, self.completed.len());
        self.apply_to_objects(event, happened);
        self.apply_the_operators_word(event, source);
        self.apply_to_plan(event, happened);
        for at in 0..self.objects.len() {
            if let Some(outermost) = self.covers_of(&self.objects[at]).last() {
                self.objects[at].object.point = outermost.object.point;
            }
        }
    }

    fn apply_to_objects(&mut self, event: &Event, happened: Stamp) {
        match event {
            Event::InitialScene(objects) | Event::ExecutionBegins(objects) | Event::CameraMoved(objects) => {
                for object in objects {
                    self.put(object, object.point, Place::Open, happened);
                }
            }
            Event::Covered { cover, hidden } => {
                let cover = self.put(cover, cover.point, Place::Open, happened);
                self.put(hidden, hidden.point, Place::Under(cover), happened);
            }
            Event::Moved { object, origin, .. } => {
                self.put(object, *origin, Place::Open, happened);
            }
            Event::Appeared(object) => {
                let was_hidden = self.about(object.track).is_some_and(|belief| self.cover_of(belief).is_some());
                self.doubts.retain(|doubt| !was_hidden || doubt.subject.track != object.track);
                self.put(object, object.point, Place::Open, happened);
            }
            Event::Vanished(object) => {
                self.put(object, object.point, Place::Gone, happened);
            }
            Event::Retracted { hidden, .. } => {
                self.doubts.retain(|open| open.subject.track != hidden.track);
                let index = self.put(hidden, hidden.point, Place::Gone, happened);
                self.objects[index].last_cover = None;
            }
            Event::Empty(object) => self.seen_empty.push((object.clone(), self.plan_step())),
            Event::Uncertain(doubt) => self.question(doubt, happened),
            Event::Answered { subject, chosen } if subject.track == Object::UNBOUND => {
                self.meant.push((subject.class.clone(), chosen.track));
            }
            Event::Answered { subject, chosen } => {
                self.doubts.retain(|open| open.subject.track != subject.track);
                self.questioned.extend([subject, chosen].map(|it| (it.track, happened)));
                // The operator has seen it at that point, whatever the bank has had of it.
                let known = self.about(chosen.track).filter(|belief| belief.place != Place::Gone);
                let (place, as_of) = known.map_or((Place::Open, happened), |belief| (belief.place, belief.as_of));
                self.put(chosen, chosen.point, place, as_of);
                self.exchange(subject, chosen);
            }
            Event::Completed { .. }
            | Event::Demonstrated(_)
            | Event::Missed { .. }
            | Event::Dropped { .. }
            | Event::TookAnother { .. }
            | Event::Displaced { .. }
            | Event::Resting { .. }
            | Event::Told(_)
            | Event::Redirected { .. }
            | Event::Replied(_) => {}
        }
    }

    fn apply_the_operators_word(&mut self, event: &Event, source: Source) {
        match event {
            Event::Completed { step, .. } if source == Source::Operator => self.vouched.push(step.clone()),
            Event::Completed { step, .. } => self.vouched.retain(|vouched| vouched != step),
            Event::Moved { object, .. } => self.vouched.retain(|step| !step.cites(object)),
            Event::Told(words) => self.tell(words, false),
            Event::Redirected { words, held } => {
                self.tell(words, true);
                self.restart = self.completed.len();
                self.held_at_restart.clone_from(held);
                self.taken_back.clear();
                self.setbacks.clear();
            }
            _ => {}
        }
    }

    fn tell(&mut self, words: &str, is_a_restart: bool) {
        let before = Arc::new(Self { told: vec![], ..self.clone() });
        self.told.push(Told { words: words.into(), is_a_restart, before });
    }

    /// What has no place any more gets the best guess, which is a candidate that is not known to hide anything.
    fn question(&mut self, doubt: &Doubt, happened: Stamp) {
        self.doubts.retain(|open| open.subject.track != doubt.subject.track);
        self.doubts.push(doubt.clone());
        self.questioned.push((doubt.subject.track, happened));
        let free = doubt.candidates.iter().find(|it| self.hidden_by(it).next().is_none());
        if self.about(doubt.subject.track).is_some_and(|belief| belief.place == Place::Gone)
            && let Some(guess) = free.or(doubt.candidates.first()).filter(|it| it.class != doubt.subject.class)
            && let Some(cover) = self.index_of(guess, guess.point)
        {
            self.put(&doubt.subject, doubt.subject.point, Place::Under(cover), happened);
        }
    }

    fn apply_to_plan(&mut self, event: &Event, happened: Stamp) {
        match event {
            Event::InitialScene(_) | Event::ExecutionBegins(_) => self.progress_at = Some(happened),
            Event::Demonstrated(step) => {
                let later = self.demonstrated.partition_point(|(stamp, _)| *stamp <= happened);
                self.demonstrated.insert(later, (happened, step.clone()));
            }
            Event::Completed { step, .. } => {
                if self.completed.is_empty() {
                    self.at_first_step.clone_from(&self.objects);
                }
                self.last_handled.extend(step.objects().map(|(_, object)| (object.track, happened)));
                self.displaced.retain(|track| step.objects().all(|(_, object)| object.track != *track));
                self.completed.push(step.clone());
            }
            Event::Missed { plan_step, .. }
            | Event::Dropped { plan_step, .. }
            | Event::TookAnother { plan_step, .. }
            | Event::Retracted { plan_step: Some(plan_step), .. } => self.take_back(*plan_step, |_| true),
            Event::Displaced { object, plan_step } => {
                self.take_back(*plan_step, |step| step.cites(object));
                self.displaced.insert(object.track);
            }
            _ => {}
        }
        if event.is_progress() {
            self.progress_at = self.progress_at.max(Some(happened));
        }
        if event.is_setback() {
            self.setbacks.push(self.plan_step());
        }
    }

    fn take_back(&mut self, from: u32, is_undone: impl Fn(&Step) -> bool) {
        let from = self.completed.len().min(from as usize);
        self.taken_back.extend(self.completed.extract_if(from.., |step| is_undone(step)));
        if from < self.restart {
            self.restart = from;
            self.held_at_restart = None;
            self.past.forget_from(from);
        }
    }

    /// Records where an object is, and returns its index.
    fn put(&mut self, object: &Object, last_place: Pixel, place: Place, as_of: Stamp) -> usize {
        let Some(index) = self.index_of(object, last_place) else {
            let appeared_in = self.progress_at.is_some().then(|| self.plan_step());
            self.objects.push(Belief { object: object.clone(), place, appeared_in, as_of, last_cover: None });
            return self.objects.len() - 1;
        };
        let belief = &mut self.objects[index];
        if let Place::Under(cover) = belief.place {
            belief.last_cover = Some(cover);
        }
        belief.object.point = object.point;
        belief.place = place;
        belief.as_of = as_of;
        index
    }

    /// Lines with no track reach the bank only with a verdict switched off. They go by their points, as a reader would.
    fn index_of(&self, object: &Object, last_place: Pixel) -> Option<usize> {
        let mut alike = (0..self.objects.len()).filter(|&index| self.objects[index].object.class == object.class);
        if object.track != Object::UNBOUND {
            return alike.find(|&index| self.objects[index].object.track == object.track);
        }
        let distance = |index: &usize| self.objects[*index].object.point.distance(last_place);
        nearest(alike, distance).filter(|index| distance(index) <= SAME_OBJECT_PX)
    }
}
