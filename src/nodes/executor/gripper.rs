//! The gripper's action client. A goal is never canceled, as that would loosen the grip.

use std::{cell::Cell, rc::Rc, time::Duration};

use anyhow::{Context, Result};
use gamma_arm::{
    Robot,
    robot::{self, GripperAction, GripperActionKind},
};
use r2r::ActionClientUntyped;
use serde_json::json;
use tokio::{task::spawn_local, time::timeout};

use crate::ros::{Served, wall_time};

const ACCEPT_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Gripper {
    /// Untyped, so that gamma also builds on a `control_msgs` that has only the older action.
    client: ActionClientUntyped,
    gripper: robot::Gripper,
    pub action: GripperAction,
    served: Served,
    was_refused: Rc<Cell<bool>>,
}

impl Gripper {
    pub fn new(node: &mut r2r::Node, robot: &Robot) -> Result<Self> {
        let action = robot.arm_to_drive()?.gripper_action.clone();
        let client = node.create_action_client_untyped(&action.name, &format!("control_msgs/action/{:?}", action.kind));
        let client = client
            .with_context(|| format!("cannot use `{}` as a {:?}; mend the robot file", action.name, action.kind))?;
        let served = Served::watch(r2r::Node::is_available(&client)?);
        Ok(Self { client, gripper: robot.gripper.clone(), action, served, was_refused: Rc::default() })
    }

    pub fn is_served(&self) -> bool {
        self.served.is_found()
    }

    /// Whether a goal has been rejected or left unanswered since the last call.
    pub fn was_refused(&self) -> bool {
        self.was_refused.take()
    }

    /// How it ends is not read: a Franka aborts every goal that closes on an object, and the fingers' width tells more.
    pub fn send(&self, is_closed: bool) -> Result<()> {
        let (position, effort) = (self.gripper.position(is_closed), self.action.effort);
        let command = match self.action.kind {
            GripperActionKind::GripperCommand => json!({ "position": position, "max_effort": effort }),
            GripperActionKind::ParallelGripperCommand => json!({
                "header": { "stamp": wall_time(), "frame_id": "" },
                "name": self.gripper.joints[..1],
                "position": [position],
                "velocity": [],
                "effort": [effort],
            }),
        };
        let (request, was_refused) =
            (self.client.send_goal_request(json!({ "command": command }))?, Rc::clone(&self.was_refused));
        spawn_local(async move {
            let Ok(Ok((_goal, result, mut feedback))) = timeout(ACCEPT_TIMEOUT, request).await else {
                return was_refused.set(true);
            };
            // r2r complains of each message that nobody reads.
            tokio::select! {
                _ = result => {}
                () = async { while futures::StreamExt::next(&mut feedback).await.is_some() {} } => {}
            }
        });
        Ok(())
    }
}
