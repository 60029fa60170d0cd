//! Understanding an instruction: as one of the pack's own tasks, or else by the grammar.

use crate::{
    form::{self, Form, Node, Part, ReadStep},
    grammar::{self, Misreading},
    numbers,
    own_task::OwnTask,
    pack::Pack,
    plan,
    script::PlanError,
    spec::{Filler, Hand, Slots, Verb},
    template,
};
pub use crate::{matching::words, task::Task};

pub const MAX_INSTRUCTION_CHARS: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub enum InstructionError {
    #[error("the instruction has {0} characters, and the limit is {MAX_INSTRUCTION_CHARS}; shorten it")]
    TooLong(usize),
    /// `nearest` is empty, or lists the patterns of the pack that are most like the instruction.
    #[error("{why}{nearest}")]
    Misread { why: Misreading, nearest: String },
    #[error("the instruction is refused: {}", .0.0)]
    Unplannable(#[from] PlanError),
}

impl InstructionError {
    /// Whether a model may yet make a plan of the instruction.
    pub fn is_beyond_the_grammar(&self) -> bool {
        let Self::Misread { why, .. } = self else { return false };
        !matches!(why, Misreading::Empty | Misreading::Prohibition(_) | Misreading::Contradiction(_))
    }
}

impl From<Misreading> for InstructionError {
    fn from(why: Misreading) -> Self {
        Self::Misread { why, nearest: String::new() }
    }
}

/// An instruction's steps as a person reads them. With no pack, any noun will do.
pub fn read_back(pack: Option<&Pack>, instruction: &str) -> Result<Vec<ReadStep>, InstructionError> {
    let form = match pack {
        Some(pack) => pack.task(instruction)?.0,
        None => {
            check_length(instruction)?;
            let mut form = Form::default();
            let nodes = grammar::read_into(None, instruction, &mut form)?;
            Form { parts: vec![Part { nodes, ..Part::default() }], ..form }
        }
    };
    Ok(form::sketch(pack, &form, None)?)
}

/// One a line.
pub fn numbered(steps: &[ReadStep]) -> String {
    (1..).zip(steps).map(|(number, step)| format!("{number:>3}. {step}\n")).collect()
}

pub(crate) fn check_length(text: &str) -> Result<(), InstructionError> {
    match text.chars().count() {
        length if length > MAX_INSTRUCTION_CHARS => Err(InstructionError::TooLong(length)),
        _ => Ok(()),
    }
}

impl Pack {
    /// Letter case, spacing and punctuation do not matter, and "2" is as good as "two".
    pub fn task(&self, instruction: &str) -> Result<Task, InstructionError> {
        let mut form = Form::default();
        self.add_part(instruction, &mut form, 0)?;
        Ok(Task(form))
    }

    /// Adds an instruction to those that `form` has.
    pub(crate) fn add_part(&self, instruction: &str, form: &mut Form, number: usize) -> Result<(), InstructionError> {
        check_length(instruction)?;
        let said = words(instruction);
        if let Some((index, slots)) = self.listed(&said) {
            return self.add_listed(index, slots, form, number);
        }
        let mut read = form.clone();
        let outcome = self.add_read(instruction, &mut read, Part { number, ..Part::default() });
        match (self.spelled(&said), outcome) {
            (Some(steps), outcome) if self.goes_as_spelled(&steps, outcome.as_ref().map(|()| &read)) => {
                form.parts.push(Part { number, nodes: vec![Node::Own(OwnTask::Spelled(steps))], listed: None });
            }
            (_, Err(InstructionError::Misread { why, .. })) => {
                let nearest = self.nearest(&said);
                let heading = if nearest.is_empty() { "" } else { ". The pack's nearest tasks are:" };
                return Err(InstructionError::Misread { why, nearest: format!("{heading}{nearest}") });
            }
            (_, outcome) => {
                outcome?;
                *form = read;
            }
        }
        Ok(())
    }

    pub(crate) fn add_listed(
        &self,
        index: usize,
        slots: Slots,
        form: &mut Form,
        number: usize,
    ) -> Result<(), InstructionError> {
        let task = &self.spec().tasks[index];
        let Some(means) = &task.means else {
            form.parts.push(Part { number, nodes: vec![Node::Own(OwnTask::Listed { index, slots })], listed: None });
            return Ok(());
        };
        let say = |part: &template::Part| match part {
            template::Part::Text(text) => text.clone(),
            template::Part::Slot(slot) | template::Part::Point(slot) | template::Part::Words(slot) => {
                match slots.get(slot) {
                    Some(Filler::Number(number)) => numbers::spelt_for(&task.slots[slot], *number),
                    Some(Filler::Name(name)) => name.clone(),
                    None => String::new(),
                }
            }
        };
        let plain: String = means.parts().iter().map(say).collect();
        self.add_read(&plain, form, Part { number, nodes: vec![], listed: Some(index) })
    }

    fn add_read(&self, instruction: &str, form: &mut Form, part: Part) -> Result<(), InstructionError> {
        let nodes = grammar::read_into(Some(self), instruction, form)?;
        form.parts.push(Part { nodes, ..part });
        // Reading it back counts its steps.
        form::sketch(Some(self), &Form { parts: form.parts[form.parts.len() - 1..].into(), ..form.clone() }, None)?;
        Ok(())
    }

    /// Whether sentences that were spelt out are done just so, and not as the grammar has `read` them. A form is better
    /// where it adds a pick or a put that they lack, and where it gives the same steps, as it can be corrected.
    fn goes_as_spelled(&self, spelled: &[(String, Slots)], read: Result<&Form, &InstructionError>) -> bool {
        let verb = |(name, _): &(String, Slots)| self.spec().verbs.get(self.spec().sentences[name].verbs.first()?);
        let Some(verbs) = spelled.iter().map(verb).collect::<Option<Vec<_>>>() else { return true };
        let hand_after =
            |hand: Hand, verb: &&Verb| verb.before.is_none_or(|it| it == hand).then(|| verb.after.unwrap_or(hand));
        let lacks_no_step = verbs.iter().try_fold(Hand::Empty, hand_after).is_some();
        let Ok(form) = read else { return lacks_no_step };
        let last = Task(Form { parts: form.parts[form.parts.len() - 1..].into(), ..form.clone() });
        let names = spelled.iter().map(|(name, _)| name);
        lacks_no_step && !plan::outline(self, &last).is_ok_and(|steps| steps.iter().map(|it| &it.sentence).eq(names))
    }
}
