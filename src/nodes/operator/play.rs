//! `gamma play`: a bag into a graph that drives no arm.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, Result, bail};
use clap::Args;
use gamma_episode::Outcome;
use gamma_grounding::{sources::Choice, speed::Speed};
use gamma_text::terminal::say;

use crate::{
    INTERRUPTED,
    player::{Player, Tape},
    ros::Start,
};

#[derive(Args)]
pub struct Options {
    /// A rosbag2 folder, one MCAP or SQLite file, or a video
    bag: PathBuf,
    /// What the robot was told to do [default: as gamma recorded it]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instruction: Option<String>,
    /// When the demonstration ends, from the first image [default: as gamma recorded it, or there is none]
    #[arg(long, value_name = "SECONDS")]
    execution_start: Option<f64>,
    /// How fast to play, where 1 is real time
    #[arg(long, default_value_t = 1.0)]
    rate: f64,
    #[command(flatten)]
    speed: Speed,
    #[command(flatten)]
    topics: Choice,
}

impl Options {
    pub(super) async fn run(self, start: Start, interrupted: impl Future<Output = ()>) -> Result<ExitCode> {
        let tape = Tape::new(self.speed.open(&self.bag)?, &self.topics)?;
        let after = self.execution_start.map(Duration::try_from_secs_f64).transpose().context("--execution-start")?;
        let player = Player {
            instruction: self
                .instruction
                .or(tape.instruction.clone())
                .context("gamma did not record this bag, so give --instruction")?,
            execution_start: after.map(|after| tape.first_image + after).or(tape.execution_start).unwrap_or_default(),
            rate: Player::check_rate(self.rate)?,
            keeps_time: true,
            // A model may have to be downloaded first.
            patience: None,
            tape,
        };
        say("Waiting for every node of the graph, the monitor included.");
        let played = tokio::select! {
            played = player.play(start) => played?,
            () = interrupted => None,
        };
        let Some(episode) = played else { return Ok(ExitCode::from(INTERRUPTED)) };
        if episode.outcome == Outcome::Refused {
            bail!("{}", episode.reason);
        }
        let reason = if episode.outcome == Outcome::Canceled { "the bag ended" } else { &episode.reason };
        say(format_args!("Episode {} {}: {reason}", episode.id, episode.outcome));
        Ok(if episode.outcome == Outcome::Failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
