//! The checks on what takes the commands: the arm's trajectory controller, and the gripper's action.

use std::time::Duration;

use anyhow::Result;
use gamma_arm::{
    Robot,
    robot::{Arm, GripperAction, GripperActionKind},
};
use gamma_storage::messages::JointTrajectory;
use gamma_world::stamp::Stamp;
use r2r::{
    Client, QosProfile,
    rcl_interfaces::{msg::ParameterValue, srv::GetParameters},
};
use tokio::time::timeout;

use super::Finding;
use crate::{
    executor::{gripper::Gripper, inputs::follow_controller_state},
    ros::{Delivery, Publisher, Served, Wiring},
};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// An active controller publishes its state at 50 Hz or more.
const SILENT_AFTER: Duration = Duration::from_secs(1);
/// The type of a parameter that the node does not have.
const NOT_SET: u8 = 0;

pub struct Controllers {
    arm: Arm,
    is_robotiq: bool,
    /// It only counts the subscribers.
    trajectories: Publisher<JointTrajectory>,
    /// `None` unless the controller has a topic for its state. Then when that last came, if it has.
    last_state: Option<Option<Duration>>,
    arm_parameters: Option<RemoteParameters>,
    gripper: Gripper,
    gripper_parameters: Option<RemoteParameters>,
    /// A topic that only Franka's gripper node would have beside the gripper's action.
    franka_topic: Option<String>,
}

/// Those of a controller's node.
struct RemoteParameters {
    client: Client<GetParameters::Service>,
    served: Served,
}

impl RemoteParameters {
    fn new(node: &mut r2r::Node, of: &str) -> Result<Self> {
        let client = node.create_client(&format!("{of}/get_parameters"), QosProfile::services_default())?;
        Ok(Self { served: Served::watch(r2r::Node::is_available(&client)?), client })
    }

    /// `None` if there is no such node, or it has no such parameter. One name it lacks would void a longer request.
    async fn get(&self, name: &str) -> Option<ParameterValue> {
        if !self.served.is_found() {
            return None;
        }
        let request = self.client.request(&GetParameters::Request { names: vec![name.into()] }).ok()?;
        let value = timeout(ANSWER_TIMEOUT, request).await.ok()?.ok()?.values.pop()?;
        (value.type_ != NOT_SET).then_some(value)
    }
}

impl Controllers {
    pub fn new<E: Send + 'static>(
        wiring: &mut Wiring<E>,
        robot: &Robot,
        event: fn(Option<Stamp>) -> E,
    ) -> Result<Self> {
        let arm = robot.arm_to_drive()?.clone();
        follow_controller_state(wiring, &arm, event)?;
        let gripper_node = arm.gripper_action.name.rsplit_once('/').map(|(node, _)| node).filter(|it| !it.is_empty());
        Ok(Self {
            is_robotiq: robot.gripper.joints.iter().any(|joint| joint.contains("robotiq")),
            trajectories: wiring.advertise_as(&arm.trajectory_topic, Delivery::Newest)?,
            last_state: None,
            arm_parameters: arm.controller().map(|node| RemoteParameters::new(&mut wiring.node, node)).transpose()?,
            gripper: Gripper::new(&mut wiring.node, robot)?,
            gripper_parameters: gripper_node.map(|node| RemoteParameters::new(&mut wiring.node, node)).transpose()?,
            franka_topic: gripper_node
                .map(|node| wiring.full_name(&format!("{node}/grasp/_action/status")))
                .transpose()?,
            arm,
        })
    }

    pub fn handle_state(&mut self, stamp: Option<Stamp>, now: Duration) {
        let last = self.last_state.get_or_insert_default();
        if stamp.is_some() {
            *last = Some(now);
        }
    }

    /// The node must still spin, as the controllers are asked for their parameters.
    pub async fn findings(&self, now: Duration) -> Vec<Finding> {
        let mut findings = vec![Finding::new(&self.arm.trajectory_topic, self.activity(now))];
        if let Some(parameters) = &self.arm_parameters {
            findings.extend(self.arm_settings(parameters).await);
        }
        let GripperAction { name, kind, .. } = &self.gripper.action;
        let unserved = match kind {
            GripperActionKind::FrankaHand => {
                "nothing serves its `grasp` and `move`; launch Franka's driver with load_gripper:=true".into()
            }
            _ => {
                format!("nothing serves it as a {kind:?}; start the gripper, or mend the robot file's `gripper_action`")
            }
        };
        findings.push(Finding::new(name, self.gripper.is_served().then(|| "it is served".into()).ok_or(unserved)));
        findings.extend(self.gripper_effort().await);
        findings
    }

    /// A finding only if a Franka Hand is driven as any other gripper.
    pub fn franka_hand(&self, graph: &r2r::Node) -> Option<Finding> {
        let GripperAction { name, kind, .. } = &self.gripper.action;
        let publishers = graph.get_publishers_info_by_topic(self.franka_topic.as_ref()?, false).ok()?;
        if *kind == GripperActionKind::FrankaHand || publishers.is_empty() {
            return None;
        }
        let why = "through this action a Franka Hand drops whatever is thicker than 5 mm; \
                   give the robot file's `gripper_action` the `type` FrankaHand, and the gripper's node as its `name`";
        Some(Finding::new(name, Err(why.into())))
    }

    fn activity(&self, now: Duration) -> Result<String, String> {
        if !self.trajectories.has_subscribers() {
            return Err("no controller subscribes; load a joint_trajectory_controller, or mend the robot file's `trajectory_topic`".into());
        }
        match self.last_state {
            None => Ok("something subscribes. It has no `controller_state`, so gamma cannot tell if it is active".into()),
            Some(Some(heard)) if now <= heard + SILENT_AFTER => Ok("its controller is active".into()),
            Some(_) => Err("its controller is not active; activate it with `ros2 control switch_controllers`, and on a UR start External Control".into()),
        }
    }

    async fn arm_settings(&self, parameters: &RemoteParameters) -> Vec<Finding> {
        let mut findings = vec![];
        if let Some(ParameterValue { string_array_value: theirs, .. }) = parameters.get("joints").await {
            let ours = self.arm.names();
            let found = if theirs.len() == ours.len() && ours.iter().all(|joint| theirs.contains(joint)) {
                Ok("they are the robot file's".into())
            } else {
                Err(format!(
                    "it drives {}, and would reject each trajectory; give it the robot file's",
                    theirs.join(", ")
                ))
            };
            findings.push(Finding::new("the controller's joints", found));
        }
        if let Some(ParameterValue { double_value: seconds, .. }) = parameters.get("cmd_timeout").await {
            let unset = "it is not set, so a blocked arm is pushed for ever if the executor dies; set it to 0.5";
            let found = (seconds > 0.0).then(|| format!("{seconds} s")).ok_or(unset.into());
            findings.push(Finding::new("the controller's cmd_timeout", found).tolerated());
        }
        findings
    }

    /// Only the parallel gripper controller has this parameter.
    async fn gripper_effort(&self) -> Option<Finding> {
        let interface = self.gripper_parameters.as_ref()?.get("max_effort_interface").await?.string_value;
        let found = if interface.is_empty() {
            Err(format!(
                "its controller has no `max_effort_interface`, so it ignores the effort of {}; set it as config/controllers do",
                self.gripper.action.effort
            ))
        } else {
            Ok(format!("it goes to {interface}"))
        };
        let finding = Finding::new("the gripper's effort", found);
        // Another gripper may have no such interface.
        Some(if self.is_robotiq { finding } else { finding.tolerated() })
    }
}
