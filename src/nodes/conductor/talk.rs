//! The services in plain words: reading an instruction back, and what the operator says during an episode.

use std::{collections::VecDeque, sync::Arc};

use gamma_bank::{Bank, event::Event};
use gamma_episode::{Conductor, Episode};
use gamma_harness::sayings::Listener;
use gamma_tasks::{
    conversation::is_an_ending,
    instruction::{MAX_INSTRUCTION_CHARS, numbered, read_back},
    pack::Pack,
};
use gamma_world::window::Window;
use r2r::{ServiceRequest, gamma_ros::srv::Say};

use super::planning::Understood;

pub type Request = ServiceRequest<Say::Service>;

pub struct Talk {
    pack: Arc<Pack>,
    listener: Listener,
    /// Each waits for its line in the bank, which is its answer. They come in the same order.
    waiting: VecDeque<Request>,
    /// The episode whose task the operator has changed, and that task in words.
    amended: Option<(String, String)>,
}

fn respond(request: Request, outcome: Result<String, String>) {
    let success = outcome.is_ok();
    // A client that has gone needs no answer.
    let _ =
        request.respond(Say::Response { success, message: outcome.unwrap_or_else(|why| why), is_a_models_plan: false });
}

impl Talk {
    pub fn new(pack: Arc<Pack>) -> Self {
        Self { listener: Listener::new(Arc::clone(&pack)), pack, waiting: VecDeque::new(), amended: None }
    }

    pub fn read_back(&self, request: Request, understood: Understood) {
        let steps = understood.and_then(|plan| {
            let steps = read_back(Some(&self.pack), plan.as_ref().unwrap_or(&request.message.text));
            Ok((numbered(&steps.map_err(|why| why.to_string())?), plan.is_some()))
        });
        match steps {
            Ok((message, is_a_models_plan)) => {
                let _ = request.respond(Say::Response { success: true, message, is_a_models_plan });
            }
            Err(why) => respond(request, Err(why)),
        }
    }

    pub fn say(&mut self, request: Request, conductor: &mut Conductor) {
        let words = &request.message.text;
        if words.chars().count() > MAX_INSTRUCTION_CHARS {
            return respond(request, Err(format!("that is over the limit of {MAX_INSTRUCTION_CHARS} characters")));
        }
        if is_an_ending(&self.pack, words) {
            return respond(request, conductor.conclude().map(|()| "the episode ends with this task".into()));
        }
        match conductor.say(words) {
            Ok(()) => self.waiting.push_back(request),
            Err(why) => respond(request, Err(why)),
        }
    }

    /// `bank` is that of the tick whose window this is.
    pub fn handle_tick(&mut self, window: &Window, bank: &Bank) {
        for line in bank.new_lines().iter().filter(|line| line.entry.event.is_a_saying()) {
            self.listener.follow(window, bank);
            let is_understood = match &line.entry.event {
                Event::Replied(words) => {
                    self.listener.hear(words).is_ok_and(|heard| heard.reply.is_ok() && heard.event == line.entry.event)
                }
                _ => {
                    self.amended = self.listener.amended_instruction().map(|it| (window.tick.episode.clone(), it));
                    true
                }
            };
            if let Some(request) = self.waiting.pop_front() {
                let text = line.entry.text.clone();
                respond(request, if is_understood { Ok(text) } else { Err(text) });
            }
        }
    }

    pub fn handle_episode(&mut self, episode: &Episode) {
        if !episode.is_running() {
            self.waiting.drain(..).for_each(|request| respond(request, Err("the episode has ended".into())));
        }
    }

    /// The episode as the executor is told of it. A policy that reads the instruction must not get an outdated one.
    pub fn for_the_executor(&self, episode: &Episode) -> Episode {
        match &self.amended {
            Some((id, instruction)) if *id == episode.id => {
                Episode { instruction: instruction.clone(), ..episode.clone() }
            }
            _ => episode.clone(),
        }
    }
}
