//! Something thin in front of an object, such as a finger, makes a detector give a box for each side of it.

use crate::{
    geometry::Bounds,
    perception::{frame::Frame, tracklet::Tracklet},
};

/// A piece has at most this share of the object's area.
const PIECE_AREA: f32 = 0.5;
/// In the object's sizes: how long it may be with all its pieces. It grows as a hand lifts it towards the camera.
const WHOLE_LENGTH: f32 = 1.3;
/// In its sizes: how far the box of a standing object strays from where it rests.
const STANDING_SLACK: f32 = 0.15;

/// The object's whole box, if `other` is a second piece of it beside its `own`.
pub fn joined(object: &Tracklet, own: Bounds, other: Bounds, frame: &Frame) -> Option<Bounds> {
    let rest = object.course.rest;
    let whole = own.around(other);
    let has_its_size =
        own.area().min(other.area()) <= PIECE_AREA * rest.area() && whole.longer_side() <= WHOLE_LENGTH * object.size;
    let is_where_it_stands = !object.course.is_astir() && rest.grown(STANDING_SLACK * object.size).encloses(whole);
    let is_behind_an_arm = frame.has_arm_at(own) && frame.has_arm_at(other);
    (has_its_size && (is_where_it_stands || is_behind_an_arm)).then_some(whole)
}
