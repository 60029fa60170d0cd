//! `gamma run`: its options, and one episode or a series.

use std::{
    fs,
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Error, Result, ensure};
use clap::Args;
use gamma_episode::{Outcome, Tags};
use gamma_text::terminal::remark;
use r2r::gamma_ros::{action::RunEpisode, srv::Trial};

use super::{
    series::Series,
    service::{Pulse, SILENCE_TIMEOUT, Service},
    session::Session,
};
use crate::{INTERRUPTED, baton::TRIAL, ros::Start};

#[derive(Args)]
pub struct Options {
    /// What the robot is to do
    #[arg(allow_hyphen_values = true)]
    instruction: String,
    /// Show the camera a demonstration first. Enter ends it
    #[arg(long, short)]
    demonstration: bool,
    /// Once the task is finished, wait for the next instruction, with the memory kept. "That's all" ends it
    #[arg(long)]
    stay: bool,
    /// Run a series. Before each episode the arm goes home and you set the scene, and after it you give your mark
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), conflicts_with = "trial")]
    episodes: Option<u32>,
    /// A label by which `gamma runs` finds and compares the runs. Repeat it for several
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Refuse a graph that has no Baton
    #[arg(long)]
    baton: bool,
    /// For `gamma baton explore`: a file with a playbook, which is overwritten with how it was played
    #[arg(long, hide = true, requires = "baton")]
    trial: Option<PathBuf>,
}

impl Options {
    pub(super) async fn run(self, start: Start, interrupted: impl Future<Output = ()> + 'static) -> Result<ExitCode> {
        let goal = RunEpisode::Goal {
            instruction: self.instruction.clone(),
            demonstration: self.demonstration,
            stays_open: self.stay,
            tags: Tags::new("", &self.tags).map_err(Error::msg)?.tags,
            ..Default::default()
        };
        let mut wiring = start.wire()?;
        let baton = Service::<Trial::Service>::new(&mut wiring.node, TRIAL, "baton node")?;
        let series = Series::new(&mut wiring.node)?;
        let mut session = Session::start(wiring, interrupted)?;
        session.find_conductor().await?;
        if session.is_interrupted() {
            return Ok(ExitCode::from(INTERRUPTED));
        }

        if !self.agree_on_the_plan(&mut session).await? {
            return Ok(ExitCode::from(INTERRUPTED));
        }
        if self.baton {
            self.change_trial(&baton, self.trial.as_ref().map(fs::read_to_string).transpose()?).await?;
        }
        if let Some(count) = self.episodes {
            return series.run(&mut session, &goal, count).await;
        }
        let episode = session.episode(goal).await?;
        // With no frame it has no bag to mark.
        if episode.ticks > 0 {
            remark("Say how it went with `gamma mark success` or `gamma mark failure`.");
        }
        match (episode.outcome, &self.trial) {
            (Outcome::Canceled, _) => Ok(ExitCode::from(INTERRUPTED)),
            (_, Some(file)) => {
                fs::write(file, self.change_trial(&baton, None).await?)?;
                Ok(ExitCode::SUCCESS)
            }
            (Outcome::Completed, None) => Ok(ExitCode::SUCCESS),
            (_, None) => Ok(ExitCode::FAILURE),
        }
    }

    /// Reads it back. A model may have misunderstood, so an operator at a terminal is asked before its plan is run.
    async fn agree_on_the_plan(&self, session: &mut Session) -> Result<bool> {
        let read_back = session.console.read_back(&self.instruction);
        let Some(is_a_models) = session.wait(read_back, Some(Pulse::of("conductor"))).await? else { return Ok(false) };
        if !is_a_models? || !io::stdin().is_terminal() {
            return Ok(true);
        }
        let answer = session.ask("Run it? Type y, or anything else to leave it.").await?;
        Ok(answer.is_some_and(|answer| ["y", "yes"].contains(&answer.to_lowercase().as_str())))
    }

    async fn change_trial(&self, baton: &Service<Trial::Service>, playbook: Option<String>) -> Result<String> {
        let request = Trial::Request { instruction: self.instruction.clone(), playbook: playbook.unwrap_or_default() };
        let Trial::Response { success, message } = baton.call(request, SILENCE_TIMEOUT).await?;
        ensure!(success, "{message}");
        Ok(message)
    }
}
