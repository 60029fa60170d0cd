//! What the operator says in words becomes a line of the bank, with gamma's reply.

use std::sync::Arc;

use gamma_bank::{
    Bank,
    beliefs::Beliefs,
    line::{Entry, Source},
};
use gamma_tasks::{
    conversation::{self, Heard},
    pack::Pack,
    planner::{Plan, Planner},
    script::PlanError,
    spec::Need,
};
use gamma_world::{object::Object, window::Window};

use crate::witness::{Witness, lets_go, taken_by};

/// `window` is the newest, and `bank` has its lines.
pub(crate) fn hear(
    pack: &Pack,
    plan: &mut Plan,
    window: &Window,
    bank: &Bank,
    words: &str,
) -> Result<Heard, PlanError> {
    let held = in_the_hand(&Witness { pack, window, beliefs: bank.beliefs() });
    Ok(conversation::hear(pack, plan.task(bank.beliefs())?, bank, words, held))
}

/// Hears the operator as the harness will, for whoever takes the operator's words and must reply to them.
pub struct Listener {
    planner: Planner,
    /// The newest window, and the bank with its lines and with those of all that has been heard since.
    last: Option<(Window, Bank)>,
}

impl Listener {
    pub fn new(pack: Arc<Pack>) -> Self {
        Self { planner: Planner::new(pack), last: None }
    }

    pub fn follow(&mut self, window: &Window, bank: &Bank) {
        self.last = Some((window.clone(), bank.clone()));
    }

    pub fn hear(&mut self, words: &str) -> Result<Heard, String> {
        let pack = Arc::clone(self.planner.pack());
        let (window, bank) = self.last.as_mut().ok_or("the episode's first frame has yet to come")?;
        let plan = self.planner.plan(&window.instruction).map_err(|why| why.to_string())?;
        let heard = hear(&pack, plan, window, bank, words).map_err(|why| why.to_string())?;
        if heard.reply.is_ok() {
            bank.append(&window.tick, &[entry(&pack, window, heard.clone())]);
        }
        Ok(heard)
    }

    /// The task in words, if the operator has changed it since the episode began.
    pub fn amended_instruction(&mut self) -> Option<String> {
        let pack = Arc::clone(self.planner.pack());
        let (window, bank) = self.last.as_ref().filter(|(_, bank)| !bank.beliefs().told.is_empty())?;
        let task = self.planner.plan(&window.instruction).ok()?.task(bank.beliefs()).ok()?;
        conversation::instruction_for_the_policy(&pack, task)
    }
}

pub(crate) fn entry(pack: &Pack, window: &Window, heard: Heard) -> Entry {
    Entry { text: heard.line(pack), event: heard.event, happened: window.tick.end, source: Source::Operator }
}

/// With the point that it was taken from.
fn in_the_hand(witness: &Witness) -> Option<Object> {
    let Witness { pack, window, beliefs } = witness;
    let track = if witness.has(Need::Grasps) {
        window.grasps.iter().rfind(|grasp| grasp.ended.is_none())?.track?
    } else {
        last_taken(pack, beliefs)?.track
    };
    beliefs.about(track).map(|belief| belief.object.clone())
}

fn last_taken<'b>(pack: &Pack, beliefs: &'b Beliefs) -> Option<&'b Object> {
    beliefs.completed.iter().rev().take_while(|step| !lets_go(pack, step)).find_map(|step| taken_by(pack, step))
}
