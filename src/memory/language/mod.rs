//! The writer and the reasoner over a language model: prompts go in, and its lines come back as claims.
//!
//! The harness treats these like any other agent's. The rules' answer goes along as a draft, which only saves time.

mod reader;
mod reasoner;
mod transcript;
mod writer;

use std::sync::Arc;

pub use reader::{NOTHING, Reader};
pub use reasoner::ModelReasoner;
pub use transcript::bank_of;
pub use writer::{ModelWriter, Viewer};

use crate::{
    agents::AgentError,
    bank::Bank,
    pack::{FRAME_MARK, Pack, PromptSpec, PromptsSpec, Variables},
    window::Window,
};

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

/// Refuses a pack that has none.
pub fn prompts(pack: &Pack) -> Result<&PromptsSpec, &'static str> {
    pack.spec().prompts.as_ref().ok_or("a model needs `prompts` in the pack; `gamma pack new` writes a set to copy")
}

/// `detector` is the one that an agent was trained with, if it must have that.
fn check_detector(detector: Option<&str>, window: &Window) -> Result<(), AgentError> {
    let Some(theirs) = detector.filter(|it| *it != window.detector) else { return Ok(()) };
    let remedy = "choose that one, or set `force_adapter` (--force-adapter)";
    Err(format!("its adapter was trained with the `{theirs}` detector, not `{}`; {remedy}", window.detector).into())
}

impl Question {
    /// The reasoner's, with no draft.
    pub fn about(pack: &Pack, instruction: &str, bank: &Bank) -> Result<Self, AgentError> {
        let variables = Variables::new(pack, instruction, bank.tick().phase, bank);
        let question = Self::new(pack, &prompts(pack)?.reasoner, &variables, &[])?;
        Ok(Self { episode: bank.tick().episode.clone(), ..question })
    }

    fn new(pack: &Pack, spec: &PromptSpec, variables: &Variables, frames: &[Png]) -> Result<Self, AgentError> {
        let user = pack.prompt(&spec.user).render(variables)?;
        let part = |(at, piece): (usize, &str)| match piece.parse().ok().and_then(|number: usize| frames.get(number)) {
            Some(frame) if at % 2 == 1 => Part::Frame(Arc::clone(frame)),
            _ => Part::Text(piece.into()),
        };
        Ok(Self {
            episode: String::new(),
            system: pack.prompt(&spec.system).render(variables)?,
            user: user.split(FRAME_MARK).enumerate().map(part).collect(),
            draft: String::new(),
            max_tokens: spec.max_tokens,
        })
    }

    /// A ROS string ends at a NUL.
    fn ask(self, model: &mut dyn LanguageModel) -> Result<String, AgentError> {
        Ok(model.answer(self)?.replace('\0', "\u{fffd}"))
    }
}
