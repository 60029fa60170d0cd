//! Listening to the drivers for some seconds, as the executor would.

use std::{collections::HashSet, time::Duration};

use anyhow::{Context, Result};
use gamma_storage::topics;
use gamma_world::stamp::Stamp;
use tokio::time::{Instant, timeout_at};

use super::{
    Finding,
    controllers::Controllers,
    description,
    streams::{self, Heard, Stream},
};
use crate::{
    executor::{inputs::Geometry, setup::Setup},
    parameters::JOINT_TOPIC,
    ros::{Delivery, Parameters, Start, to_stamp, wall_time},
};

/// Long enough to discover the drivers, and then to count their messages.
const LISTEN: Duration = Duration::from_secs(5);

enum Event {
    Stream(usize, Heard),
    ControllerState(Option<Stamp>),
    Geometry(Geometry),
    Description(String),
    Health(String),
}

impl From<Geometry> for Event {
    fn from(geometry: Geometry) -> Self {
        Self::Geometry(geometry)
    }
}

/// `parameters` are the executor's. Also gives the nodes of the graph that are running.
pub async fn examine(
    start: Start,
    parameters: Parameters,
    setup: &Setup,
    has_baton: bool,
) -> Result<(Vec<Finding>, HashSet<String>)> {
    let mut wiring = start.wire::<Event>()?;
    let mut streams = Stream::all(&parameters, setup);
    for (index, stream) in streams.iter().enumerate() {
        stream.follow(&mut wiring, move |heard| Event::Stream(index, heard))?;
    }
    Geometry::listen(&mut wiring, &parameters)?;
    wiring.subscribe(&topics::DESCRIPTION, Delivery::Ticks, |urdf| Event::Description(urdf.data))?;
    wiring.subscribe(&topics::HEALTH, Delivery::Volatile, |health| Event::Health(health.node))?;
    let mut controllers = Controllers::new(&mut wiring, &setup.robot, Event::ControllerState)?;
    let joint_topic = wiring.full_name(parameters.text(&JOINT_TOPIC)).ok();

    let (mut cameras, mut descriptions, mut running) = (setup.camera_model()?, vec![], HashSet::new());
    let (mut node, end) = (wiring.start()?, Instant::now() + LISTEN);
    while let Ok(Some(event)) = timeout_at(end, node.next()).await {
        match event {
            Event::Stream(index, heard) => streams[index].hear(heard, node.now()),
            Event::ControllerState(stamp) => controllers.handle_state(stamp, node.now()),
            Event::Geometry(geometry) => geometry.apply_to(&mut cameras),
            Event::Description(description) if descriptions.contains(&description) => {}
            Event::Description(description) => descriptions.push(description),
            Event::Health(name) => drop(running.insert(name)),
        }
    }
    let (listened, now) = (node.now(), to_stamp(&wall_time()));
    let of_controllers = tokio::select! {
        findings = controllers.findings(listened) => findings,
        // A node whose inbox is full takes no answers.
        () = async { while node.next().await.is_some() {} } => vec![],
    };
    let graph = node.into_graph().context("the doctor's node has stopped")?;

    let mut findings: Vec<Finding> = streams.iter().map(Stream::finding).collect();
    findings.extend(streams::shared_topic(setup));
    findings.push(Finding::new("joint names", streams::joint_names(&streams, setup)));
    findings.extend(joint_topic.and_then(|topic| streams::restamping(&topic, &graph)));
    if let Some(file) = &setup.urdf {
        descriptions = vec![file.clone()];
    }
    findings.push(description::fit(&descriptions, setup));
    findings.extend(of_controllers.into_iter().chain(controllers.franka_hand(&graph)));
    cameras.frames.urdf = descriptions.first().and_then(|text| gamma_arm::Urdf::parse(text).ok());
    let geometry = description::geometry(&cameras, setup.robot.arm_to_drive()?.joints.len(), now);
    findings.extend(geometry.map(|finding| if has_baton { finding } else { finding.tolerated() }));
    Ok((findings, running))
}
