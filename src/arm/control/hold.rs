//! Why the arm holds. `Display` gives the sentence that `gamma/arm` shows.

use std::{fmt, time::Duration};

use crate::{embodiment::Camera, state::MalformedJoints};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Hold {
    #[error("there is no goal")]
    NoGoal,
    /// For the one cycle in which the way home ends.
    #[error("the arm is at home")]
    AtHome,
    /// For the one cycle in which a task fails, with the reason.
    #[error("{0}")]
    TaskFailed(String),
    #[error("{0}; `gamma resume` ends this hold")]
    Latched(Latch),
    #[error("no robot description has come; publish `robot_description`, or set `urdf`")]
    NoDescription,
    #[error("nothing with a stamp has come from {0}")]
    NeverHeard(Input),
    #[error("{input} has had no news for over {limit:?}")]
    Stale { input: Input, limit: Duration },
    #[error("{0}; mend its driver")]
    MalformedJoints(MalformedJoints),
    #[error("no controller subscribes to {topic}; start it, or mend the robot file")]
    NoController { topic: String },
    #[error("the controller of {topic} is not active; activate it, and on a UR start External Control")]
    ControllerInactive { topic: String },
    /// The running motion's stamps lie in the robot's past.
    #[error("the joint states came late as the motion began, or the robot's clock has jumped ahead or runs fast")]
    RobotClockAhead,
    /// The running motion's stamps lie in the robot's future.
    #[error("the joint states come late, or the robot's clock has jumped back or runs slow")]
    RobotClockBehind,
    /// The arm is not where its last motion ended, and may not have been measured since.
    #[error("the arm is settling")]
    Settling,
    #[error("the conductor has not renewed the subgoal for over {limit:?}")]
    SubgoalExpired { limit: Duration },
    /// The directive has no subgoal, for the reason that it gives.
    #[error("the conductor holds: {0}")]
    Conductor(String),
    /// The task's first chunk has not come yet.
    #[error("waiting for the policy")]
    AwaitingPolicy,
    #[error("the policy has not answered for over {limit:?}")]
    PolicyOverdue { limit: Duration },
    /// The last chunk came too late to be run.
    #[error("the policy took {took:.1?} to answer, and the limit is {limit:?}")]
    PolicyLate { took: Duration, limit: Duration },
    /// With the client's account of the connection.
    #[error("{0}")]
    PolicyUnavailable(String),
    #[error("{0}")]
    Obstacle(Obstacle),
}

/// The cause of a hold that only the operator can end.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Latch {
    #[error("the operator has stopped the arm")]
    Stopped,
    /// A stop that was latched would have died with the last executor.
    #[error("the executor was started in the middle of an episode")]
    Respawned,
    #[error("{joint} stays {error:.2} from its command: the arm is blocked, or its controller has stopped")]
    Tracking { joint: String, error: f64 },
    #[error("{joint} has stood {error:.2} from its command: something resists the arm")]
    Resisted { joint: String, error: f64 },
    #[error("the states of {joint} were lost, as they are after a reflex or with a pulled cable")]
    StatesLost { joint: String },
    #[error("the arm's controller stopped, as it does after a reflex or a protective stop")]
    ControllerLost,
}

/// A stream of the robot's that must be fresh.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Joint(String),
    GripperJoint(String),
    Camera(Camera),
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Joint(name) => write!(f, "the joint {name}"),
            Self::GripperJoint(name) => write!(f, "the gripper's joint {name}"),
            Self::Camera(Camera::Front) => f.write_str("the camera"),
            Self::Camera(other) => write!(f, "the {other} camera"),
        }
    }
}

/// A cause that the controller cannot see for itself, and is told of.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("nothing serves {action}; start it, or mend the robot file")]
    NoGripperServer { action: String },
    /// The policy's prompt is worded from a window.
    #[error("no window of this episode has come")]
    NoWindow,
    /// The pack's reason for which the window gives no words for the subgoal.
    #[error("{0}")]
    NoWords(String),
    #[error("waiting for the camera's CameraInfo")]
    NoCameraInfo,
    #[error("waiting for the wrist camera's CameraInfo")]
    NoWristCameraInfo,
    #[error("waiting for the {0} camera's pose on /tf or /tf_static")]
    NoCameraPose(Camera),
    #[error("waiting for the first depth image")]
    NoDepth,
}
