//! One frame's detections, sorted by what they mean to the tracker.

use crate::{
    geometry::{Bounds, Point},
    pack::{Pack, Role},
    window::{Detection, View},
};

pub struct Sight<'a> {
    pub objects: Vec<&'a Detection>,
    pub hand: Option<Bounds>,
    /// All that can be in the way: the arm, the hand and the objects.
    obstacles: Vec<Bounds>,
}

impl<'a> Sight<'a> {
    pub fn new(pack: &Pack, view: &'a View) -> Self {
        let objects = view.detections.iter().filter(|found| pack.role(&found.class).is_some_and(Role::is_tracked));
        Self {
            objects: objects.collect(),
            hand: view.hand(pack),
            obstacles: view.detections.iter().map(Detection::bounds).collect(),
        }
    }

    pub fn is_blocked(&self, point: Point, size: f32) -> bool {
        self.obstacles.iter().any(|obstacle| obstacle.grown(0.25 * size).contains(point))
    }
}
