//! What a language model is asked.

use std::sync::Arc;

use gamma_bank::Bank;
use gamma_harness::agent::AgentError;
use gamma_tasks::{
    pack::Pack,
    prompt::{FRAME_MARK, Variables},
    spec::AgentRole,
};
use gamma_text::unfenced;
use gamma_world::window::Window;

pub trait LanguageModel: Send {
    /// What claims and proposals record of it.
    fn name(&self) -> &str;

    /// The greedy answer.
    fn answer(&mut self, question: Question) -> Result<Reply, AgentError>;

    /// Whether [`Self::read_ahead`] saves it any time.
    fn reads_ahead(&self) -> bool {
        false
    }

    /// The next question is likely to start as this one is. A fault shows once that is asked.
    fn read_ahead(&mut self, _start: Question) {}
}

pub struct Reply {
    pub text: String,
    /// Whether its last line ran into `max_tokens`.
    pub is_cut: bool,
}

/// It follows a line that is cut short, which could else pass for a shorter sentence.
pub(crate) const CUT_SHORT: &str = " [cut short by max_tokens]";

/// What a model that is held to a grammar may answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Allowed {
    /// The pack's sentences, as this agent says them.
    Sentences,
    /// Those, or this line.
    SentencesOr(String),
    /// A plan, in any words. No adapter is trained for that, so the base model answers.
    Plan,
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
    pub allowed: Allowed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Frame(Png),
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
        let spec = pack.spec().prompts().of(role);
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
            allowed: Allowed::Sentences,
        })
    }

    /// The start that two questions share, if they have the same system turn.
    pub(crate) fn shared_with(mut self, other: &Self) -> Option<Self> {
        let whole = self.user.iter().zip(&other.user).take_while(|(ours, theirs)| ours == theirs).count();
        let text = match (self.user.get(whole), other.user.get(whole)) {
            (Some(Part::Text(ours)), Some(Part::Text(theirs))) => {
                ours.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).map(|(it, _)| it).collect()
            }
            _ => String::new(),
        };
        self.user.truncate(whole);
        self.user.push(Part::Text(text));
        (self.system == other.system).then_some(self)
    }

    /// A NUL in the answer is replaced, as a ROS string would end there.
    pub(crate) fn ask(self, model: &mut dyn LanguageModel) -> Result<String, AgentError> {
        let Reply { text, is_cut } = model.answer(self)?;
        let ending = if is_cut && !text.ends_with('\n') { CUT_SHORT } else { "" };
        Ok(unfenced(&format!("{text}{ending}")).replace('\0', "\u{fffd}"))
    }
}
