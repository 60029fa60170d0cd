//! What gamma knows of an arm: its robot file, and how its joints give the gripper's width and the hand's pose.

mod kinematics;
mod robot;
mod state;

pub use kinematics::Kinematics;
pub use robot::Robot;
pub use state::{JointReader, Reading};
