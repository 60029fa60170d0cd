//! Asking a model for the plan of an instruction that the grammar has refused.

use gamma_harness::agent::AgentError;
use gamma_tasks::{models_plan::check_request, pack::Pack};
use gamma_text::unfenced;

use crate::question::{Allowed, LanguageModel, Part, Question, Reply};

/// An instruction of the greatest length has about 250.
const PLAN_TOKENS: usize = 320;

/// Gives an instruction that the grammar reads.
pub fn plan(pack: &Pack, model: &mut dyn LanguageModel, request: &str) -> Result<String, AgentError> {
    check_request(request).map_err(AgentError::failed)?;
    let question = Question {
        episode: String::new(),
        system: format!("{}\n{}", include_str!("planning.md"), the_bench(pack)),
        user: vec![Part::Text(request.into())],
        draft: String::new(),
        max_tokens: PLAN_TOKENS,
        allowed: Allowed::Plan,
    };
    let Reply { text, is_cut } = model.answer(question)?;
    if is_cut {
        return Err(AgentError::failed(format!(
            "the model's plan is cut short, so it may lack steps: \"{text:.200}\""
        )));
    }
    pack.accept_plan(request, &unfenced(&text).replace('\0', " ")).map_err(AgentError::failed)
}

fn the_bench(pack: &Pack) -> String {
    let mut text = String::from("The things:\n");
    for (name, class) in pack.spec().classes.iter().filter(|(_, class)| class.role.is_tracked()) {
        let group = class.group.as_ref().map_or(String::new(), |group| format!(", a {group}"));
        let fixed = if class.role.is_graspable() { "" } else { ", which cannot be picked up" };
        text += &format!("{name}{group}{fixed}\n");
    }
    text
}
