//! Checking a model's plan for an instruction that the grammar has refused. The plan is in the grammar's own words, so
//! every stage reads it into the same task form, and a replay needs no model.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    form::{self, Node},
    instruction::InstructionError,
    lexicon::{
        tokens::words_of,
        words::{self, is_in},
    },
    pack::Pack,
    script::PlanError,
};

/// A model begins its answer with this if the pack's things and verbs cannot do what is asked.
pub const DECLINED: &str = "CANNOT";
/// Besides the grammar's own small words, these join a verb to its things.
const JOINING: &str = "and with of from to for around over across along through into onto on in at";

static LIST_MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:[-*•]|[0-9]+[.)])\s+").expect("it is a pattern"));

/// A line that belongs to the condition on the line before.
static ALTERNATIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i); then (otherwise|else)\b").expect("it is a pattern"));

#[derive(Debug, thiserror::Error)]
pub enum BadPlan {
    #[error("the model has no plan for it: {0}")]
    Declined(String),
    #[error("\"{0}\" may forbid something, and gamma cannot verify that a plan keeps to that; say only what to do")]
    Prohibition(String),
    #[error("the model's plan, \"{plan:.300}\", is refused: {why}")]
    Refused { plan: String, why: String },
}

/// Before a model is asked.
pub fn check_request(request: &str) -> Result<(), BadPlan> {
    let negation = words_of(request).into_iter().find(|word| is_in(words::NEGATIONS, word));
    negation.map_or(Ok(()), |word| Err(BadPlan::Prohibition(word)))
}

impl Pack {
    /// `answer` has a step a line. Gives them as one instruction, which [`Pack::task`] takes.
    pub fn accept_plan(&self, request: &str, answer: &str) -> Result<String, BadPlan> {
        if let Some((_, why)) = answer.split_once(DECLINED) {
            let why = why.trim_matches(|it: char| it == ':' || it == '*' || it.is_whitespace());
            return Err(BadPlan::Declined(format!(
                "{:.300}",
                if why.is_empty() { "it does not say why" } else { why }
            )));
        }
        let step = |line: &str| {
            LIST_MARK.replace(line.trim(), "").replace("**", "").trim_end_matches(['.', ',', ';']).to_owned()
        };
        let steps: Vec<String> = answer.lines().map(step).filter(|step| !step.is_empty()).collect();
        let plan = ALTERNATIVE.replace_all(&steps.join("; then "), ", $1").into_owned();
        match self.check_plan(request, &plan) {
            Ok(()) => Ok(plan),
            Err(why) => Err(BadPlan::Refused { plan, why }),
        }
    }

    fn check_plan(&self, request: &str, plan: &str) -> Result<(), String> {
        let form = match self.task(plan) {
            Ok(task) => task.0,
            Err(InstructionError::Misread { why, .. }) => return Err(why.to_string()),
            Err(other) => return Err(other.to_string()),
        };
        let mut unverified = vec![];
        for node in form.parts.iter().flat_map(|part| &part.nodes) {
            node.visit(&mut |node| {
                if let Node::Unverified(words) = node {
                    unverified.push(words);
                }
            });
        }
        unverified.into_iter().try_for_each(|step| self.check_unverified(request, step))?;
        form::check_preconditions(self, &form).map_err(|PlanError(why)| format!("it skips a precondition: {why}"))
    }

    /// The grammar passes such a step on unread. A model may choose its verb, but its things must be the pack's or the
    /// operator's.
    fn check_unverified(&self, request: &str, step: &str) -> Result<(), String> {
        let (asked, said) = (words_of(request), words_of(step));
        let is_a_thing = |word: &String| {
            let is_named = |word: &String| self.lexicon().names.iter().any(|name| name.words.contains(word));
            let is_on_any_bench = [words::BENCHES, words::REGIONS].iter().any(|it| is_in(it, word));
            is_on_any_bench || asked.contains(word) || is_named(word) || words::singulars(word).any(|it| is_named(&it))
        };
        let lists = [JOINING, words::PRONOUNS, words::ARTICLES, words::QUANTIFIERS, words::PARTICLES, words::MANNERS];
        let is_small = |word: &String| lists.iter().any(|list| is_in(list, word));
        let telling: Vec<&String> = said.iter().skip(1).filter(|word| !is_small(word)).collect();
        match telling.iter().find(|word| !is_a_thing(word)) {
            Some(unknown) => Err(format!("neither the pack nor the instruction has the \"{unknown}\" of \"{step}\"")),
            None if telling.is_empty() => Err(format!("\"{step}\" names nothing to act on")),
            None => Ok(()),
        }
    }
}
