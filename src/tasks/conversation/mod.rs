//! What the operator says during a run: a correction, the next instruction, or a question.
//!
//! Each becomes a line of the bank, and the task follows from the first instruction and those lines alone.

mod answers;
mod correcting;

use std::sync::Arc;

use gamma_bank::{
    Bank,
    beliefs::{Beliefs, Told},
    event::Event,
};
use gamma_world::object::Object;

use crate::{
    form::{self, Form, Node, ReadStep},
    grammar::{self, Saying},
    instruction::{InstructionError, MAX_INSTRUCTION_CHARS, Task, check_length},
    pack::Pack,
};

/// Corrections and further instructions in one episode. Each keeps what the bank said as it came.
pub const MAX_TOLD: usize = 100;
/// A line reads back no more steps than this.
const READ_STEPS: usize = 12;

/// What becomes of the operator's words.
#[derive(Clone, Debug, PartialEq)]
pub struct Heard {
    pub event: Event,
    /// The steps that are now to be done, or the answer. The error says why the words are refused.
    pub reply: Result<String, String>,
}

impl Heard {
    /// Its line in the bank.
    pub fn line(&self, pack: &Pack) -> String {
        let said = pack.line(&self.event).unwrap_or_default();
        match &self.reply {
            Ok(reply) => format!("{said} — {reply}"),
            Err(why) => format!("{said} — refused: {}", one_line(why)),
        }
    }
}

/// Whether the words are "that's all", which ends an episode that stays open.
pub fn is_an_ending(pack: &Pack, words: &str) -> bool {
    check_length(words).is_ok() && grammar::kind_of(pack, words) == Saying::Ending
}

/// `held` is what the hand holds.
pub fn hear(pack: &Pack, task: &Task, bank: &Bank, words: &str, held: Option<Object>) -> Heard {
    let refused = |words: &str, why: String| Heard { event: Event::Replied(words.into()), reply: Err(why) };
    if let Err(why) = check_length(words) {
        return refused(&one_line(&words.chars().take(MAX_INSTRUCTION_CHARS).collect::<String>()), why.to_string());
    }
    let (words, beliefs) = (one_line(words), bank.beliefs());
    let is_a_restart = match grammar::kind_of(pack, &words) {
        Saying::Question => {
            return Heard { reply: answers::answer(pack, task, bank, &words), event: Event::Replied(words) };
        }
        Saying::Ending => return refused(&words, "only a finished episode that stays open is ended so".into()),
        Saying::Halt => {
            return refused(
                &words,
                "words do not stop the arm; run `gamma stop`, or say what to do \"instead\"".into(),
            );
        }
        Saying::Done => return refused(&words, "to end a step, call `gamma/confirm` or post to /confirm".into()),
        _ if beliefs.told.len() >= MAX_TOLD => {
            return refused(&words, format!("an episode takes {MAX_TOLD} corrections and instructions; begin another"));
        }
        Saying::Correction => true,
        Saying::Instruction => form::evaluate(pack, &task.0, beliefs).is_ok_and(|it| it.open.is_empty()),
    };
    let told = Told { words: words.clone(), is_a_restart, before: Arc::clone(beliefs) };
    let steps = amended(pack, task, &told).and_then(|Task(form)| {
        if is_a_restart {
            return Ok(form::sketch(
                Some(pack),
                &form,
                held.as_ref().map(|held| (&*held.class, thing_for(&form, held))),
            )?);
        }
        Ok(form::sketch(Some(pack), &Form { parts: form.parts[form.parts.len() - 1..].into(), ..form }, None)?)
    });
    match steps {
        Ok(steps) if is_a_restart => {
            Heard { event: Event::Redirected { words, held }, reply: Ok(format!("now: {}", in_brief(&steps))) }
        }
        Ok(steps) => Heard { event: Event::Told(words), reply: Ok(format!("afterwards: {}", in_brief(&steps))) },
        Err(why) => refused(&words, why.to_string()),
    }
}

/// The task once these words have been said.
pub(crate) fn amended(pack: &Pack, Task(form): &Task, told: &Told) -> Result<Task, InstructionError> {
    let mut form = form.clone();
    let number = form.parts.last().map_or(0, |part| part.number) + 1;
    if !told.is_a_restart {
        pack.add_part(&told.words, &mut form, number)?;
        return Ok(Task(form));
    }
    let before: &Beliefs = &told.before;
    let evaluation = form::evaluate(pack, &form, before)?;
    form.carried = evaluation.carried;
    if grammar::kind_of(pack, &told.words) == Saying::Correction {
        correcting::correct(pack, &mut form, &evaluation.position, &told.words, number)?;
    } else {
        form.parts.clear();
        pack.add_part(&told.words, &mut form, number)?;
    }
    Ok(Task(form))
}

/// What the policy is given as the task's instruction, once the operator has changed it.
pub fn instruction_for_the_policy(pack: &Pack, task: &Task) -> Option<String> {
    let steps = form::sketch(Some(pack), &task.0, None).ok()?;
    Some(steps.into_iter().take(READ_STEPS).map(|step| step.text).collect::<Vec<_>>().join(", then "))
}

/// The thing of the form's first action, if that is the object in the hand.
fn thing_for(form: &Form, held: &Object) -> Option<form::ThingId> {
    let mut first = form.parts.first()?.nodes.first()?.clone();
    let id = Node::actions_mut(&mut first).first()?.thing;
    let thing = form.thing(id);
    match form.carried.bindings.get(&id) {
        Some(tracks) => (tracks[..] == [held.track]).then_some(id),
        None => (thing.filters.is_empty() && thing.classes == [held.class.clone()]).then_some(id),
    }
}

fn in_brief(steps: &[ReadStep]) -> String {
    let mut texts: Vec<String> = steps.iter().take(READ_STEPS).map(ReadStep::to_string).collect();
    if steps.len() > READ_STEPS {
        texts.push(format!("and {} more steps", steps.len() - READ_STEPS));
    }
    texts.join("; ")
}

fn one_line(text: &str) -> String {
    text.split(|it: char| it.is_whitespace() || it.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
