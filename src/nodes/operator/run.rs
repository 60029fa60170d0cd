//! `gamma run`: one episode, from the demonstration to its end.

use std::{
    fs,
    io::{self, BufRead},
    path::PathBuf,
    pin::pin,
    process::ExitCode,
    thread,
    time::Duration,
};

use anyhow::{Result, bail, ensure};
use clap::Args;
use futures::{FutureExt, StreamExt};
use gamma_arm::control::NO_GOAL;
use gamma_memory::{
    bank::Bank,
    episode::{Directive, Episode, Health, Outcome},
    harness::Gate,
    window::Phase,
};
use gamma_storage::{messages::ArmStatus, topics};
use r2r::{
    gamma_ros::{
        action::RunEpisode,
        srv::{Answer, Trial},
    },
    std_srvs::srv::Trigger,
};
use tokio::{
    sync::mpsc::{UnboundedReceiver, unbounded_channel},
    time::{Instant, sleep_until, timeout},
};

use super::{ANSWER_TIMEOUT, FIND_TIMEOUT, Service, not_found};
use crate::{
    baton::TRIAL,
    conductor::{ANSWER, CONFIRM, RUN_EPISODE, START_EXECUTION},
    ros::{Delivery, Start, from_r2r},
};

/// Ten heartbeats.
const CONDUCTOR_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Options {
    /// What the robot is to do
    #[arg(allow_hyphen_values = true)]
    instruction: String,
    /// Show the camera a demonstration first. Enter ends it
    #[arg(long, short)]
    demonstration: bool,
    /// Refuse a graph that has no Baton
    #[arg(long)]
    baton: bool,
    /// For `gamma baton explore`: a file with a playbook, which is overwritten with how it was played
    #[arg(long, hide = true, requires = "baton")]
    trial: Option<PathBuf>,
}

enum Event {
    Bank(Bank),
    Directive(Directive),
    Episode(Episode),
    Arm(ArmStatus),
    Health(Health),
    Gate(Gate),
}

struct Console {
    start_execution: Service<Trigger::Service>,
    confirm: Service<Trigger::Service>,
    answer: Service<Answer::Service>,
    /// Empty until the goal has become an episode.
    episode: String,
    directive: Directive,
    lines_shown: usize,
    arm_shown: String,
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
            () = &mut interrupted => return Ok(ExitCode::from(130)),
        }

        if self.baton {
            self.change_trial(&baton, self.trial.as_ref().map(fs::read_to_string).transpose()?).await?;
        }
        let goal = RunEpisode::Goal {
            instruction: self.instruction.clone(),
            demonstration: self.demonstration,
            ..Default::default()
        };
        let accepted = timeout(2 * CONDUCTOR_TIMEOUT, client.send_goal_request(goal)?).await;
        let (goal, result, mut feedback) = accepted.map_err(|_| not_found("conductor"))??;
        let (mut result, mut typed, mut heard) = (pin!(result), typed_lines(), Instant::now());
        let mut conductor = None;
        if self.demonstration {
            println!("Show the demonstration. When it is over and your hands are clear of the arm, press Enter.");
        }
        let result = loop {
            tokio::select! {
                biased;
                () = &mut interrupted => drop(timeout(ANSWER_TIMEOUT, goal.cancel()?).await),
                Some(event) = node.next() => match event {
                    Event::Health(health) if health.node == "conductor" => {
                        // A new one knows nothing of this goal, so no result would ever come.
                        let is_same = *conductor.get_or_insert(health.instance) == health.instance;
                        ensure!(is_same, "the conductor was restarted, so the episode has ended and the arm holds");
                        heard = Instant::now();
                    }
                    event => console.show(event),
                },
                result = &mut result => break result?.1,
                Some(line) = typed.recv() => console.obey(line.trim(), self.demonstration).await?,
                Some(_) = feedback.next() => {}
                () = sleep_until(heard + CONDUCTOR_TIMEOUT) => bail!("the conductor has gone silent, so the arm holds"),
            }
        };
        let code = console.report(&result)?;
        let Some(file) = self.trial.as_ref().filter(|_| code != ExitCode::from(130)) else { return Ok(code) };
        fs::write(file, self.change_trial(&baton, None).await?)?;
        Ok(ExitCode::SUCCESS)
    }

    async fn change_trial(&self, baton: &Service<Trial::Service>, playbook: Option<String>) -> Result<String> {
        let request = Trial::Request { instruction: self.instruction.clone(), playbook: playbook.unwrap_or_default() };
        let Trial::Response { success, message } = baton.call(request, CONDUCTOR_TIMEOUT).await?;
        ensure!(success, "{message}");
        Ok(message)
    }
}

fn typed_lines() -> UnboundedReceiver<String> {
    let (sender, lines) = unbounded_channel();
    thread::spawn(move || {
        io::stdin()
            .lock()
            .split(b'\n')
            .map_while(Result::ok)
            .try_for_each(|it| sender.send(String::from_utf8_lossy(&it).into()))
    });
    lines
}

impl Console {
    fn new(node: &mut r2r::Node) -> Result<Self> {
        Ok(Self {
            start_execution: Service::new(node, START_EXECUTION, "conductor")?,
            confirm: Service::new(node, CONFIRM, "conductor")?,
            answer: Service::new(node, ANSWER, "conductor")?,
            episode: String::new(),
            directive: Directive::default(),
            lines_shown: 0,
            arm_shown: String::new(),
        })
    }

    fn show(&mut self, event: Event) {
        match event {
            Event::Episode(episode) if episode.is_running() => self.episode = episode.id,
            Event::Bank(bank) if bank.tick().episode == self.episode => {
                self.show_lines(bank.lines().iter().map(|it| &it.entry.text))
            }
            Event::Directive(directive) if directive.tick.episode == self.episode => {
                if directive.to_string() != self.directive.to_string() && directive.tick.phase == Phase::Execution {
                    println!("  => {directive}");
                }
                self.directive = directive;
            }
            Event::Gate(gate) if gate.episode == self.episode => println!("     {}", gate.verdict),
            // Baton's primitives come one after another.
            Event::Arm(status) if status.hold == NO_GOAL => {}
            // The conductor's own holds have been shown.
            Event::Arm(status)
                if (self.directive.subgoal.is_some() || status.is_latched) && status.to_string() != self.arm_shown =>
            {
                self.arm_shown = status.to_string();
                println!("     arm: {status}");
            }
            _ => {}
        }
    }

    fn show_lines<'a>(&mut self, lines: impl Iterator<Item = &'a String>) {
        for line in lines.skip(self.lines_shown) {
            println!("{:>3}  {line}", self.lines_shown);
            self.lines_shown += 1;
        }
    }

    async fn obey(&self, line: &str, has_demonstration: bool) -> Result<()> {
        let trigger = async |service: &Service<Trigger::Service>| {
            anyhow::Ok(service.call(Trigger::Request {}, ANSWER_TIMEOUT).await?.message)
        };
        let refusal = match (line, line.parse()) {
            ("", _) if has_demonstration && self.directive.tick.phase == Phase::Demonstration => {
                trigger(&self.start_execution).await?
            }
            (_, Ok(candidate)) => self.answer.call(Answer::Request { candidate }, ANSWER_TIMEOUT).await?.message,
            _ if line.eq_ignore_ascii_case("done") => trigger(&self.confirm).await?,
            _ => "Type a number to answer a doubt, or `done` to confirm a step. Ctrl-C cancels the episode.".into(),
        };
        refusal.lines().for_each(|line| println!("{line}"));
        Ok(())
    }

    fn report(&mut self, result: &RunEpisode::Result) -> Result<ExitCode> {
        let episode: Episode = from_r2r(&result.episode)?;
        self.show_lines(result.bank.iter().map(|line| &line.entry.text));
        if episode.outcome == Outcome::Refused {
            bail!("{}", episode.reason);
        }
        println!("Episode {} {}: {}", episode.id, episode.outcome, episode.reason);
        eprintln!("Say how it went with `gamma mark success` or `gamma mark failure`.");
        Ok(ExitCode::from(match episode.outcome {
            Outcome::Completed => 0,
            Outcome::Canceled => 130,
            _ => 1,
        }))
    }
}
