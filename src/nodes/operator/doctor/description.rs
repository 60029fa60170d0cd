//! The checks on the robot's description, and on the cameras that are placed by it.

use anyhow::Result;
use gamma_arm::{Joints, Urdf, control::Envelope, embodiment::Camera};
use gamma_execution::cameras::CameraModel;
use gamma_world::stamp::Stamp;

use super::Finding;
use crate::executor::setup::Setup;

/// `descriptions` are the different ones that have come.
pub fn fit(descriptions: &[String], setup: &Setup) -> Finding {
    let found = match descriptions {
        [] => Err("nothing publishes it; start robot_state_publisher, or set `urdf`".into()),
        [description] => check(description, setup).map_err(|error| format!("{error:#}")),
        several => Err(format!(
            "{} different ones are published, as when a gripper's bring-up starts a second controller manager; \
             give that a namespace of its own",
            several.len()
        )),
    };
    Finding::new("robot_description", found)
}

fn check(description: &str, Setup { robot, embodiment, settings, .. }: &Setup) -> Result<String> {
    embodiment.check_joints(robot.arm_to_drive()?)?;
    let urdf = Urdf::parse(description)?;
    let lacks_hand = !urdf.links().any(|link| link == robot.hand.link);
    let envelope = match Envelope::new(robot, &urdf, settings.speed_scale, settings.cycle) {
        Err(error) if lacks_hand => {
            anyhow::bail!("{error:#}\nAn arm's stock description has no gripper; see docs/real-arm.md.")
        }
        envelope => envelope?,
    };
    if let Some(home) = robot.arm_to_drive()?.home.as_ref().or(embodiment.home.as_ref()) {
        let home = Joints::from_column_slice(home);
        envelope
            .checked(&home, &home)
            .map_err(|why| anyhow::anyhow!("at the policy's `home`, {why}; mend the robot file"))?;
    }
    Ok("it fits the robot file".into())
}

/// What Baton needs to turn a pixel into a place.
pub fn geometry(cameras: &CameraModel, joints: usize, now: Stamp) -> [Finding; 3] {
    let pose = |camera: Camera| {
        let found = cameras.pose(&camera, &Joints::zeros(joints), now).map_err(|error| format!("{error:#}"));
        let calibration = if cameras.rectified.contains(&camera) { "rectified" } else { "raw" };
        let found = found.map(|_| format!("both are known, and its picture is taken as {calibration}"));
        Finding::new(format_args!("the {camera} camera's calibration and pose, for Baton"), found)
    };
    let depth =
        cameras.check_depth(now).map(|()| "it is aligned and fresh".into()).map_err(|error| format!("{error:#}"));
    [pose(Camera::Front), pose(Camera::Wrist), Finding::new("depth, for Baton", depth)]
}
