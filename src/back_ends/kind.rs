//! The back ends of the writer and of the reasoner.

use anyhow::{Context, Result};
use gamma_harness::built_in::{PlanReasoner, RulesWriter};
use gamma_tasks::spec::AgentRole;
use gamma_text::suggestion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentKind {
    /// The `rules` writer or the `plan` reasoner, which need no model.
    BuiltIn,
    /// Qwen3.5, in this process.
    Qwen,
    /// A model on an OpenAI-style server.
    OpenAi,
}

impl AgentKind {
    const ALL: [Self; 3] = [Self::BuiltIn, Self::Qwen, Self::OpenAi];

    /// As flags, parameters and records spell it.
    pub const fn name(self, role: AgentRole) -> &'static str {
        match (self, role) {
            (Self::BuiltIn, AgentRole::Writer) => RulesWriter::NAME,
            (Self::BuiltIn, AgentRole::Reasoner) => PlanReasoner::NAME,
            (Self::Qwen, _) => "qwen",
            (Self::OpenAi, _) => "openai",
        }
    }

    pub const fn names(role: AgentRole) -> [&'static str; 3] {
        [Self::BuiltIn.name(role), Self::Qwen.name(role), Self::OpenAi.name(role)]
    }

    pub fn parse(role: AgentRole, name: &str) -> Result<Self> {
        let kind = Self::ALL.into_iter().find(|kind| kind.name(role) == name);
        kind.with_context(|| format!("`{name}` is no {role}; {}", suggestion(name, Self::names(role))))
    }

    pub fn is_a_model(self) -> bool {
        self != Self::BuiltIn
    }
}
