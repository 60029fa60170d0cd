//! `gamma run`: one episode, from the demonstration to its end.

use std::{fs, path::PathBuf, pin::pin, process::ExitCode};

use anyhow::{Result, bail, ensure};
use clap::Args;
use futures::{FutureExt, StreamExt};
use gamma_storage::topics;
use gamma_text::terminal::say;
use r2r::gamma_ros::{action::RunEpisode, srv::Trial};
use tokio::time::{Instant, sleep_until, timeout};

use super::{
    console::{Console, Event, Replies, typed_lines},
    service::{ANSWER_TIMEOUT, FIND_TIMEOUT, SILENCE_TIMEOUT, Service, not_found},
};
use crate::{
    INTERRUPTED,
    baton::TRIAL,
    conductor::RUN_EPISODE,
    ros::{Delivery, Start},
};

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
    /// Refuse a graph that has no Baton
    #[arg(long)]
    baton: bool,
    /// For `gamma baton explore`: a file with a playbook, which is overwritten with how it was played
    #[arg(long, hide = true, requires = "baton")]
    trial: Option<PathBuf>,
}

impl Options {
    pub(super) async fn run(self, start: Start, interrupted: impl Future<Output = ()>) -> Result<ExitCode> {
        let mut wiring = start.wire::<Event>()?;
        wiring.subscribe(&topics::BANK, Delivery::Volatile, Event::Bank)?;
        wiring.subscribe(&topics::SUBGOAL, Delivery::Volatile, Event::Directive)?;
        wiring.subscribe(&topics::EPISODE, Delivery::Latched, Event::Episode)?;
        wiring.subscribe(&topics::ARM, Delivery::Latched, Event::Arm)?;
        wiring.subscribe(&topics::HEALTH, Delivery::Volatile, Event::Health)?;
        wiring.subscribe(&topics::GATE, Delivery::Volatile, Event::Gate)?;
        let baton = Service::<Trial::Service>::new(&mut wiring.node, TRIAL, "baton node")?;
        let (client, mut console) =
            (wiring.node.create_action_client::<RunEpisode::Action>(RUN_EPISODE)?, Console::new(&mut wiring.node)?);
        let (mut node, mut interrupted) = (wiring.start()?, pin!(interrupted.fuse()));
        tokio::select! {
            found = timeout(FIND_TIMEOUT, r2r::Node::is_available(&client)?) => found.map_err(|_| not_found("conductor"))??,
            () = &mut interrupted => return Ok(ExitCode::from(INTERRUPTED)),
        }

        console.read_back(&self.instruction).await?;
        if self.baton {
            self.change_trial(&baton, self.trial.as_ref().map(fs::read_to_string).transpose()?).await?;
        }
        let goal = RunEpisode::Goal {
            instruction: self.instruction.clone(),
            demonstration: self.demonstration,
            stays_open: self.stay,
            ..Default::default()
        };
        let accepted = timeout(2 * SILENCE_TIMEOUT, client.send_goal_request(goal)?).await;
        let (goal, result, mut feedback) = accepted.map_err(|_| not_found("conductor"))??;
        let (mut result, mut typed, mut heard) = (pin!(result), typed_lines(), Instant::now());
        let mut conductor = None;
        let mut replies = Replies::new();
        if self.demonstration {
            say("Show the demonstration. When it is over and your hands are clear of the arm, press Enter.");
        }
        let result = loop {
            tokio::select! {
                biased;
                () = &mut interrupted => drop(timeout(ANSWER_TIMEOUT, goal.cancel()?).await),
                Some(event) = node.next() => match event {
                    Event::Health(health) if health.node == "conductor" => {
                        // A new one knows nothing of this goal, and its deputy may have died with the old one.
                        let is_same = *conductor.get_or_insert(health.instance) == health.instance;
                        ensure!(is_same, "the conductor was restarted, so the episode has ended and the arm holds");
                        heard = Instant::now();
                    }
                    event => console.show(event),
                },
                result = &mut result => break result?.1,
                Some(line) = typed.recv() => console.obey(line.trim(), self.demonstration, &mut replies).await?,
                Some(refusal) = replies.next() => refusal?.iter().for_each(say),
                Some(_) = feedback.next() => {}
                () = sleep_until(heard + SILENCE_TIMEOUT) => bail!("the conductor has gone silent, so the arm holds"),
            }
        };
        let code = console.report(&result)?;
        if code == ExitCode::from(INTERRUPTED) {
            return Ok(code);
        }
        let Some(file) = &self.trial else { return Ok(code) };
        fs::write(file, self.change_trial(&baton, None).await?)?;
        Ok(ExitCode::SUCCESS)
    }

    async fn change_trial(&self, baton: &Service<Trial::Service>, playbook: Option<String>) -> Result<String> {
        let request = Trial::Request { instruction: self.instruction.clone(), playbook: playbook.unwrap_or_default() };
        let Trial::Response { success, message } = baton.call(request, SILENCE_TIMEOUT).await?;
        ensure!(success, "{message}");
        Ok(message)
    }
}
