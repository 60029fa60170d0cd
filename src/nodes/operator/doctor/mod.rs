//! `gamma doctor`: listens to a live set-up, and tries its policy and its models. It moves nothing.

mod models;
mod streams;

use std::{collections::HashSet, process::ExitCode, time::Duration};

use anyhow::Result;
use clap::Args;
use gamma_arm::control::check_numbers;
use gamma_execution::observation::Observation;
use gamma_storage::{messages::JointTrajectory, topics};
use gamma_text::terminal::say;
use streams::{Heard, Stream};
use tokio::time::{Instant, timeout_at};

use crate::{
    INTERRUPTED,
    executor::{self, gripper::Gripper, policy::Policy, setup::Setup},
    roles,
    ros::{Arguments, Delivery, Parameters, Start},
};

/// Long enough to discover the drivers, and then to count their messages.
const LISTEN: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Options {
    /// A ROS parameter file, as given to the launch file. Later ones win
    #[arg(long, value_name = "FILE")]
    params_file: Vec<String>,
    /// A parameter or a launch argument, such as robot:=fr3
    #[arg(value_name = "NAME:=VALUE")]
    settings: Vec<String>,
}

/// What was checked, and what was found there or what to do about it.
type Finding = (String, Result<String, String>);

enum Event {
    Stream(usize, Heard),
    Description(String),
    Health(String),
}

impl Options {
    pub(super) async fn run(
        self,
        start: Start,
        namespace: &str,
        interrupted: impl Future<Output = ()>,
    ) -> Result<ExitCode> {
        let mut is_well = true;
        let show = |(subject, finding): Finding| {
            is_well &= finding.is_ok();
            let (mark, text) = finding.map_or_else(|why| ("FAIL", why), |what| ("ok", what));
            say(format_args!("{mark:<5} {subject}: {}", text.replace('\n', "\n      ")));
        };
        tokio::select! {
            examined = self.examine(start, namespace, show) => examined?,
            () = interrupted => return Ok(ExitCode::from(INTERRUPTED)),
        }
        Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn ros_arguments(&self) -> Vec<String> {
        let files = self.params_file.iter().flat_map(|file| ["--params-file", file]);
        ["--ros-args"]
            .into_iter()
            .chain(files)
            .chain(self.settings.iter().flat_map(|it| ["-p", it]))
            .map(Into::into)
            .collect()
    }

    async fn examine(&self, start: Start, namespace: &str, mut show: impl FnMut(Finding)) -> Result<()> {
        let arguments = Arguments::parse([String::new()].into_iter().chain(self.ros_arguments()))?;
        roles::check_spelling(&arguments, &roles::ROLES.iter().collect::<Vec<_>>())?;
        let name = format!("{}/executor", namespace.trim_end_matches('/'));
        let parameters = Parameters::resolve(executor::PARAMETERS, &arguments, &name)?;
        let (setup, client) = Setup::load(&parameters)?;
        let running = drivers(start, &parameters, &setup, &mut show).await?;

        let joints = setup.robot.arm_to_drive()?.names();
        let mut policy = Policy { client, embodiment: setup.embodiment, frame: setup.pack.spec().frame };
        show(("policy".into(), try_policy(&mut policy, &joints).await));
        for node in ["grounding", "writer", "reasoner"] {
            let finding = if running.contains(node) {
                Ok("running".into())
            } else {
                models::try_start(node, &arguments, namespace).await
            };
            show((format!("the {node} node's pack, weights and device"), finding));
        }
        Ok(())
    }
}

/// Gives the nodes of the graph that are running.
async fn drivers(
    start: Start,
    parameters: &Parameters,
    setup: &Setup,
    show: &mut impl FnMut(Finding),
) -> Result<HashSet<String>> {
    let (arm, mut wiring) = (setup.robot.arm_to_drive()?, start.wire::<Event>()?);
    let mut streams = Stream::all(parameters, setup);
    for (index, stream) in streams.iter().enumerate() {
        stream.follow(&mut wiring, move |heard| Event::Stream(index, heard))?;
    }
    wiring.subscribe(&topics::DESCRIPTION, Delivery::Latched, |urdf| Event::Description(urdf.data))?;
    wiring.subscribe(&topics::HEALTH, Delivery::Volatile, |health| Event::Health(health.node))?;
    // It only counts the subscribers.
    let trajectories = wiring.advertise_as::<JointTrajectory>(&arm.trajectory_topic, Delivery::Newest)?;
    let gripper = Gripper::new(&mut wiring.node, &setup.robot)?;

    let (mut node, mut urdf, mut running) = (wiring.start()?, setup.urdf.clone(), HashSet::new());
    let end = Instant::now() + LISTEN;
    while let Ok(Some(event)) = timeout_at(end, node.next()).await {
        match event {
            Event::Stream(index, heard) => streams[index].hear(heard, node.now()),
            Event::Description(description) => drop(urdf.get_or_insert(description)),
            Event::Health(name) => drop(running.insert(name)),
        }
    }
    streams.iter().for_each(|stream| show(stream.finding()));
    show(("joint names".into(), streams::joint_names(&streams, setup)));
    let fits = |urdf: String| {
        setup.arbiter().and_then(|mut it| it.handle_description(urdf)).map_err(|error| format!("{error:#}"))
    };
    let description =
        urdf.ok_or_else(|| "nothing publishes it; start robot_state_publisher, or set `urdf`".into()).and_then(fits);
    show(("robot_description".into(), description.map(|()| "it fits the robot file".into())));
    let unread =
        "no controller subscribes; activate a joint_trajectory_controller, or mend the robot file's `trajectory_topic`";
    show((
        arm.trajectory_topic.clone(),
        trajectories.has_subscribers().then(|| "a controller subscribes".into()).ok_or(unread.into()),
    ));
    let unserved = format!(
        "nothing serves it as a {:?}; start the gripper, or mend the robot file's `gripper_action`",
        gripper.action.kind
    );
    show((gripper.action.name.clone(), gripper.is_served().then(|| "it is served".into()).ok_or(unserved)));
    Ok(running)
}

async fn try_policy(policy: &mut Policy, joints: &[String]) -> Result<String, String> {
    let blank = Observation::blank(&policy.embodiment);
    let advised = |error| format!("{error}\nCheck `policy_url`, and that `embodiment` is this server's.");
    // The first reply may wait for a compilation.
    policy.ask(&blank).await.map_err(advised)?;
    let began = Instant::now();
    let chunk = policy.ask(&blank).await.map_err(advised)?;
    check_numbers(&chunk, &policy.embodiment, joints)?;
    let (took, lasts) = (began.elapsed(), policy.embodiment.actions.period() * chunk.len() as u32);
    let text = format!("{} steps of {} numbers, in {took:.0?}", chunk.len(), chunk[0].len());
    if took < lasts {
        Ok(text)
    } else {
        Err(format!("{text}, but they last only {lasts:.0?}; give it a faster GPU or network"))
    }
}
