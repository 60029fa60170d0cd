//! Where things were earlier in the episode. "The leftmost cup" and "where it was" go by this, and so keep their
//! meaning once the arm has moved things.

use std::{collections::BTreeMap, sync::Arc};

use gamma_world::{
    geometry::{Pixel, Point, Similarity},
    object::Object,
    stamp::Stamp,
};

use crate::{event::Event, step::Step};

/// Two lines that cite one rest of an object differ by less than this, in pixels.
const SAME_REST_PX: f32 = 8.0;
/// With fewer landmarks, a turn or a zoom of the camera cannot be told from their jitter.
const LANDMARKS_FOR_A_TURN: usize = 3;

/// What the bank says of one object.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    pub object: Object,
    pub place: Place,
    /// The plan step that was due as the bank first named it. `None` for the initial scene.
    pub appeared_in: Option<u32>,
    /// When it was last known to be at its point, or went under its cover.
    pub as_of: Stamp,
    /// The index of the cover that it last came out from under.
    pub last_cover: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Open,
    /// Under the cover with this index in the list of beliefs.
    Under(usize),
    /// It has left its place, or was not where the bank had it.
    Gone,
}

/// Every point is in the picture as it is now, however the camera has moved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recollection {
    /// For each step of the plan that has ever been completed: the objects just before it first was.
    scenes: Vec<Arc<[Belief]>>,
    /// Where the bank first had each track.
    first_points: BTreeMap<u32, Pixel>,
    /// An object at one of its rests, and the track that bore it there.
    supports: Vec<(Object, u32)>,
}

impl Recollection {
    /// `None` if that step has yet to be completed, so that the present is its scene.
    pub fn scene_before(&self, plan_step: usize) -> Option<&[Belief]> {
        self.scenes.get(plan_step).map(|scene| &**scene)
    }

    pub fn first_point(&self, track: u32) -> Option<Pixel> {
        self.first_points.get(&track).copied()
    }

    /// Whether a line has the object, at the point that it has here, on or in that track.
    pub fn is_on(&self, object: &Object, support: u32) -> bool {
        let is_that_rest = |rest: &Object| rest.is(object) && rest.point.distance(object.point) <= SAME_REST_PX;
        self.supports.iter().any(|(rest, track)| *track == support && is_that_rest(rest))
    }

    /// `objects` and `plan_step` are as they were before the event.
    pub(crate) fn apply(&mut self, event: &Event, objects: &[Belief], plan_step: usize) {
        match event {
            Event::Completed { step, .. } if self.scenes.len() == plan_step => self.scenes.push(before(step, objects)),
            Event::Resting { object, support } => self.supports.push((object.clone(), support.track)),
            Event::CameraMoved(landmarks) => self.follow_the_camera(landmarks, objects),
            // The steps from here on rest on what has turned out false, or are no longer wanted.
            Event::Retracted { plan_step: undone, .. } => self.forget_from(undone.map_or(plan_step, |it| it as usize)),
            Event::Answered { .. } | Event::Redirected { .. } => self.forget_from(plan_step),
            _ => {}
        }
        for object in event.objects() {
            self.first_points.entry(object.track).or_insert(object.point);
        }
    }

    pub(crate) fn forget_from(&mut self, plan_step: usize) {
        self.scenes.truncate(plan_step);
    }

    fn follow_the_camera(&mut self, landmarks: &[Object], objects: &[Belief]) {
        let pair = |now: &Object| {
            let before = objects.iter().find(|belief| belief.object.is(now))?;
            Some((Point::from(before.object.point), Point::from(now.point)))
        };
        let pairs: Vec<(Point, Point)> = landmarks.iter().filter_map(pair).collect();
        let sum = pairs.iter().fold(Point::default(), |sum, (before, now)| sum + (*now - *before));
        let mut motion = Similarity::shift(sum * (1.0 / pairs.len().max(1) as f32));
        if pairs.len() >= LANDMARKS_FOR_A_TURN {
            motion = Similarity::fit(&pairs).unwrap_or(motion);
        }
        let follow = |point: &mut Pixel| *point = motion.point((*point).into()).into();
        for scene in &mut self.scenes {
            Arc::make_mut(scene).iter_mut().for_each(|belief| follow(&mut belief.object.point));
        }
        self.first_points.values_mut().for_each(follow);
        self.supports.iter_mut().for_each(|(object, _)| follow(&mut object.point));
    }
}

/// The objects as the step found them. Lines about what it did may have come before its own.
fn before(step: &Step, objects: &[Belief]) -> Arc<[Belief]> {
    let mut scene = objects.to_vec();
    for (_, cited) in step.objects() {
        let Some(index) = scene.iter().position(|belief| belief.object.is(cited)) else { continue };
        scene[index].object.point = cited.point;
        if scene[index].place == Place::Gone {
            scene[index].place = Place::Open;
        }
        for revealed in scene.iter_mut().filter(|it| it.place == Place::Open && it.last_cover == Some(index)) {
            revealed.place = Place::Under(index);
        }
    }
    scene.into()
}
