//! Noticing a model whose answers can never be read. The harness would do all its work, and nobody would know.

use gamma_harness::{agent::AgentError, claim::Claim};
use gamma_tasks::spec::AgentRole;

use crate::question::CUT_SHORT;

/// So many answers that cannot be read, before any that can, are no accident.
const HOPELESS_ANSWERS: usize = 3;

/// One agent's answers in one episode. `NONE` says nothing either way.
pub struct Legibility {
    role: AgentRole,
    episode: String,
    has_been_read: bool,
    unreadable: Vec<String>,
}

impl Legibility {
    pub fn of(role: AgentRole) -> Self {
        Self { role, episode: String::new(), has_been_read: false, unreadable: vec![] }
    }

    pub fn note(&mut self, episode: &str, answer: &str, is_read: bool) {
        if self.episode != episode {
            *self = Self { episode: episode.into(), ..Self::of(self.role) };
        }
        self.has_been_read |= is_read;
        if !self.has_been_read {
            self.unreadable.push(answer.into());
        }
    }

    /// A writer's answer is read if any of its lines is.
    pub fn note_claims(&mut self, episode: &str, claims: &[Claim]) {
        if let Some(first) = claims.first() {
            self.note(episode, &first.text, claims.iter().any(|claim| claim.event.is_some()));
        }
    }

    /// While the episode runs. `model` is the agent's name.
    pub fn check(&self, model: &str) -> Result<(), AgentError> {
        if self.unreadable.len() < HOPELESS_ANSWERS { Ok(()) } else { self.check_at_the_end(model) }
    }

    pub fn check_at_the_end(&self, model: &str) -> Result<(), AgentError> {
        let (Some(example), false) = (self.unreadable.first(), self.has_been_read) else { return Ok(()) };
        let remedy = if example.ends_with(CUT_SHORT) {
            "Raise its `max_tokens` in the pack"
        } else {
            "Its model may be trained on other forms of line; see docs/models.md"
        };
        Err(AgentError::failed(format!(
            "no answer of the {} `{model}` can be read: \"{example:.200}\" is none of the pack's sentences. {remedy}",
            self.role
        )))
    }
}
