//! All that the executor hears.
//!
//! A controller counts as active while its `controller_state` comes. Asking the controller manager would be too slow to
//! stop a motion, and its service's type differs between ROS's releases.

use anyhow::Result;
use gamma_arm::{embodiment::Camera, robot::Arm};
use gamma_bank::Bank;
use gamma_episode::{Directive, Episode};
use gamma_execution::cameras::CameraModel;
use gamma_grounding::picture::Picture;
use gamma_storage::{
    cdr::Message,
    messages::{CameraInfo, Header, Image, JointState, Transforms},
    topics,
};
use gamma_world::{stamp::Stamp, window::Window};
use r2r::{ServiceRequest, std_srvs::srv::Trigger};

use super::{
    HOME, RESUME, STOP,
    cameras::{DEPTH_TOPIC, WRIST_CAMERA_INFO_TOPIC},
    primitives::ExecutePrimitive,
    setup::Setup,
};
use crate::{
    parameters::{CAMERA_INFO_TOPIC, GRIPPER_TOPIC, JOINT_TOPIC},
    ros::{ActionRequest, Delivery, Parameters, Wiring},
    sensors::{Sensor, Source},
    subgoal_server::ExecuteSubgoal,
};

/// Enough for a burst of delayed states to leave no gap in their stamps, which would pass for a reflex.
const STATES_KEPT: usize = 64;

pub type Request = ServiceRequest<Trigger::Service>;

pub enum Event {
    Picture(Camera, Picture),
    Joints(Vec<u8>),
    ControllerState(Option<Stamp>),
    Geometry(Geometry),
    Found(Result<(), String>),
    Description(String),
    Episode(Episode),
    Directive(Directive),
    Window(Box<Window>),
    Bank(Bank),
    Subgoal(ActionRequest<ExecuteSubgoal::Action>),
    Primitive(ActionRequest<ExecutePrimitive::Action>),
    Stop(Request),
    Resume(Request),
    Home(Request),
}

/// What a pixel is turned into a place by.
pub enum Geometry {
    Found(Result<(), String>),
    Depth(Vec<u8>),
    CameraInfo(Camera, Vec<u8>),
    Transforms { message: Transforms, is_static: bool },
}

impl From<Geometry> for Event {
    fn from(geometry: Geometry) -> Self {
        Self::Geometry(geometry)
    }
}

impl Geometry {
    pub fn listen<E: From<Self> + Send + 'static>(wiring: &mut Wiring<E>, parameters: &Parameters) -> Result<()> {
        let found = |found| Self::Found(found).into();
        let sensor = |topic| Sensor { source: Source::of(topic, parameters), depth: 1, found };
        sensor(&DEPTH_TOPIC).follow::<Image>(wiring, |bytes| Self::Depth(bytes).into())?;
        sensor(&CAMERA_INFO_TOPIC)
            .follow::<CameraInfo>(wiring, |bytes| Self::CameraInfo(Camera::Front, bytes).into())?;
        sensor(&WRIST_CAMERA_INFO_TOPIC)
            .follow::<CameraInfo>(wiring, |bytes| Self::CameraInfo(Camera::Wrist, bytes).into())?;
        // These have the QoS of tf2's own listener.
        for (topic, delivery, is_static) in
            [(topics::TF, Delivery::Volatile, false), (topics::TF_STATIC, Delivery::Ticks, true)]
        {
            wiring.subscribe(&topic, delivery, move |message| Self::Transforms { message, is_static }.into())?;
        }
        Ok(())
    }

    pub fn apply_to(self, cameras: &mut CameraModel) {
        match self {
            Self::Found(found) => found.unwrap_or_else(|why| log::error!("{why}")),
            Self::Depth(bytes) => cameras.depth = Message::from_cdr(&bytes).ok(),
            Self::CameraInfo(camera, bytes) => cameras.handle_info(&camera, Message::from_cdr(&bytes).ok()),
            Self::Transforms { message, is_static } => cameras.frames.handle(message, is_static),
        }
    }
}

/// Gives `None` as the topic's publisher is found, and then each stamp. The rest differs between ROS's releases.
pub fn follow_controller_state<E: Send + 'static>(
    wiring: &mut Wiring<E>,
    arm: &Arm,
    event: fn(Option<Stamp>) -> E,
) -> Result<()> {
    let Some(controller) = arm.controller() else { return Ok(()) };
    let stamped = move |bytes: Vec<u8>| event(Header::from_cdr(&bytes).ok().map(|header| header.stamp));
    wiring
        .follow(&format!("{controller}/controller_state"), STATES_KEPT, move |_| (event(None), Some(Box::new(stamped))))
}

pub fn listen(wiring: &mut Wiring<Event>, setup: &Setup) -> Result<()> {
    for (camera, source) in setup.cameras.clone() {
        let sensor = Sensor { source, depth: 1, found: Event::Found };
        sensor.follow_camera(wiring, move |picture| Event::Picture(camera.clone(), picture))?;
    }
    for topic in [&JOINT_TOPIC, &GRIPPER_TOPIC] {
        let sensor = Sensor { source: Source::of(topic, &wiring.parameters), depth: STATES_KEPT, found: Event::Found };
        sensor.follow::<JointState>(wiring, Event::Joints)?;
    }
    if !setup.settings.is_dry_run {
        follow_controller_state(wiring, setup.robot.arm_to_drive()?, Event::ControllerState)?;
    }
    Geometry::listen(wiring, &wiring.parameters.clone())?;
    wiring.subscribe(&topics::DESCRIPTION, Delivery::Latched, |urdf| Event::Description(urdf.data))?;
    // Every message, as only an episode's first tells this node that it is no respawn.
    wiring.subscribe(&topics::EPISODE, Delivery::Ticks, Event::Episode)?;
    // Not latched: one from before this node started would pass for fresh.
    wiring.subscribe(&topics::SUBGOAL, Delivery::Volatile, Event::Directive)?;
    wiring.subscribe(&topics::WINDOW, Delivery::Volatile, |window| Event::Window(Box::new(window)))?;
    wiring.subscribe(&topics::BANK, Delivery::Volatile, Event::Bank)?;
    wiring.serve(STOP, |request| Some(Event::Stop(request)))?;
    wiring.serve(RESUME, |request| Some(Event::Resume(request)))?;
    wiring.serve(HOME, |request| Some(Event::Home(request)))
}
