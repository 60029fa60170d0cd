//! One frame's detections, sorted by what they mean to the tracker, and with the camera's motion taken out.

use super::camera::CameraWatch;
use crate::{
    classes::{ClassTable, Role},
    geometry::{Bounds, Point},
    stamp::Stamp,
    window::{Detection, View},
};

/// A detector takes parts of the arm for objects, with scores of up to about 0.55.
const SURE_AT_THE_ARM: f32 = 0.6;
/// A second box of one arm lies mostly within the first.
const SAME_ARM_SHARE: f32 = 0.6;

#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub class: &'a str,
    pub is_a_fixture: bool,
    pub score: f32,
    pub bounds: Bounds,
    /// Whether it may be taken for an object that has not been seen before.
    pub is_sure: bool,
}

#[derive(Clone, Copy)]
pub struct HandBox {
    pub bounds: Bounds,
    pub is_a_persons: bool,
}

pub struct Frame<'a> {
    pub stamp: Stamp,
    pub camera: &'a CameraWatch,
    pub objects: Vec<Sighting<'a>>,
    /// Those that score too low to be believed by themselves.
    pub faint: Vec<Sighting<'a>>,
    /// The surest first.
    pub hands: Vec<HandBox>,
    pub arms: Vec<Bounds>,
}

impl<'a> Frame<'a> {
    pub fn new(classes: &ClassTable, view: &'a View, faint: &'a [Detection], camera: &'a CameraWatch) -> Self {
        let to_scene = camera.pose().inverse();
        let bounds = |found: &Detection| to_scene.bounds(found.bounds());
        let with_role = |test: fn(Role) -> bool| {
            view.detections.iter().filter(move |found| classes.role(&found.class).is_some_and(test))
        };
        let arms: Vec<Bounds> = with_role(|role| role == Role::Arm).map(bounds).collect();
        let sighting = |found: &'a Detection| Sighting {
            class: &found.class,
            is_a_fixture: classes.role(&found.class) == Some(Role::Fixture),
            score: found.score,
            bounds: bounds(found),
            is_sure: found.score >= SURE_AT_THE_ARM || !arms.iter().any(|arm| arm.contains(bounds(found).centre)),
        };
        let objects = with_role(Role::is_tracked).map(sighting).collect();
        let tracked = faint.iter().filter(|found| classes.role(&found.class).is_some_and(Role::is_tracked));
        let faint = tracked.map(|found| Sighting { is_sure: false, ..sighting(found) }).collect();
        let hand =
            |found: &Detection| HandBox { bounds: bounds(found), is_a_persons: classes.classes[&found.class].person };
        Self {
            stamp: view.stamp,
            camera,
            objects,
            faint,
            hands: view.hands(classes).into_iter().map(hand).collect(),
            arms,
        }
    }

    fn limbs(&self) -> impl Iterator<Item = &Bounds> {
        self.hands.iter().map(|hand| &hand.bounds).chain(&self.arms)
    }

    /// Whether a hand or an arm is at a box, or in front of it.
    pub fn has_arm_at(&self, bounds: Bounds) -> bool {
        self.limbs().any(|arm| arm.gap(bounds) == 0.0)
    }

    /// Whether two arms are near a box. One cannot move what it hides, but a second can reach behind it.
    pub fn has_two_arms_near(&self, bounds: Bounds) -> bool {
        let near: Vec<&Bounds> = self.arms.iter().filter(|arm| arm.gap(bounds) <= bounds.longer_side()).collect();
        let is_another = |arm: &&Bounds| arm.share_within(*near[0]).max(near[0].share_within(**arm)) < SAME_ARM_SHARE;
        near.iter().any(is_another)
    }

    /// Whether anything that the detector has found may hide an object of this size. A fixture is part of the bench, and
    /// is left to the pixels if there are any: an object's place on a plate may well be in plain view.
    pub fn is_blocked(&self, point: Point, size: f32) -> bool {
        let objects =
            self.objects.iter().filter(|it| !(it.is_a_fixture && self.camera.has_pixels())).map(|it| &it.bounds);
        objects.chain(self.limbs()).any(|obstacle| obstacle.grown(0.25 * size).contains(point))
    }
}
