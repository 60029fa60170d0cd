//! Choosing the detector, the writer and the reasoner. Start at [`BackEnds`].

mod agent;
pub mod chat;
mod choice;
pub mod conditions;
mod detectors;
mod kind;
mod learned;
mod served;

pub use agent::{Agent, CONTEXT, Model, ModelRequest, PRECISIONS, QWEN_MODEL, SAM3_MODEL};
pub use choice::{BackEnds, WITHOUT_TORCH, lacks_libtorch};
pub use kind::AgentKind;
pub use learned::Learned;
