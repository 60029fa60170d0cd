//! All that the grounding node hears.

use std::time::Duration;

use anyhow::Result;
use gamma_episode::Episode;
use gamma_grounding::picture::Picture;
use gamma_storage::{
    messages::{CameraInfo, Detection2DArray, JointState, PoseStamped, Transforms},
    topics,
};
use gamma_world::window::{Input, Tick, Window};

use super::setup::{DETECTIONS_TOPIC, POSE_TOPIC, RECORDED_TOPIC};
use crate::{
    conductor::deputy::News,
    parameters::{CAMERA_INFO_TOPIC, GRIPPER_TOPIC, IMAGE_TOPIC, JOINT_TOPIC},
    ros::{Delivery, Wiring},
    sensors::{Sensor, Source},
};

pub enum Event {
    Episode(Episode),
    /// An input has a publisher.
    Found(Input),
    WrongType(String),
    Description(String),
    Picture(Picture),
    /// The camera's calibration has a publisher.
    FoundCalibration,
    CameraInfo(Vec<u8>),
    StaticTransforms(Transforms),
    Joints(Vec<u8>),
    Pose(Vec<u8>),
    /// The topic of detections has a publisher.
    FoundDetector,
    Detections(Vec<u8>),
    /// `None` as its publisher is found.
    Recorded(Option<Vec<u8>>),
    /// The tick that the conductor's newest directive rests on.
    Directive(Tick),
    Timer,
    Deputy(News),
}

pub fn listen(wiring: &mut Wiring<Event>, reads_detections: bool) -> Result<()> {
    wiring.subscribe(&topics::EPISODE, Delivery::Ticks, Event::Episode)?;
    wiring.subscribe(&topics::SUBGOAL, Delivery::Volatile, |directive| Event::Directive(directive.tick))?;
    wiring.subscribe(&topics::DESCRIPTION, Delivery::Latched, |urdf| Event::Description(urdf.data))?;
    let parameters = wiring.parameters.clone();
    let source = |topic| Source::of(topic, &parameters);
    Sensor { source: source(&IMAGE_TOPIC), depth: 64, found: |it| announced(it, Event::Found(Input::Camera)) }
        .follow_camera(wiring, Event::Picture)?;
    Sensor { source: source(&CAMERA_INFO_TOPIC), depth: 1, found: |it| announced(it, Event::FoundCalibration) }
        .follow::<CameraInfo>(wiring, Event::CameraInfo)?;
    let is_a_replay = !parameters.text(&RECORDED_TOPIC).is_empty();
    let transforms = if is_a_replay { topics::RECORDED_TF_STATIC } else { topics::TF_STATIC };
    wiring.subscribe(&transforms, Delivery::Ticks, Event::StaticTransforms)?;
    for topic in [&JOINT_TOPIC, &GRIPPER_TOPIC] {
        Sensor { source: source(topic), depth: 1000, found: |it| announced(it, Event::Found(Input::Gripper)) }
            .follow::<JointState>(wiring, Event::Joints)?;
    }
    Sensor { source: source(&POSE_TOPIC), depth: 1000, found: |it| announced(it, Event::Found(Input::Hand)) }
        .follow::<PoseStamped>(wiring, Event::Pose)?;
    if reads_detections {
        Sensor { source: source(&DETECTIONS_TOPIC), depth: 1000, found: |it| announced(it, Event::FoundDetector) }
            .follow::<Detection2DArray>(wiring, Event::Detections)?;
    }
    Sensor { source: source(&RECORDED_TOPIC), depth: 128, found: |it| announced(it, Event::Recorded(None)) }
        .follow::<Window>(wiring, |bytes| Event::Recorded(Some(bytes)))?;
    wiring.every(Duration::from_millis(100), || Some(Event::Timer));
    Ok(())
}

fn announced(found: Result<(), String>, event: Event) -> Event {
    found.map_or_else(Event::WrongType, |()| event)
}
