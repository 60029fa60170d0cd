//! Which of a bag's topics are the camera, the robot and an outside detector.

use anyhow::{Result, bail, ensure};
use gamma_storage::{
    bag::Bag,
    messages::{CameraInfo, CompressedImage, Detection2DArray, Image, JointState, PoseStamped, Text, Transforms},
    topics,
};
use gamma_text::suggestion;
use gamma_world::window::Window;

use crate::picture::Picture;

/// Topics that the user has named. An empty name means none, and the rest are found by type.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Choice {
    /// The camera, if the bag has several
    #[arg(long = "image-topic", value_name = "TOPIC")]
    pub image: Option<String>,
    /// The joint states to read; '' for none [default: all]
    #[arg(long = "joint-topic", value_name = "TOPIC")]
    pub joints: Vec<String>,
    /// The hand's pose, if the bag has several poses; '' for none
    #[arg(long = "pose-topic", value_name = "TOPIC")]
    pub pose: Option<String>,
    /// The Detection2DArray topic of `--detector topic`, if the bag has several
    #[arg(long = "detections-topic", value_name = "TOPIC")]
    pub detections: Option<String>,
}

impl Choice {
    /// Apart from [`Sources`], as a bag may hold any number of these while another detector runs.
    pub fn find_detections<'a>(&self, bag: &'a Bag) -> Result<Option<&'a str>> {
        let found = bag.topics_of::<Detection2DArray>();
        one_of(&found, self.detections.as_deref(), "Detection2DArray", "--detections-topic")
    }
}

pub struct Camera<'a> {
    pub topic: &'a str,
    pub wrap: fn(Vec<u8>) -> Picture,
}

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
}

impl<'a> Camera<'a> {
    pub fn find(bag: &'a Bag, named: Option<&str>) -> Result<Self> {
        let mut cameras = [bag.topics_of::<Image>(), bag.topics_of::<CompressedImage>()].concat();
        // A bag of every topic holds gamma's own drawing too.
        cameras.retain(|topic| named.is_some() || !topic.ends_with(topics::VIEW_OVERLAY.name));
        let topic = one_of(&cameras, named, "image", "--image-topic")?;
        match topic.and_then(|topic| Some(Self { topic, wrap: Picture::for_type(&bag.topics()[topic])? })) {
            Some(camera) => Ok(camera),
            None => {
                let listing: String =
                    bag.topics().iter().map(|(topic, ros_type)| format!("\n  {topic} ({ros_type})")).collect();
                let listing = if listing.is_empty() { " nothing" } else { &listing };
                bail!(
                    "the bag has no image topic. Record a sensor_msgs Image or CompressedImage topic. It holds:{listing}"
                )
            }
        }
    }
}

impl<'a> Sources<'a> {
    pub fn find(bag: &'a Bag, choice: &Choice) -> Result<Self> {
        let camera = Camera::find(bag, choice.image.as_deref())?;
        let mut joints = bag.topics_of::<JointState>();
        // The executor's copy of them.
        joints.retain(|topic| !choice.joints.is_empty() || !topic.ends_with(topics::ARM_MEASURED.name));
        if !choice.joints.is_empty() {
            let named = choice.joints.iter().map(|name| one_of(&joints, Some(name), "joint state", "--joint-topic"));
            joints = named.filter_map(Result::transpose).collect::<Result<_>>()?;
        }
        let pose = one_of(&bag.topics_of::<PoseStamped>(), choice.pose.as_deref(), "pose", "--pose-topic")?;
        let description = bag.topics_of::<Text>().into_iter().find(|topic| topic.ends_with("/robot_description"));
        let is_own = camera.topic == topics::RECORDED_CAMERA.in_bag();
        let windows = if is_own { bag.topics_of::<Window>().into_iter().next() } else { None };
        // It is a sibling of the image's topic, which may have a transport's name below it.
        let is_beside = |topic: &&str| topic.strip_suffix("camera_info").is_some_and(|it| camera.topic.starts_with(it));
        let camera_info = bag.topics_of::<CameraInfo>().into_iter().filter(is_beside).max_by_key(|topic| topic.len());
        let static_transforms = bag.topics_of::<Transforms>().into_iter().find(|topic| topic.ends_with("tf_static"));
        Ok(Self { camera, joints, pose, description, camera_info, static_transforms, windows })
    }

    pub fn topics(&self) -> Vec<&'a str> {
        [Some(self.camera.topic), self.pose, self.description, self.camera_info, self.static_transforms, self.windows]
            .into_iter()
            .flatten()
            .chain(self.joints.clone())
            .collect()
    }
}

fn one_of<'a>(found: &[&'a str], named: Option<&str>, kind: &str, flag: &str) -> Result<Option<&'a str>> {
    match named {
        Some("") => Ok(None),
        Some(name) => match found.iter().find(|topic| topic.trim_start_matches('/') == name.trim_start_matches('/')) {
            Some(topic) => Ok(Some(topic)),
            None => bail!("the bag has no {kind} topic `{name}`; {}", suggestion(name, found.iter().copied())),
        },
        None => {
            ensure!(
                found.len() < 2,
                "the bag has {} {kind} topics. Name one with {flag}:\n  {}",
                found.len(),
                found.join("\n  ")
            );
            Ok(found.first().copied())
        }
    }
}
