//! All that the executor hears.

use anyhow::Result;
use gamma_arm::embodiment::Camera;
use gamma_bank::Bank;
use gamma_episode::{Directive, Episode};
use gamma_grounding::picture::Picture;
use gamma_storage::{
    messages::{CameraInfo, Image, JointState},
    topics,
};
use gamma_world::window::Window;
use r2r::{ServiceRequest, std_srvs::srv::Trigger};

use super::{
    HOME, RESUME, STOP,
    primitives::ExecutePrimitive,
    setup::{CAMERA_INFO_TOPIC, DEPTH_TOPIC, WRIST_CAMERA_INFO_TOPIC},
};
use crate::{
    parameters::{GRIPPER_TOPIC, IMAGE_TOPIC, JOINT_TOPIC, WRIST_IMAGE_TOPIC},
    ros::{ActionRequest, Delivery, Wiring},
    sensors::Sensor,
    subgoal_server::ExecuteSubgoal,
};

pub type Request = ServiceRequest<Trigger::Service>;

pub enum Event {
    Picture(Camera, Picture),
    Joints(Vec<u8>),
    Depth(Vec<u8>),
    CameraInfo(Camera, Vec<u8>),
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

pub fn listen(wiring: &mut Wiring<Event>, cameras: &[Camera]) -> Result<()> {
    let sensor = |topic, depth| Sensor { topic, depth, found: Event::Found };
    for &camera in cameras {
        let topic = if camera == Camera::Front { &IMAGE_TOPIC } else { &WRIST_IMAGE_TOPIC };
        sensor(topic, 1).follow_camera(wiring, move |picture| Event::Picture(camera, picture))?;
    }
    sensor(&JOINT_TOPIC, 8).follow::<JointState>(wiring, Event::Joints)?;
    sensor(&GRIPPER_TOPIC, 8).follow::<JointState>(wiring, Event::Joints)?;
    sensor(&DEPTH_TOPIC, 1).follow::<Image>(wiring, Event::Depth)?;
    sensor(&CAMERA_INFO_TOPIC, 1).follow::<CameraInfo>(wiring, |bytes| Event::CameraInfo(Camera::Front, bytes))?;
    sensor(&WRIST_CAMERA_INFO_TOPIC, 1)
        .follow::<CameraInfo>(wiring, |bytes| Event::CameraInfo(Camera::Wrist, bytes))?;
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
