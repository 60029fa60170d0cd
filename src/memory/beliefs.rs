//! What the bank says of the present: its lines, folded in order.

use crate::{
    bank::Bank,
    event::Event,
    geometry::{Pixel, nearest},
    stamp::Stamp,
    step::{Object, Step},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    pub object: Object,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Open,
    /// Under the cover with this index in [`Beliefs::objects`].
    Under(usize),
    Gone,
}

#[derive(Clone, Debug, Default)]
pub struct Beliefs {
    /// In the order in which the bank first names them.
    pub objects: Vec<Belief>,
    /// In the order in which they happened.
    pub demonstrated: Vec<(Stamp, Step)>,
    pub completed: Vec<Step>,
    /// When the episode, its execution or its last completed step happened. Older evidence is spent.
    pub progress_at: Option<Stamp>,
}

impl Beliefs {
    pub fn of(bank: &Bank) -> Self {
        let mut beliefs = Self::default();
        for line in bank.lines() {
            beliefs.apply(&line.entry.event, line.entry.happened);
        }
        beliefs
    }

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

    fn apply(&mut self, event: &Event, happened: Stamp) {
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
            Event::Appeared(object) => drop(self.put(object, object.point, Place::Open)),
            Event::Vanished(object) => drop(self.put(object, object.point, Place::Gone)),
        }
    }

    /// Records where an object is, and returns its index.
    fn put(&mut self, object: &Object, last_place: Pixel, place: Place) -> usize {
        let Some(index) = self.index_of(object, last_place) else {
            self.objects.push(Belief { object: object.clone(), place });
            return self.objects.len() - 1;
        };
        self.objects[index].object.point = object.point;
        self.objects[index].place = place;
        index
    }

    /// Lines with no track reach the bank only with a verdict switched off. They go by their points, as a reader would.
    fn index_of(&self, object: &Object, last_place: Pixel) -> Option<usize> {
        /// GAMMA's hit radius.
        const SAME_PLACE_PX: f32 = 14.0;
        let mut alike = (0..self.objects.len()).filter(|&index| self.objects[index].object.class == object.class);
        if object.track != Object::UNBOUND {
            return alike.find(|&index| self.objects[index].object.track == object.track);
        }
        let distance = |index: &usize| self.objects[*index].object.point.distance(last_place);
        nearest(alike, distance).filter(|index| distance(index) <= SAME_PLACE_PX)
    }
}
