//! What two boxes say of whether one thing stands on the other, or in it.

use gamma_world::geometry::{Bounds, Point};

/// In the object's heights: how far its foot may hang over the target's near edge, and be drawn above its far one.
const OVERHANG: f32 = 0.35;
const CLEARANCE: f32 = 0.1;
/// In its heights: how far above its lower edge the middle of its foot is, for a cube that is seen from 45° above.
const FOOT_MIDDLE: f32 = 0.25;
/// In the object's shorter side: a target that is this wide has room for it, well clear of its edge.
const ROOM: f32 = 1.5;
/// A detector's boxes are a few pixels off. So a foot whose middle is within this share of a flat target's radius from
/// its edge may be on either side of that.
const EDGE: f32 = 0.15;
/// In the object's breadths: how much of a container's wall shows around the foot of what is in it.
const WALL: f32 = 0.3;
/// In its breadths: the depth of its foot in the picture, which must fit before the far wall of a wide container.
const FOOT_DEPTH: f32 = 0.6;
const WIDE: f32 = 2.5;
/// The hand over an object hides up to a third of its height.
const SHOWN_HEIGHT: f32 = 2.0 / 3.0;

/// An object stands on its lower edge, so its box may reach far above what bears it, but not below or beside it.
pub fn bears(target: Bounds, object: Bounds) -> bool {
    let is_above = (object.centre.col - target.centre.col).abs() <= target.width / 2.0;
    let rows = target.top() - CLEARANCE * object.height..=target.bottom() + OVERHANG * object.height;
    is_above && rows.contains(&object.bottom())
}

/// Whether the middle of the object's foot is within the ellipse in the target's box. That is on a round target too,
/// where [`bears`] also passes what stands in a corner of the box, or just before the near edge.
pub fn surely_bears(target: Bounds, object: Bounds) -> bool {
    let highest = object.bottom() - FOOT_MIDDLE * object.height;
    let lowest = object.bottom() + CLEARANCE * object.height;
    let nearest_row = target.centre.row.max(highest).min(lowest);
    radii_from(target, Point { row: nearest_row, ..object.centre }) <= 1.0
}

/// Whether the object is so near a flat target's edge that the picture does not show on which side it stands.
pub fn is_at_the_edge(target: Bounds, object: Bounds) -> bool {
    // The camera foreshortens the object's foot as it does the target.
    let foot_depth = object.shorter_side() * target.height / target.width;
    let foot = Point { row: object.bottom() - foot_depth / 2.0, ..object.centre };
    let radii = radii_from(target, foot);
    let is_well_beside = radii > 1.0 + EDGE && !surely_bears(target, object);
    has_room(target, object) && radii > 1.0 - EDGE && !is_well_beside
}

/// The same for a container. What stands right behind one looks as if it stuck out of it, and what leans on its rim as
/// if it stood at the wall. `size` is the object's usual longer side, as its box may take in the fingers.
pub fn is_at_the_rim(target: Bounds, object: Bounds, size: f32) -> bool {
    let breadth = object.width.min(size).min(object.height / SHOWN_HEIGHT);
    let wall = WALL * breadth;
    let foot = if target.width >= WIDE * breadth { FOOT_DEPTH * breadth } else { 0.0 };
    let clear_rows = (target.top() + wall + foot).min(target.centre.row)..=target.bottom() - wall;
    let is_between_the_sides = (object.centre.col - target.centre.col).abs() <= target.width / 2.0 - wall;
    let is_clear = is_between_the_sides && clear_rows.contains(&object.bottom());
    has_room(target, object) && bears(target, object) && !is_clear
}

/// On a target that is tall, or hardly wider than itself, an object is at an edge wherever it stands.
fn has_room(target: Bounds, object: Bounds) -> bool {
    target.width >= target.height.max(ROOM * object.shorter_side())
}

/// How far a point is from the target's centre, where the ellipse in its box is at 1.
fn radii_from(target: Bounds, point: Point) -> f32 {
    let offset = point - target.centre;
    (offset.row / (target.height / 2.0)).hypot(offset.col / (target.width / 2.0))
}
