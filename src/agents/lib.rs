//! The writer and the reasoner over a language model: prompts go in, and its lines come back as claims.
//!
//! The harness treats these like any other agent's. The rules' answer goes along as a draft, which only saves time.

pub mod corpus;
mod question;
mod reader;
mod reasoner;
mod transcript;
mod writer;

pub use question::{LanguageModel, Part, Png, Question, prompts};
pub use reader::{NOTHING, Reader};
pub use reasoner::ModelReasoner;
pub use transcript::bank_of;
pub use writer::{ModelWriter, Viewer};
