//! Message definitions as a bag carries them, so that it can be read with no gamma installed.

use anyhow::{Context, Result};

macro_rules! own_messages {
    ($($name:ident)*) => {
        &[$((concat!("gamma_ros/", stringify!($name)), include_str!(concat!("../../msg/", stringify!($name), ".msg")))),*]
    };
}

const OWN: &[(&str, &str)] = own_messages![
    Argument ArmStatus Attempt Bank BankLine CameraState Claim Claims Decision Deferral Detection Directive Doubt Entry
    Episode Event Evidence Gap Gate Grasp HarnessState Haul Mark NewLines Notice Numbers Object Pass Pixel PolicyCall
    Proposal Rival RobotSample Setting Setup Step Subgoal Switch Tags Tick Tilt Timing Track Trip Verdict Verdicts View Window
];

const STANDARD: &[(&str, &str)] = &[
    ("builtin_interfaces/Duration", "int32 sec\nuint32 nanosec\n"),
    ("builtin_interfaces/Time", "int32 sec\nuint32 nanosec\n"),
    ("geometry_msgs/Point", "float64 x\nfloat64 y\nfloat64 z\n"),
    ("geometry_msgs/Pose", "geometry_msgs/Point position\ngeometry_msgs/Quaternion orientation\n"),
    ("geometry_msgs/Quaternion", "float64 x 0\nfloat64 y 0\nfloat64 z 0\nfloat64 w 1\n"),
    ("sensor_msgs/CompressedImage", "std_msgs/Header header\nstring format\nuint8[] data\n"),
    (
        "sensor_msgs/JointState",
        "std_msgs/Header header\nstring[] name\nfloat64[] position\nfloat64[] velocity\nfloat64[] effort\n",
    ),
    ("std_msgs/Header", "builtin_interfaces/Time stamp\nstring frame_id\n"),
    ("std_msgs/String", "string data\n"),
    (
        "trajectory_msgs/JointTrajectory",
        "std_msgs/Header header\nstring[] joint_names\ntrajectory_msgs/JointTrajectoryPoint[] points\n",
    ),
    (
        "trajectory_msgs/JointTrajectoryPoint",
        "float64[] positions\nfloat64[] velocities\nfloat64[] accelerations\nfloat64[] effort\n\
         builtin_interfaces/Duration time_from_start\n",
    ),
];

/// A type's definition followed by those of all that it holds, in the `ros2msg` encoding.
pub fn with_dependencies(ros_type: &str) -> Result<String> {
    let mut names = vec![ros_type.replace("/msg/", "/")];
    let mut parts = vec![];
    while let Some(name) = names.get(parts.len()).cloned() {
        let known = OWN.iter().chain(STANDARD).find(|(known, _)| *known == name);
        let (_, text) = known.with_context(|| format!("{name} has no definition"))?;
        parts.push(if parts.is_empty() {
            (*text).to_owned()
        } else {
            format!("{}\nMSG: {name}\n{text}", "=".repeat(80))
        });
        for held in text.lines().filter_map(held_type) {
            if !names.contains(&held) {
                names.push(held);
            }
        }
    }
    Ok(parts.concat())
}

/// The name and the fields' names of each of gamma's messages in a bag's definition of `ros_type`.
pub fn field_names<'a>(ros_type: &'a str, definition: &'a str) -> Vec<(&'a str, Vec<&'a str>)> {
    let mut messages = vec![(ros_type, vec![])];
    for line in definition.lines() {
        if let Some(held) = line.strip_prefix("MSG: ") {
            messages.push((held.trim(), vec![]));
        } else if let Some((_, fields)) = messages.last_mut() {
            fields.extend(field_name(line));
        }
    }
    let own = messages.into_iter().filter_map(|(name, fields)| Some((name.strip_prefix("gamma_ros/")?, fields)));
    own.map(|(name, fields)| (name.trim_start_matches("msg/"), fields)).collect()
}

/// The fields' names of today's message of this name. `None` if gamma records no such message.
pub fn own_field_names(name: &str) -> Option<Vec<&'static str>> {
    let (_, text) = OWN.iter().find(|(known, _)| known.strip_prefix("gamma_ros/") == Some(name))?;
    Some(text.lines().filter_map(field_name).collect())
}

/// `None` for a comment, a constant, and the line between two messages.
fn field_name(line: &str) -> Option<&str> {
    let code = line.split('#').next()?.trim();
    let (_, rest) = code.split_once(char::is_whitespace)?;
    if rest.contains('=') { None } else { rest.split_whitespace().next() }
}

fn held_type(line: &str) -> Option<String> {
    let name = line.split([' ', '[']).next()?;
    if name.contains('/') {
        Some(name.into())
    } else {
        name.starts_with(char::is_uppercase).then(|| format!("gamma_ros/{name}"))
    }
}
