//! Between the poses of messages and those that can be calculated with.

use crate::geometry::{Pose, Position, Quaternion};

pub type Vector = nalgebra::Vector3<f64>;
pub type Rotation = nalgebra::UnitQuaternion<f64>;
pub type Isometry = nalgebra::Isometry3<f64>;

pub fn vector(Position { x, y, z }: Position) -> Vector {
    Vector::new(x, y, z)
}

pub fn position(at: Vector) -> Position {
    Position { x: at.x, y: at.y, z: at.z }
}

pub fn isometry(pose: Pose) -> Isometry {
    let Quaternion { x, y, z, w } = pose.orientation;
    Isometry::from_parts(vector(pose.position).into(), Rotation::new_normalize(nalgebra::Quaternion::new(w, x, y, z)))
}

pub fn pose(isometry: &Isometry) -> Pose {
    let turn = isometry.rotation;
    Pose {
        position: position(isometry.translation.vector),
        orientation: Quaternion { x: turn.i, y: turn.j, z: turn.k, w: turn.w },
    }
}
