//! What the bank says of the present: its lines, folded in order.

use gamma_world::{
    geometry::{Pixel, SAME_OBJECT_PX, nearest},
    object::Object,
    stamp::Stamp,
};

use crate::{
    doubt::Doubt,
    event::Event,
    step::{Step, Value},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    pub object: Object,
    pub place: Place,
    /// The plan step that was due as the bank first named it. `None` for the initial scene.
    pub appeared_in: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Open,
    /// Under the cover with this index in [`Beliefs::objects`].
    Under(usize),
    Gone,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Beliefs {
    /// In the order in which the bank first names them.
    pub objects: Vec<Belief>,
    /// In the order in which they happened.
    pub demonstrated: Vec<(Stamp, Step)>,
    pub completed: Vec<Step>,
    /// The plan step of each missed grasp and each drop.
    pub setbacks: Vec<u32>,
    /// The doubts that are still open.
    pub doubts: Vec<Doubt>,
    /// Each track that has been in doubt, and as of when.
    pub questioned: Vec<(u32, Stamp)>,
    /// When the episode, its execution, its last completed step or its last setback happened. Older evidence is spent.
    pub progress_at: Option<Stamp>,
}

impl Beliefs {
    pub fn about(&self, track: u32) -> Option<&Belief> {
        self.objects.iter().find(|belief| belief.object.track == track)
    }

    pub fn cover_of(&self, belief: &Belief) -> Option<&Object> {
        match belief.place {
            Place::Under(cover) => Some(&self.objects[cover].object),
            Place::Open | Place::Gone => None,
        }
    }

    /// The index of the step that is due.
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
        let doubt = open().find(|doubt| is_cited(doubt.subject.track)).or(open().next())?;
        let now = |candidate: &Object| self.about(candidate.track).map_or(candidate, |belief| &belief.object).clone();
        Some(Doubt { subject: doubt.subject.clone(), candidates: doubt.candidates.iter().map(now).collect() })
    }

    /// Its cover, or else itself.
    fn holder_of(&self, object: &Object) -> Option<&Object> {
        self.about(object.track).map(|belief| self.cover_of(belief).unwrap_or(&belief.object))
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

        for belief in &mut self.objects {
            if belief.place == Place::Under(believed) {
                belief.place = Place::Under(chosen);
                belief.object.point = chosen_object.point;
            } else if belief.place == Place::Under(chosen) {
                belief.place = Place::Under(believed);
                belief.object.point = believed_object.point;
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

    pub(crate) fn apply(&mut self, event: &Event, happened: Stamp) {
        match event {
            Event::InitialScene(objects) | Event::ExecutionBegins(objects) => {
                for object in objects {
                    self.put(object, object.point, Place::Open);
                }
                self.progress_at = Some(happened);
            }
            Event::Completed { step, .. } => {
                self.completed.push(step.clone());
                self.progress_at = self.progress_at.max(Some(happened));
            }
            Event::Demonstrated(step) => {
                let later = self.demonstrated.partition_point(|(stamp, _)| *stamp <= happened);
                self.demonstrated.insert(later, (happened, step.clone()));
            }
            Event::Covered { cover, hidden } => {
                let cover = self.put(cover, cover.point, Place::Open);
                self.put(hidden, hidden.point, Place::Under(cover));
            }
            Event::Moved { object, origin, .. } => {
                let moved = self.put(object, *origin, Place::Open);
                for hidden in self.objects.iter_mut().filter(|belief| belief.place == Place::Under(moved)) {
                    hidden.object.point = object.point;
                }
            }
            Event::Appeared(object) => {
                let was_hidden = self.about(object.track).is_some_and(|belief| self.cover_of(belief).is_some());
                self.doubts.retain(|doubt| !was_hidden || doubt.subject.track != object.track);
                self.put(object, object.point, Place::Open);
            }
            Event::Vanished(object) => {
                self.put(object, object.point, Place::Gone);
            }
            Event::Missed { plan_step, .. } | Event::Dropped { plan_step, .. } => {
                self.completed.truncate(*plan_step as usize);
                self.setbacks.push(*plan_step);
                self.progress_at = self.progress_at.max(Some(happened));
            }
            Event::Uncertain(doubt) => {
                self.doubts.retain(|open| open.subject.track != doubt.subject.track);
                self.doubts.push(doubt.clone());
                self.questioned.push((doubt.subject.track, happened));
            }
            Event::Answered { subject, chosen } => {
                self.doubts.retain(|open| open.subject.track != subject.track);
                self.questioned.push((chosen.track, happened));
                self.exchange(subject, chosen);
            }
        }
    }

    /// Records where an object is, and returns its index.
    fn put(&mut self, object: &Object, last_place: Pixel, place: Place) -> usize {
        let Some(index) = self.index_of(object, last_place) else {
            let appeared_in = self.progress_at.is_some().then(|| self.plan_step());
            self.objects.push(Belief { object: object.clone(), place, appeared_in });
            return self.objects.len() - 1;
        };
        self.objects[index].object.point = object.point;
        self.objects[index].place = place;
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
