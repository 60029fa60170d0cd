//! Where commands go: to the arm's controllers or, in a dry run, to topics that no controller reads.

use anyhow::{Context, Result};
use gamma_arm::{
    Robot,
    control::{State, Trajectory},
    embodiment::Measured,
};
use gamma_execution::executor::Drivers;
use gamma_storage::{
    messages::{Header, JointState, JointTrajectory, Text, TrajectoryPoint},
    topics,
};
use gamma_world::stamp::Stamp;

use super::gripper::Gripper;
use crate::ros::{Delivery, Node, Publisher, Wiring};

pub struct Outputs {
    joint_names: Vec<String>,
    trajectories: Publisher<JointTrajectory>,
    gripper: GripperOutput,
    copies: Copies,
}

/// For the record, on topics that no controller reads.
struct Copies {
    commands: Publisher<JointTrajectory>,
    gripper: Publisher<Text>,
    measured: Publisher<JointState>,
}

enum GripperOutput {
    Real(Gripper),
    DryRun(Publisher<Text>),
}

impl Outputs {
    /// A dry run never so much as connects to the arm.
    pub fn new<E: Send + 'static>(wiring: &mut Wiring<E>, robot: &Robot, is_dry_run: bool) -> Result<Self> {
        let arm = robot.arm_to_drive()?;
        let (topic, gripper) = if is_dry_run {
            (
                topics::DRY_RUN_TRAJECTORY.name,
                GripperOutput::DryRun(wiring.advertise(&topics::DRY_RUN_GRIPPER, Delivery::Latched)?),
            )
        } else {
            (&*arm.trajectory_topic, GripperOutput::Real(Gripper::new(&mut wiring.node, robot)?))
        };
        let trajectories =
            wiring.advertise_as(topic, Delivery::Newest).with_context(|| format!("cannot publish on `{topic}`"))?;
        let copies = Copies {
            commands: wiring.advertise(&topics::ARM_COMMAND, Delivery::Volatile)?,
            gripper: wiring.advertise(&topics::ARM_GRIPPER, Delivery::Volatile)?,
            measured: wiring.advertise(&topics::ARM_MEASURED, Delivery::Volatile)?,
        };
        Ok(Self { joint_names: arm.names(), trajectories, gripper, copies })
    }

    /// A gripper's failure is reported once.
    pub fn drivers(&self) -> Drivers {
        let GripperOutput::Real(gripper) = &self.gripper else { return Drivers::default() };
        Drivers {
            lacks_controller: !self.trajectories.has_subscribers(),
            unserved_gripper: (!gripper.is_served()).then(|| gripper.action.name.clone()),
            gripper_failure: gripper.poll_failure(),
        }
    }

    pub async fn send_trajectory<E>(&self, node: &mut Node<E>, Trajectory { start, points }: Trajectory) -> Result<()> {
        let point = |(time, State { positions, velocities })| TrajectoryPoint {
            positions: positions.as_slice().into(),
            velocities: velocities.as_slice().into(),
            time_from_start: Stamp(0) + time,
            ..TrajectoryPoint::default()
        };
        let (header, points) =
            (Header { stamp: start, frame_id: String::new() }, points.into_iter().map(point).collect());
        let trajectory = JointTrajectory { header, joint_names: self.joint_names.clone(), points };
        node.publish(&self.trajectories, &trajectory).await?;
        self.copies.commands.send(&trajectory)
    }

    pub async fn send_gripper<E>(&self, node: &mut Node<E>, is_closed: bool) -> Result<()> {
        let text = Text { data: if is_closed { "close" } else { "open" }.into() };
        match &self.gripper {
            GripperOutput::Real(gripper) => gripper.send(is_closed),
            GripperOutput::DryRun(texts) => node.publish(texts, &text).await?,
        }
        self.copies.gripper.send(&text)
    }

    pub fn record(&self, stamp: Stamp, Measured { joints, width, .. }: &Measured) -> Result<()> {
        self.copies.measured.send(&JointState {
            header: Header { stamp, frame_id: String::new() },
            name: self.joint_names.iter().cloned().chain(["gripper_width".into()]).collect(),
            position: joints.iter().chain([width]).copied().collect(),
            ..JointState::default()
        })
    }
}
