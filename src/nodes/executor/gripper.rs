//! The gripper's action clients. A goal is never canceled, as that would loosen the grip.

use std::{cell::Cell, rc::Rc, time::Duration};

use anyhow::{Context, Result};
use futures::StreamExt;
use gamma_arm::{
    Robot,
    robot::{self, GripperAction, GripperActionKind},
};
use r2r::{ActionClientUntyped, GoalStatus};
use serde_json::{Value, json};
use tokio::{sync::watch, task::spawn_local, time::timeout};

use crate::ros::{Served, wall_time};

const ACCEPT_TIMEOUT: Duration = Duration::from_secs(2);
/// In metres a second: the default of Franka's driver.
const FRANKA_SPEED: f64 = 0.1;
/// In metres, and wider than the hand. A grasp that ends further than this from its width fails, and stops pressing.
const FRANKA_TOLERANCE: f64 = 0.1;
/// Its fingers need under a second for their whole travel.
const FRANKA_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Gripper {
    pub action: GripperAction,
    served: [Served; 2],
    /// Whether the newest command is to close.
    commands: watch::Sender<bool>,
    failure: Rc<Cell<Option<String>>>,
}

/// Untyped, so that gamma builds without `franka_msgs`, and on a `control_msgs` that has only the older action.
struct Driver {
    closing: ActionClientUntyped,
    opening: ActionClientUntyped,
    gripper: robot::Gripper,
    action: GripperAction,
}

impl Gripper {
    pub fn new(node: &mut r2r::Node, robot: &Robot) -> Result<Self> {
        let driver = Driver::new(node, robot)?;
        let served =
            [&driver.closing, &driver.opening].map(|client| r2r::Node::is_available(client).map(Served::watch));
        let [closing, opening] = served;
        let (commands, mut newest) = watch::channel(false);
        let gripper =
            Self { action: driver.action.clone(), served: [closing?, opening?], commands, failure: Rc::default() };
        let failure = Rc::clone(&gripper.failure);
        spawn_local(async move {
            while newest.changed().await.is_ok() {
                let is_closed = *newest.borrow_and_update();
                if let Err(why) = driver.command(is_closed).await {
                    failure.set(Some(why));
                }
            }
        });
        Ok(gripper)
    }

    pub fn is_served(&self) -> bool {
        self.served.iter().all(Served::is_found)
    }

    /// Why a command has failed since the last call, if one has.
    pub fn poll_failure(&self) -> Option<String> {
        self.failure.take()
    }

    pub fn send(&self, is_closed: bool) {
        self.commands.send_replace(is_closed);
    }
}

impl Driver {
    fn new(node: &mut r2r::Node, robot: &Robot) -> Result<Self> {
        let action = robot.arm_to_drive()?.gripper_action.clone();
        let GripperAction { name, kind, .. } = &action;
        let (closing, opening) = if *kind == GripperActionKind::FrankaHand {
            let mut client = |part, ros_type| {
                node.create_action_client_untyped(&format!("{name}/{part}"), ros_type).with_context(|| {
                    format!(
                        "cannot use `{name}` as a FrankaHand; source franka_ros2's workspace, and build gamma again"
                    )
                })
            };
            (client("grasp", "franka_msgs/action/Grasp")?, client("move", "franka_msgs/action/Move")?)
        } else {
            let client = node.create_action_client_untyped(name, &format!("control_msgs/action/{kind:?}"));
            let client = client.with_context(|| format!("cannot use `{name}` as a {kind:?}; mend the robot file"))?;
            (client.clone(), client)
        };
        Ok(Self { closing, opening, gripper: robot.gripper.clone(), action })
    }

    /// Returns once the driver can take the next command.
    async fn command(&self, is_closed: bool) -> Result<(), String> {
        let name = &self.action.name;
        let unaccepted = || format!("{name} has not accepted its goal; is the gripper's driver running?");
        let client = if is_closed { &self.closing } else { &self.opening };
        let request = client.send_goal_request(self.goal(is_closed)).map_err(|_| unaccepted())?;
        let Ok(Ok((_goal, result, mut feedback))) = timeout(ACCEPT_TIMEOUT, request).await else {
            return Err(unaccepted());
        };
        let result = spawn_local(async move {
            // r2r complains of each message that nobody reads.
            let reading = async { while feedback.next().await.is_some() {} };
            tokio::select! {
                biased;
                result = result => result.ok(),
                () = reading => None,
            }
        });
        // A controller's goal gives way to the next, and may abort only because the fingers have met an object.
        if self.action.kind != GripperActionKind::FrankaHand {
            return Ok(());
        }
        // Franka's driver would run two goals at once.
        match timeout(FRANKA_TIMEOUT, result).await {
            Ok(Ok(Some((GoalStatus::Succeeded, _)))) => Ok(()),
            Ok(Ok(Some((_, result)))) => match result.unwrap_or_default()["error"].as_str().unwrap_or_default() {
                "" if is_closed => Err(format!("{name} has failed to grasp; is it homed?")),
                // Fingers that open against something may well have let go, which their width tells.
                "" => Ok(()),
                error => Err(format!("{name} has failed: {error}")),
            },
            _ => {
                Err(format!("{name} has not finished its goal in {FRANKA_TIMEOUT:?}; is the gripper's driver running?"))
            }
        }
    }

    fn goal(&self, is_closed: bool) -> Value {
        let (position, effort) = (self.gripper.position(is_closed), self.action.effort);
        match self.action.kind {
            GripperActionKind::GripperCommand => json!({ "command": { "position": position, "max_effort": effort } }),
            GripperActionKind::ParallelGripperCommand => json!({ "command": {
                "header": { "stamp": wall_time(), "frame_id": "" },
                "name": self.gripper.joints[..1],
                "position": [position],
                "velocity": [],
                "effort": [effort],
            }}),
            GripperActionKind::FrankaHand if is_closed => json!({
                "width": 0.0,
                "epsilon": { "inner": FRANKA_TOLERANCE, "outer": FRANKA_TOLERANCE },
                "speed": FRANKA_SPEED,
                "force": effort,
            }),
            GripperActionKind::FrankaHand => json!({ "width": self.gripper.open_width(), "speed": FRANKA_SPEED }),
        }
    }
}
