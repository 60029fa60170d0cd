//! An arm and the policy that drives it, with no ROS.
//!
//! [`control::Controller`] is the executor as a state machine. Only [`policy::Client`] opens a socket or reads a clock.

pub mod control;
pub mod embodiment;
mod kinematics;
pub mod limits;
pub mod policy;
pub mod primitive;
pub mod robot;
mod state;
mod urdf;

pub use gamma_world::space;
pub use kinematics::Kinematics;
pub use robot::Robot;
pub use state::{JointReader, MalformedJoints, Reading, by_name};
pub use urdf::Urdf;

/// A number for each joint, in the robot file's order.
pub type Joints = k::nalgebra::DVector<f64>;
