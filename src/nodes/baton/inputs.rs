//! All that the baton node hears.

use anyhow::Result;
use gamma_bank::Bank;
use gamma_episode::{Episode, Health};
use gamma_grounding::picture::Picture;
use gamma_storage::{messages::ArmStatus, topics};
use gamma_world::window::Window;
use r2r::{ServiceRequest, gamma_ros::srv::Trial};

use super::TRIAL;
use crate::{
    parameters::WRIST_IMAGE_TOPIC,
    ros::{ActionRequest, Delivery, Wiring},
    sensors::{Sensor, Source},
    subgoal_server::ExecuteSubgoal,
};

pub enum Event {
    Episode(Episode),
    Window(Box<Window>),
    Bank(Bank),
    Found(Result<(), String>),
    Wrist(Picture),
    Arm(ArmStatus),
    Health(Health),
    Action(ActionRequest<ExecuteSubgoal::Action>),
    Trial(ServiceRequest<Trial::Service>),
}

pub fn listen(wiring: &mut Wiring<Event>) -> Result<()> {
    let source = Source::of(&WRIST_IMAGE_TOPIC, &wiring.parameters);
    Sensor { source, depth: 1, found: Event::Found }.follow_camera(wiring, Event::Wrist)?;
    wiring.subscribe(&topics::EPISODE, Delivery::Latched, Event::Episode)?;
    wiring.subscribe(&topics::WINDOW, Delivery::Latched, |window| Event::Window(Box::new(window)))?;
    wiring.subscribe(&topics::BANK, Delivery::Latched, Event::Bank)?;
    wiring.subscribe(&topics::ARM, Delivery::Latched, Event::Arm)?;
    wiring.subscribe(&topics::HEALTH, Delivery::Volatile, Event::Health)?;
    wiring.serve(TRIAL, |request| Some(Event::Trial(request)))
}
