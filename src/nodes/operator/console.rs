//! The operator's terminal during `gamma run`: what it shows of the episode, and what may be typed.

use std::{
    io::{self, BufRead},
    rc::Rc,
    thread,
    time::Duration,
};

use anyhow::{Result, bail, ensure};
use futures::{FutureExt, future::LocalBoxFuture, stream::FuturesOrdered};
use gamma_arm::control::Hold;
use gamma_bank::Bank;
use gamma_episode::{Directive, Episode, Health, Outcome};
use gamma_harness::{decision::Decision, verdict::Gate};
use gamma_storage::messages::ArmStatus;
use gamma_text::terminal::say;
use gamma_world::window::Phase;
use r2r::{
    gamma_ros::{
        action::RunEpisode,
        srv::{Answer, Say},
    },
    std_srvs::srv::Trigger,
};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::{
    service::{ANSWER_TIMEOUT, SILENCE_TIMEOUT, Service},
    unknowns::Unknowns,
};
use crate::{
    conductor::{ANSWER, CONFIRM, PLAN, PLAN_TIMEOUT, SAY, START_EXECUTION},
    ros::from_r2r,
};

pub enum Event {
    Bank(Bank),
    Decision(Box<Decision>),
    Directive(Directive),
    Episode(Episode),
    Arm(ArmStatus),
    Health(Health),
    Gate(Gate),
}

/// The conductor's replies to words, which take a tick. Each gives what must be shown beside the bank's lines.
pub type Replies = FuturesOrdered<LocalBoxFuture<'static, Result<Option<String>>>>;

pub struct Console {
    start_execution: Service<Trigger::Service>,
    confirm: Service<Trigger::Service>,
    answer: Service<Answer::Service>,
    plan: Rc<Service<Say::Service>>,
    say: Rc<Service<Say::Service>>,
    /// Empty until the goal has become an episode.
    episode: String,
    directive: Directive,
    lines_shown: usize,
    arm_shown: String,
    unknowns: Unknowns,
}

pub fn typed_lines() -> UnboundedReceiver<String> {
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
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        Ok(Self {
            start_execution: Service::new(node, START_EXECUTION, "conductor")?,
            confirm: Service::new(node, CONFIRM, "conductor")?,
            answer: Service::new(node, ANSWER, "conductor")?,
            plan: Rc::new(Service::new(node, PLAN, "conductor")?),
            say: Rc::new(Service::new(node, SAY, "conductor")?),
            episode: String::new(),
            directive: Directive::default(),
            lines_shown: 0,
            arm_shown: String::new(),
            unknowns: Unknowns::default(),
        })
    }

    /// Shows the instruction's steps, or fails with why it is refused. Gives whether they are a model's plan.
    pub fn read_back(&self, instruction: &str) -> impl Future<Output = Result<bool>> + use<> {
        let (service, request) = (Rc::clone(&self.plan), Say::Request { text: instruction.into() });
        async move {
            let Say::Response { success, message, is_a_models_plan } =
                service.call(request, PLAN_TIMEOUT + SILENCE_TIMEOUT).await?;
            ensure!(success, "{message}");
            say(if is_a_models_plan {
                "A model's plan, as the grammar does not read your words:"
            } else {
                "The plan:"
            });
            message.lines().for_each(say);
            Ok(is_a_models_plan)
        }
    }

    /// Forgets the last episode, before the next is asked for.
    pub fn clear(&mut self) {
        self.episode.clear();
        self.directive = Directive::default();
        self.lines_shown = 0;
        self.arm_shown.clear();
        self.unknowns = Unknowns::default();
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Episode(episode) if episode.is_running() => self.episode = episode.id,
            Event::Bank(bank) if bank.tick().episode == self.episode => {
                self.show_lines(bank.lines().iter().map(|it| &it.entry.text))
            }
            Event::Directive(directive) if directive.tick.episode == self.episode => {
                if directive.to_string() != self.directive.to_string() && directive.tick.phase == Phase::Execution {
                    say(format_args!("  => {directive}"));
                }
                self.directive = directive;
            }
            Event::Decision(decision) if decision.tick.episode == self.episode => {
                if let Some(unknown) = self.unknowns.handle(decision.state.attempt.as_ref()) {
                    say(format_args!("     {unknown}. If the step is done, type `done`."));
                }
            }
            Event::Gate(gate) if gate.episode == self.episode => say(format_args!("     {}", gate.verdict)),
            // Baton's primitives come one after another.
            Event::Arm(status) if status.hold == Hold::NoGoal.to_string() => {}
            // The conductor's own holds have been shown.
            Event::Arm(status)
                if (self.directive.subgoal.is_some() || status.is_latched) && status.to_string() != self.arm_shown =>
            {
                self.arm_shown = status.to_string();
                say(format_args!("     arm: {status}"));
            }
            _ => {}
        }
    }

    fn show_lines<'a>(&mut self, lines: impl Iterator<Item = &'a String>) {
        for line in lines.skip(self.lines_shown) {
            say(format_args!("{:>3}  {line}", self.lines_shown));
            self.lines_shown += 1;
        }
    }

    pub async fn obey(&self, line: &str, has_demonstration: bool, replies: &mut Replies) -> Result<()> {
        let trigger = async |service: &Service<Trigger::Service>| {
            anyhow::Ok(service.call(Trigger::Request {}, ANSWER_TIMEOUT).await?.message)
        };
        let refusal = match (line, line.parse()) {
            ("", _) if has_demonstration && self.directive.tick.phase == Phase::Demonstration => {
                trigger(&self.start_execution).await?
            }
            (_, Ok(candidate)) => self.answer.call(Answer::Request { candidate }, ANSWER_TIMEOUT).await?.message,
            _ if line.trim_end_matches(['.', '!']).eq_ignore_ascii_case("done") => trigger(&self.confirm).await?,
            ("", _) => {
                "Type a number to answer a doubt, `done` to end a step, or a correction, the next instruction or a \
                        question. `abort` or Ctrl-C cancels the episode."
                    .into()
            }
            _ => {
                replies.push_back(Self::tell(Rc::clone(&self.say), line.into()).boxed_local());
                String::new()
            }
        };
        refusal.lines().for_each(say);
        Ok(())
    }

    async fn tell(service: Rc<Service<Say::Service>>, text: String) -> Result<Option<String>> {
        let response = service.call(Say::Request { text }, Duration::MAX).await?;
        // What is understood is shown as a line of the bank.
        Ok((!response.success).then_some(response.message))
    }

    pub fn report(&mut self, result: &RunEpisode::Result) -> Result<Episode> {
        let episode: Episode = from_r2r(&result.episode)?;
        self.show_lines(result.bank.iter().map(|line| &line.entry.text));
        if episode.outcome == Outcome::Refused {
            bail!("{}", episode.reason);
        }
        // An action server that does not know a goal answers with an empty result.
        ensure!(
            !episode.id.is_empty(),
            "a conductor answered that does not know this episode, which may still be running. \
             Run `gamma stop`, and see that only one graph is up in this namespace"
        );
        say(format_args!("Episode {} {}: {}", episode.id, episode.outcome, episode.reason));
        Ok(episode)
    }
}
