//! The writer and the reasoner over a language model: prompts go in, and its lines come back as claims.
//!
//! The harness treats these like any other agent's. The rules' answer goes along as a draft, which only saves time.

pub mod corpus;
mod legibility;
mod planning;
mod question;
mod reader;
mod reasoner;
mod transcript;
mod viewer;
mod writer;

pub use legibility::Legibility;
pub use question::{Allowed, LanguageModel, Part, Png, Question, Reply};
pub use reader::{NOTHING, Reader};
pub use reasoner::ModelReasoner;
pub use transcript::bank_of;
pub use viewer::Viewer;
pub use writer::ModelWriter;
