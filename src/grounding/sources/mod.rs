//! Which of a bag's topics are the camera, the robot and an outside detector.

mod camera;
mod choice;
mod clocks;
pub mod motion;

use anyhow::Result;
pub use camera::Camera;
pub use choice::Choice;
use choice::one_of;
use gamma_arm::Robot;
use gamma_storage::{
    bag::Bag,
    messages::{CameraInfo, JointState, PoseStamped, Text, Transforms},
    topics,
};
use gamma_world::window::{Input, Window};

/// A pose is taken for the hand's if a word of its topic is one of these, and none is one of the next.
const HAND_WORDS: [&str; 12] = [
    "hand",
    "ee",
    "eef",
    "effector",
    "endeffector",
    "tcp",
    "tool",
    "tool0",
    "gripper",
    "flange",
    "cartesian",
    "endpoint",
];
const OTHER_WORDS: [&str; 14] = [
    "camera",
    "cam",
    "target",
    "goal",
    "command",
    "commanded",
    "cmd",
    "desired",
    "reference",
    "setpoint",
    "equilibrium",
    "leader",
    "marker",
    "object",
];
/// franka_ros2's, which names no hand.
const FRANKAS_POSE: &str = "franka_robot_state_broadcaster/current_pose";

pub struct Sources<'a> {
    pub camera: Camera<'a>,
    pub joints: Vec<&'a str>,
    pub pose: Option<&'a str>,
    pub description: Option<&'a str>,
    /// The `CameraInfo` beside the camera's topic.
    pub camera_info: Option<&'a str>,
    pub static_transforms: Option<&'a str>,
    /// In a bag of gamma's own, the robot's state is in its windows.
    pub windows: Option<&'a str>,
    /// What is not to be read from the joints.
    pub left_out: Vec<Input>,
}

impl<'a> Sources<'a> {
    /// A topic of the robot's that is of no use is left out, with a warning. `robots` are those that it may be.
    pub fn find(bag: &'a Bag, choice: &Choice, robots: &[Robot]) -> Result<Self> {
        let camera = Camera::find(bag, choice.image.as_deref())?;
        let mut joints = bag.topics_of::<JointState>();
        // The executor's copy of them.
        joints.retain(|topic| !choice.joints.is_empty() || !topic.ends_with(topics::ARM_MEASURED.name));
        if !choice.joints.is_empty() {
            let named = choice.joints.iter().map(|name| one_of(&joints, Some(name), "joint state", "--joint-topic"));
            joints = named.filter_map(Result::transpose).collect::<Result<_>>()?;
        }
        let pose = hands_pose(bag, choice.pose.as_deref())?;
        let description = bag.topics_of::<Text>().into_iter().find(|topic| topic.ends_with("/robot_description"));
        let is_own = camera.topic == topics::RECORDED_CAMERA.in_bag();
        let windows = if is_own { bag.topics_of::<Window>().into_iter().next() } else { None };
        // It is a sibling of the image's topic, which may have a transport's name below it.
        let is_beside = |topic: &&str| topic.strip_suffix("camera_info").is_some_and(|it| camera.topic.starts_with(it));
        let camera_info = bag.topics_of::<CameraInfo>().into_iter().filter(is_beside).max_by_key(|topic| topic.len());
        let static_transforms = bag.topics_of::<Transforms>().into_iter().find(|topic| topic.ends_with("tf_static"));
        let mut sources =
            Self { camera, joints, pose, description, camera_info, static_transforms, windows, left_out: vec![] };
        sources.leave_out_other_clocks(bag, choice);
        sources.leave_out_what_stands_still(bag, robots);
        Ok(sources)
    }

    fn leave_out_other_clocks(&mut self, bag: &Bag, choice: &Choice) {
        let states: Vec<&str> = self.joints.iter().copied().chain(self.pose).collect();
        let mut named = if choice.joints.is_empty() { vec![] } else { self.joints.clone() };
        if choice.pose.is_some() {
            named.extend(self.pose);
        }
        for (topic, why) in clocks::on_other_clocks(bag, self.camera.topic, &states, &named) {
            warn_of(topic, &why, "stamp the camera and the arm by one clock");
            self.joints.retain(|other| *other != topic);
            self.pose.take_if(|pose| *pose == topic);
        }
    }

    fn leave_out_what_stands_still(&mut self, bag: &Bag, robots: &[Robot]) {
        if let Some(topic) = self.pose
            && let Some(why) = motion::fault_of_pose(bag, topic)
        {
            warn_of(topic, &why, "name the hand's pose, in metres, with --pose-topic");
            self.pose = None;
        }
        self.joints.retain(|topic| {
            let fault = motion::fault_of_messages(bag, topic);
            fault.inspect(|why| warn_of(topic, why, "mend its driver")).is_none()
        });
        let joints = motion::of_joints(bag, &self.joints, robots);
        if let Some(why) = joints.fault_of_gripper() {
            warn_of("the gripper", &why, "record the gripper's own state, and check the robot file");
            self.left_out.push(Input::Gripper);
        }
        if self.pose.is_none() && joints.has_a_still_arm() {
            warn_of("the arm", "its joints never change", "record its measured state");
            self.left_out.push(Input::Hand);
        }
    }

    /// Which topics were taken, for the user to check.
    pub fn in_words(&self) -> String {
        let mut parts = vec![format!("the camera is {}", self.camera.topic)];
        if !self.joints.is_empty() {
            parts.push(format!("the joints are {}", self.joints.join(" and ")));
        }
        parts.extend(self.pose.map(|topic| format!("the hand's pose is {topic}")));
        parts.extend(self.windows.map(|topic| format!("the robot's state is in {topic}")));
        parts.join("; ")
    }

    pub fn topics(&self) -> Vec<&'a str> {
        [Some(self.camera.topic), self.pose, self.description, self.camera_info, self.static_transforms, self.windows]
            .into_iter()
            .flatten()
            .chain(self.joints.clone())
            .collect()
    }
}

/// A camera, a marker and a controller's target have poses too, so the type alone says nothing.
fn hands_pose<'a>(bag: &'a Bag, named: Option<&str>) -> Result<Option<&'a str>> {
    let poses = bag.topics_of::<PoseStamped>();
    let candidates: Vec<&str> = poses.iter().copied().filter(|it| named.is_some() || is_named_for_a_hand(it)).collect();
    let pose = one_of(&candidates, named, "pose", "--pose-topic")?;
    if named.is_none() && pose.is_none() {
        for topic in poses {
            warn_of(topic, "its name does not say that it is the hand's pose", "if it is, name it with --pose-topic");
        }
    }
    Ok(pose)
}

fn is_named_for_a_hand(topic: &str) -> bool {
    let name = topic.to_lowercase();
    let has_one_of = |words: &[&str]| name.split(['/', '_']).any(|word| words.contains(&word));
    name.ends_with(FRANKAS_POSE) || has_one_of(&HAND_WORDS) && !has_one_of(&OTHER_WORDS)
}

fn warn_of(what: &str, why: &str, remedy: &str) {
    log::warn!("{what} is left out, as {why}. Where no other state tells, the evidence comes from pixels; {remedy}");
}
