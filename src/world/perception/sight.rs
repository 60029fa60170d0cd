//! One frame's detections, sorted by what they mean to the tracker.

use crate::{
    classes::{ClassTable, Role},
    geometry::{Bounds, Point},
    window::{Detection, View},
};

/// A detector takes parts of the arm for objects, with scores of up to about 0.55.
const SURE_AT_THE_ARM: f32 = 0.6;

pub struct Sight<'a> {
    pub objects: Vec<&'a Detection>,
    pub hand: Option<Bounds>,
    /// All that can be in the way: the arm, the hand and the objects.
    obstacles: Vec<Bounds>,
    arms: Vec<Bounds>,
}

impl<'a> Sight<'a> {
    pub fn new(classes: &ClassTable, view: &'a View) -> Self {
        let objects = view.detections.iter().filter(|found| classes.role(&found.class).is_some_and(Role::is_tracked));
        let arms = view.detections.iter().filter(|found| classes.role(&found.class) == Some(Role::Arm));
        Self {
            arms: arms.map(Detection::bounds).collect(),
            objects: objects.collect(),
            hand: view.hand(classes),
            obstacles: view.detections.iter().map(Detection::bounds).collect(),
        }
    }

    /// Whether it may be taken for an object that has not been seen before.
    pub fn is_sure_of(&self, found: &Detection) -> bool {
        found.score >= SURE_AT_THE_ARM || !self.arms.iter().any(|arm| arm.contains(found.centre()))
    }

    pub fn is_blocked(&self, point: Point, size: f32) -> bool {
        self.obstacles.iter().any(|obstacle| obstacle.grown(0.25 * size).contains(point))
    }
}
