//! `gamma doctor`: listens to a live set-up, and tries its policy and its models. It moves nothing.

mod controllers;
mod description;
mod files;
mod finding;
mod live;
mod models;
mod streams;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use finding::Finding;
use gamma_arm::control::check_numbers;
use gamma_execution::observation::Observation;
use gamma_text::terminal::say;
use tokio::time::Instant;

use crate::{
    INTERRUPTED, conductor,
    executor::{self, policy::Policy, setup::Setup},
    recorder, roles,
    ros::{Arguments, Parameters, Start},
};

#[derive(Args)]
pub struct Options {
    /// A ROS parameter file, as given to the launch file. Later ones win
    #[arg(long, value_name = "FILE")]
    params_file: Vec<String>,
    /// A parameter, such as robot:=fr3, or the launch file's arm:=NAME
    #[arg(value_name = "NAME:=VALUE")]
    settings: Vec<String>,
}

impl Options {
    pub(super) async fn run(
        self,
        start: Start,
        namespace: &str,
        interrupted: impl Future<Output = ()>,
    ) -> Result<ExitCode> {
        let mut is_well = true;
        let show = |finding: Finding| {
            is_well &= !finding.is_failure();
            say(finding);
        };
        tokio::select! {
            examined = self.examine(start, namespace, show) => examined?,
            () = interrupted => return Ok(ExitCode::from(INTERRUPTED)),
        }
        Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// As in the launch file, the arm's preset comes before the other files, and they before the settings.
    fn ros_arguments(&self) -> Result<Vec<String>> {
        let (mut files, mut settings) = (self.params_file.clone(), vec![]);
        for setting in &self.settings {
            match setting.strip_prefix("arm:=") {
                Some("other") => {}
                Some(arm) => {
                    let preset = gamma_catalog::share()?.join(format!("params/arm_{arm}.yaml"));
                    ensure!(preset.is_file(), "`{arm}` is no arm; docs/real-arm.md lists them");
                    files.insert(0, preset.display().to_string());
                }
                None => settings.extend(["-p".into(), setting.clone()]),
            }
        }
        let files = files.into_iter().flat_map(|file| ["--params-file".into(), file]);
        Ok(["--ros-args".into()].into_iter().chain(files).chain(settings).collect())
    }

    async fn examine(&self, start: Start, namespace: &str, mut show: impl FnMut(Finding)) -> Result<()> {
        let arguments = Arguments::parse([String::new()].into_iter().chain(self.ros_arguments()?))?;
        roles::check_spelling(&arguments, &roles::ROLES.iter().collect::<Vec<_>>())?;
        let of_node = |node: &str, declared| {
            Parameters::resolve(declared, &arguments, &format!("{}/{node}", namespace.trim_end_matches('/')))
        };
        let parameters = of_node("executor", executor::PARAMETERS)?;
        let (setup, client) = Setup::load(&parameters)?;
        let has_baton = of_node("conductor", conductor::PARAMETERS)?.flag(&conductor::BATON);
        let (findings, running) = live::examine(start, parameters, &setup, has_baton).await?;
        findings.into_iter().for_each(&mut show);
        show(files::hand(&setup));
        show(files::words(&setup));
        show(files::bag_folder(of_node("recorder", recorder::PARAMETERS)?.text(&recorder::BAG_FOLDER)));

        let joints = setup.robot.arm_to_drive()?.names();
        let mut policy = Policy { client, embodiment: setup.embodiment, frame: setup.pack.spec().frame };
        show(Finding::new("policy", try_policy(&mut policy, &joints).await));
        for node in ["grounding", "writer", "reasoner"] {
            let finding = if running.contains(node) {
                Ok("running".into())
            } else {
                models::try_start(node, &arguments, namespace).await
            };
            show(Finding::new(format!("the {node} node's pack, weights and device"), finding));
        }
        Ok(())
    }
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
