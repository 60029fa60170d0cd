//! What a language model is asked.

use std::sync::Arc;

use gamma_bank::Bank;
use gamma_harness::agent::AgentError;
use gamma_tasks::{
    pack::Pack,
    prompt::{FRAME_MARK, Variables},
    spec::{AgentRole, PromptsSpec},
};
use gamma_world::window::Window;

pub trait LanguageModel: Send {
    /// What claims and proposals record of it.
    fn name(&self) -> &str;

    /// The greedy answer.
    fn answer(&mut self, question: Question) -> Result<String, AgentError>;
}

/// A frame as PNG, which nothing here decodes.
pub type Png = Arc<[u8]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// No answer may depend on an earlier episode, even by a cache's rounding.
    pub episode: String,
    pub system: String,
    pub user: Vec<Part>,
    pub draft: String,
    pub max_tokens: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Frame(Png),
}

#[derive(Debug, thiserror::Error)]
#[error("a model needs `prompts` in the pack; `gamma pack new` writes a set to copy")]
pub struct NoPrompts;

pub fn prompts(pack: &Pack) -> Result<&PromptsSpec, NoPrompts> {
    pack.spec().prompts.as_ref().ok_or(NoPrompts)
}

/// `detector` is the one that an agent was trained with, if it must have that.
pub fn check_detector(detector: Option<&str>, window: &Window) -> Result<(), AgentError> {
    let Some(theirs) = detector.filter(|it| *it != window.detector) else { return Ok(()) };
    let remedy = "choose that one, or set `force_adapter` (--force-adapter)";
    let ours = &window.detector;
    Err(AgentError::failed(format!("its adapter was trained with the `{theirs}` detector, not `{ours}`; {remedy}")))
}

impl Question {
    /// The reasoner's question, with no draft.
    pub fn about(pack: &Pack, instruction: &str, bank: &Bank) -> Result<Self, AgentError> {
        let variables = Variables::new(pack.spec(), instruction, bank.tick().phase, bank);
        let question = Self::new(pack, AgentRole::Reasoner, &variables, &[])?;
        Ok(Self { episode: bank.tick().episode.clone(), ..question })
    }

    pub(crate) fn new(pack: &Pack, role: AgentRole, variables: &Variables, frames: &[Png]) -> Result<Self, AgentError> {
        let spec = prompts(pack).map_err(AgentError::failed)?.of(role);
        let render = |file: &str| pack.prompt(file).render(variables).map_err(AgentError::failed);
        let user = render(&spec.user)?;
        // Every second piece stands between two marks, and is a frame's number.
        let part = |(at, piece): (usize, &str)| match piece.parse().ok().and_then(|number: usize| frames.get(number)) {
            Some(frame) if at % 2 == 1 => Part::Frame(Arc::clone(frame)),
            _ => Part::Text(piece.into()),
        };
        Ok(Self {
            episode: String::new(),
            system: render(&spec.system)?,
            user: user.split(FRAME_MARK).enumerate().map(part).collect(),
            draft: String::new(),
            max_tokens: spec.max_tokens,
        })
    }

    /// A NUL in the answer is replaced, as a ROS string would end there.
    pub(crate) fn ask(self, model: &mut dyn LanguageModel) -> Result<String, AgentError> {
        Ok(model.answer(self)?.replace('\0', "\u{fffd}"))
    }
}
