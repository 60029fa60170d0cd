//! The executor's subgoals. One runs until the next replaces it, as only the bank knows when a step is done.

use std::{collections::VecDeque, sync::Arc};

use gamma_arm::{
    control::{Controller, Obstacle, Task},
    embodiment::{Embodiment, Image, Text},
};
use gamma_bank::step::Subgoal;
use gamma_tasks::{describing::Flip, pack::Pack};
use gamma_world::{stamp::Stamp, window::Window};

use crate::{
    goal::{GoalResult, SubgoalGoal},
    observation::Texts,
};

struct Accepted<Id> {
    id: Id,
    episode: String,
    subgoal: Subgoal,
    start: Option<Stamp>,
    /// Its words are empty until a window gives some. They then stay, so the policy's prompt does not flicker.
    texts: Texts,
}

impl<Id> Accepted<Id> {
    /// Whether this is the same action of the same step, which the conductor has only pointed at anew.
    fn repeats(&self, last: &Self) -> bool {
        let steps = last.subgoal.step.as_ref().zip(self.subgoal.step.as_ref());
        self.episode == last.episode
            && self.subgoal.plan_step == last.subgoal.plan_step
            && steps.is_some_and(|(last, this)| last.is_same_action(this))
    }

    fn follows(&self, last: &Self) -> bool {
        self.episode == last.episode && self.subgoal.plan_step > last.subgoal.plan_step
    }
}

pub struct Subgoals<Id> {
    pack: Arc<Pack>,
    embodiment: Arc<Embodiment>,
    running: Option<Accepted<Id>>,
    /// The goal that waits for its start.
    next: Option<Accepted<Id>>,
    window: Window,
    results: VecDeque<GoalResult<Id>>,
}

impl<Id: PartialEq> Subgoals<Id> {
    pub fn new(pack: Arc<Pack>, embodiment: Arc<Embodiment>) -> Self {
        Self { pack, embodiment, running: None, next: None, window: Window::default(), results: VecDeque::new() }
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none() && self.next.is_none()
    }

    pub fn running(&self) -> Option<&Id> {
        self.running.as_ref().map(|goal| &goal.id)
    }

    pub fn texts(&self) -> Texts {
        self.running.as_ref().map(|goal| goal.texts.clone()).unwrap_or_default()
    }

    pub fn handle_window(&mut self, window: Window) {
        self.window = window;
    }

    pub fn handle_goal(&mut self, id: Id, SubgoalGoal { episode, instruction, subgoal, start, .. }: SubgoalGoal) {
        let texts = Texts { instruction, subgoal: subgoal.text.clone(), words: String::new() };
        if let Some(replaced) = self.next.replace(Accepted { id, episode, subgoal, start, texts }) {
            self.results.push_back(GoalResult::aborted(replaced.id, "a new goal came before it began"));
        }
    }

    pub fn handle_cancel(&mut self, id: &Id, controller: &mut Controller) {
        self.next.take_if(|goal| goal.id == *id);
        if self.running.take_if(|goal| goal.id == *id).is_some() {
            controller.set_task(None);
        }
    }

    pub fn abort(&mut self, why: &str) {
        for goal in self.running.take().into_iter().chain(self.next.take()) {
            self.results.push_back(GoalResult::aborted(goal.id, why));
        }
    }

    pub fn start_what_is_due(&mut self, controller: &mut Controller, robot_time: Stamp) {
        let Some(mut goal) = self.next.take_if(|goal| goal.start.is_none_or(|start| start <= robot_time)) else {
            return;
        };
        let mut keeps_the_prompt = false;
        if let Some(last) = self.running.take() {
            if goal.repeats(&last) {
                goal.texts.words.clone_from(&last.texts.words);
                keeps_the_prompt = goal.texts.prompt(&self.embodiment) == last.texts.prompt(&self.embodiment);
            }
            let has_succeeded = goal.follows(&last);
            let reason = format!("\"{}\" has replaced it", goal.subgoal.text);
            self.results.push_back(GoalResult { id: last.id, has_succeeded, reason });
        }
        if goal.subgoal.step.is_none() {
            controller.set_task(None);
            self.results.push_back(GoalResult::succeeded(goal.id, "no step is left"));
            return;
        }
        if !keeps_the_prompt {
            controller.set_task(Some(Task::Subgoal { episode: goal.episode.clone() }));
        }
        self.running = Some(goal);
    }

    /// Puts the running goal into words, if its policy takes words and it has none yet.
    pub fn find_words(&mut self) -> Result<(), Obstacle> {
        let Some(goal) = &mut self.running else { return Ok(()) };
        if !self.embodiment.takes(Text::Words) || !goal.texts.words.is_empty() {
            return Ok(());
        }
        if self.window.tick.episode != goal.episode {
            return Err(Obstacle::NoWindow);
        }
        gamma_harness::check_pack(&self.pack, &self.window).map_err(|error| Obstacle::NoWords(error.to_string()))?;
        let words = self.pack.in_flipped_words(&goal.subgoal, &self.window, flip(&self.embodiment));
        goal.texts.words = words.map_err(Obstacle::NoWords)?;
        Ok(())
    }

    /// A subgoal's words for a policy whose picture is flipped. `None` if it is not, or if no words will do.
    pub fn flipped_words(&self, subgoal: &Subgoal) -> Option<String> {
        let flip = Some(flip(&self.embodiment)).filter(|flip| *flip != Flip::default())?;
        gamma_harness::check_pack(&self.pack, &self.window).ok()?;
        self.pack.in_flipped_words(subgoal, &self.window, flip).ok()
    }

    pub fn poll_result(&mut self) -> Option<GoalResult<Id>> {
        self.results.pop_front()
    }
}

fn flip(embodiment: &Embodiment) -> Flip {
    let flip = |image: &Image| Flip { left_for_right: image.turn != image.mirror, top_for_bottom: image.turn };
    embodiment.front_images().next().map(flip).unwrap_or_default()
}
