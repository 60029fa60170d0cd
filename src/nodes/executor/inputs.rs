//! All that the executor hears.

use anyhow::Result;
use gamma_arm::embodiment::Camera;
use gamma_memory::{
    bank::Bank,
    episode::{Directive, Episode},
    window::Window,
};
use gamma_pipeline::picture::Picture;
use gamma_storage::{
    cdr::Message,
    messages::{CameraInfo, Image, JointState},
    topics,
};
use r2r::{ServiceRequest, std_srvs::srv::Trigger};

use super::{
    HOME, RESUME, STOP,
    goals::ExecuteSubgoal,
    primitives::ExecutePrimitive,
    setup::{CAMERA_INFO_TOPIC, DEPTH_TOPIC, WRIST_CAMERA_INFO_TOPIC},
};
use crate::{
    parameters::{GRIPPER_TOPIC, IMAGE_TOPIC, JOINT_TOPIC, WRIST_IMAGE_TOPIC},
    ros::{ActionRequest, Delivery, Parameter, Wiring},
};

pub type Request = ServiceRequest<Trigger::Service>;

pub enum Event {
    Picture(Camera, Picture),
    Joints(Vec<u8>),
    Depth(Vec<u8>),
    Lens(Camera, Vec<u8>),
    /// A topic has been found, and is of the wrong type if this says so.
    Found(Option<String>),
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

fn wrong_type(parameter: &Parameter, found: &str) -> Event {
    Event::Found(Some(format!("`{}` names a {found} topic", parameter.name)))
}

/// Unless the parameter is empty.
fn follow<M: Message>(
    wiring: &mut Wiring<Event>,
    parameter: &'static Parameter,
    depth: usize,
    wrap: fn(Vec<u8>) -> Event,
) -> Result<()> {
    let topic = wiring.parameters.text(parameter).to_owned();
    if topic.is_empty() {
        return Ok(());
    }
    wiring.follow(&topic, depth, move |ros_type, _| {
        if ros_type == M::TYPE {
            (Event::Found(None), Some(Box::new(wrap)))
        } else {
            (wrong_type(parameter, ros_type), None)
        }
    })
}

pub fn listen(wiring: &mut Wiring<Event>, cameras: &[Camera]) -> Result<()> {
    let parameters = wiring.parameters.clone();
    for &camera in cameras {
        let parameter = if camera == Camera::Front { &IMAGE_TOPIC } else { &WRIST_IMAGE_TOPIC };
        wiring.follow(parameters.text(parameter), 1, move |ros_type, _| match Picture::for_type(ros_type) {
            Some(wrap) => (Event::Found(None), Some(Box::new(move |bytes| Event::Picture(camera, wrap(bytes))))),
            None => (wrong_type(parameter, ros_type), None),
        })?;
    }
    follow::<JointState>(wiring, &JOINT_TOPIC, 8, Event::Joints)?;
    follow::<JointState>(wiring, &GRIPPER_TOPIC, 8, Event::Joints)?;
    follow::<Image>(wiring, &DEPTH_TOPIC, 1, Event::Depth)?;
    follow::<CameraInfo>(wiring, &CAMERA_INFO_TOPIC, 1, |bytes| Event::Lens(Camera::Front, bytes))?;
    follow::<CameraInfo>(wiring, &WRIST_CAMERA_INFO_TOPIC, 1, |bytes| Event::Lens(Camera::Wrist, bytes))?;
    wiring.subscribe(&topics::DESCRIPTION, Delivery::Latched, |urdf| Event::Description(urdf.data))?;
    wiring.subscribe(&topics::EPISODE, Delivery::Latched, Event::Episode)?;
    // Not latched: one from before this node started would pass for fresh.
    wiring.subscribe(&topics::SUBGOAL, Delivery::Volatile, Event::Directive)?;
    wiring.subscribe(&topics::WINDOW, Delivery::Volatile, |window| Event::Window(Box::new(window)))?;
    wiring.subscribe(&topics::BANK, Delivery::Volatile, Event::Bank)?;
    wiring.serve(STOP, |request| Some(Event::Stop(request)))?;
    wiring.serve(RESUME, |request| Some(Event::Resume(request)))?;
    wiring.serve(HOME, |request| Some(Event::Home(request)))
}
