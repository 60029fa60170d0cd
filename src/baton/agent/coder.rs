//! The paper's coding agent: a language model writes each skill as a program over the primitives.

use anyhow::{Context, Result};
use gamma_tasks::pack::Pack;
use gamma_text::unfenced;

use super::{Agent, Draft, Request, program};
use crate::{Model, SkillMemory, Subtask, decompose, lesson::Lesson};

/// The newest that the model is shown.
const FAILURES_SHOWN: usize = 12;
const QUOTED_CHARS: usize = 400;

pub struct Coder(pub Box<dyn Model>);

impl Agent for Coder {
    fn draft(&mut self, Request { subtask, is_carrying, grasp, constraints, failures }: &Request) -> Result<Draft> {
        let mut lines = vec![format!("Subtask: {}", subtask.words), format!("Objects: {:?}", subtask.slots)];
        lines.push(format!("The hand starts {}.", if *is_carrying { "with an object in it" } else { "empty" }));
        lines.extend(grasp.map(|grasp| format!("It points {grasp}.")));
        lines.extend(constraints.iter().map(|constraint| format!("For the later steps, it {constraint}.")));
        let newest = &failures[failures.len().saturating_sub(FAILURES_SHOWN)..];
        lines.extend(newest.iter().map(|&failure| Lesson::Failure(failure.clone()).to_string()));

        let answer = self.0.ask(include_str!("coder.md"), &lines.join("\n"), None)?;
        let program = unfenced(&answer);
        Ok(program::read(program, &subtask.slots).unwrap_or_else(|why| {
            let [why, program] =
                [&*why, program].map(|it| it.replace('\0', "").chars().take(QUOTED_CHARS).collect::<String>());
            Draft::Broken(format!("the program {program:?} is refused: {why}"))
        }))
    }
}

impl Coder {
    /// For an instruction that is none of the pack's. The answer counts only if the pack can read it.
    pub fn decompose(&self, pack: &Pack, memory: &SkillMemory, instruction: &str) -> Result<Vec<Subtask>> {
        let system = "Break a robot's instruction into steps. Use only the sentences given, with a class for each slot. \
            Answer with the steps alone, joined by \", then \".";
        let sentences = pack.spec().sentences_for_models().map(|(_, it)| it.in_words().to_string());
        let known: Vec<&String> = memory.by_subject().into_keys().filter(|it| it.len() == 1).flatten().collect();
        let user = format!(
            "Sentences: {:?}\nClasses: {:?}\nExplored before: {known:?}\nInstruction: {instruction:?}",
            sentences.collect::<Vec<_>>(),
            pack.spec().classes.keys().collect::<Vec<_>>()
        );
        decompose(pack, unfenced(&self.0.ask(system, &user, None)?)).context("the model's steps are not the pack's")
    }
}
