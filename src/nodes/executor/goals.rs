//! `ExecuteSubgoal` goals. One runs until the next replaces it, as only the memory knows when a step is done.

use std::sync::Arc;

use anyhow::Result;
use gamma_arm::{
    control::{Controller, Task},
    embodiment::{Embodiment, Text},
};
use gamma_bank::step::Subgoal;
use gamma_execution::observation::Texts;
use gamma_tasks::pack::Pack;
use gamma_world::{stamp::Stamp, window::Window};
pub use r2r::gamma_ros::action::ExecuteSubgoal;
use r2r::unique_identifier_msgs::msg::UUID;

use crate::ros::{ActionRequest, ActionServer, Ending, from_r2r, to_stamp};

type Server = ActionServer<ExecuteSubgoal::Action>;

struct Goal {
    id: UUID,
    episode: String,
    subgoal: Subgoal,
    start: Option<Stamp>,
    /// Its words are empty until a window gives some. They then stay, so the policy's prompt does not flicker.
    texts: Texts,
}

pub struct Goals {
    server: Server,
    pack: Arc<Pack>,
    embodiment: Arc<Embodiment>,
    running: Option<Goal>,
    /// It waits for its start.
    next: Option<Goal>,
    pub window: Window,
}

impl Goals {
    pub fn new(server: Server, pack: Arc<Pack>, embodiment: Arc<Embodiment>) -> Self {
        Self { server, pack, embodiment, running: None, next: None, window: Window::default() }
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none() && self.next.is_none()
    }

    pub fn texts(&self) -> Texts {
        self.running.as_ref().map(|goal| goal.texts.clone()).unwrap_or_default()
    }

    pub fn handle(
        &mut self,
        request: ActionRequest<ExecuteSubgoal::Action>,
        controller: &mut Controller,
    ) -> Result<()> {
        match request {
            ActionRequest::Result(request) => self.server.handle_result_request(request),
            ActionRequest::Cancel(request) => {
                for id in self.server.handle_cancel(request) {
                    self.next.take_if(|goal| goal.id == id);
                    self.running.take_if(|goal| goal.id == id).inspect(|_| controller.set_task(None));
                    self.finish(&id, Ending::Canceled, "the goal was canceled")?;
                }
            }
            ActionRequest::Goal(request) => {
                let (_, ExecuteSubgoal::Goal { episode, instruction, subgoal, start, .. }) = Server::goal_of(&request);
                let id = self.server.accept(request)?;
                let subgoal: Subgoal = match from_r2r(&subgoal) {
                    Ok(subgoal) => subgoal,
                    Err(error) => return self.finish(&id, Ending::Aborted, &format!("{error:#}")),
                };
                let texts = Texts { instruction, subgoal: subgoal.text.clone(), words: String::new() };
                let goal = Goal { id, episode, subgoal, start: start.first().map(to_stamp), texts };
                if let Some(replaced) = self.next.replace(goal) {
                    self.finish(&replaced.id, Ending::Aborted, "a new goal came before it began")?;
                }
            }
        }
        Ok(())
    }

    /// Starts the next goal if it is due. Says why the running one has no prompt yet, if so.
    pub fn update(&mut self, controller: &mut Controller, robot_time: Stamp) -> Result<Option<String>> {
        if let Some(goal) = self.next.take_if(|goal| goal.start.is_none_or(|start| start <= robot_time)) {
            self.begin(goal, controller)?;
        }
        let unworded =
            self.running.as_mut().filter(|goal| self.embodiment.takes(Text::Words) && goal.texts.words.is_empty());
        let Some(goal) = unworded else { return Ok(None) };
        let words = match gamma_harness::check_pack(&self.pack, &self.window) {
            _ if self.window.tick.episode != goal.episode => Err("no window of this episode has come".into()),
            Ok(()) => self.pack.in_words(&goal.subgoal, &self.window),
            Err(error) => Err(error.to_string()),
        };
        Ok(words.map(|words| goal.texts.words = words).err())
    }

    fn begin(&mut self, mut goal: Goal, controller: &mut Controller) -> Result<()> {
        let mut goes_on = false;
        if let Some(last) = self.running.take() {
            let is_alike =
                last.subgoal.step.as_ref().zip(goal.subgoal.step.as_ref()).is_some_and(|(a, b)| a.is_same_action(b));
            let is_same_step = last.episode == goal.episode && last.subgoal.plan_step == goal.subgoal.plan_step;
            if is_alike && is_same_step {
                goal.texts.words.clone_from(&last.texts.words);
                goes_on = goal.texts.prompt(&self.embodiment) == last.texts.prompt(&self.embodiment);
            }
            let is_done = last.episode == goal.episode && last.subgoal.plan_step < goal.subgoal.plan_step;
            let ending = if is_done { Ending::Succeeded } else { Ending::Aborted };
            self.finish(&last.id, ending, &format!("\"{}\" has replaced it", goal.subgoal.text))?;
        }
        if goal.subgoal.step.is_none() {
            controller.set_task(None);
            return self.finish(&goal.id, Ending::Succeeded, "no step is left");
        }
        if !goes_on {
            controller.set_task(Some(Task::Subgoal { episode: goal.episode.clone() }));
        }
        self.running = Some(goal);
        Ok(())
    }

    pub fn feed_back(&self, hold: &str) -> Result<()> {
        self.running
            .iter()
            .try_for_each(|goal| self.server.feed_back(&goal.id, ExecuteSubgoal::Feedback { hold: hold.into() }))
    }

    pub fn abort(&mut self, why: &str) -> Result<()> {
        [self.running.take(), self.next.take()]
            .into_iter()
            .flatten()
            .try_for_each(|goal| self.finish(&goal.id, Ending::Aborted, why))
    }

    fn finish(&mut self, id: &UUID, ending: Ending, reason: &str) -> Result<()> {
        self.server.finish(id, ending, ExecuteSubgoal::Result { reason: reason.into() })
    }
}
