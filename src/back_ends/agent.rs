//! How a writer or a reasoner is set up.

use gamma_tasks::spec::AgentRole;

use crate::{chat::Server, kind::AgentKind};

pub const PRECISIONS: [&str; 3] = ["auto", "f32", "bf16"];
pub const SAM3_MODEL: &str = "facebook/sam3";
pub const QWEN_MODEL: &str = "Qwen/Qwen3.5-9B";
pub const CONTEXT: &str = "8192";

/// A large model, and where it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// A folder or a hub name.
    pub name: String,
    pub device: String,
    pub precision: String,
}

/// An agent's back end, and how that uses its language model.
#[derive(Clone, Debug)]
pub struct Agent {
    pub kind: AgentKind,
    pub model: Model,
    pub context: usize,
    /// Empty for none.
    pub adapter: String,
    /// Whether the adapter is served under other conditions than it was trained for.
    pub forces_adapter: bool,
    pub is_constrained: bool,
    pub checks_drafts: bool,
    pub server: Server,
}

/// What a language model must know to serve one agent.
pub struct ModelRequest<'a> {
    pub role: AgentRole,
    pub agent: &'a Agent,
    /// Every answer that the agent can give.
    pub pattern: String,
    /// Every line of an answer.
    pub line_pattern: String,
    pub most_lines: usize,
    /// The height and width of the frames that it is shown, if any.
    pub frame: Option<[u32; 2]>,
}
