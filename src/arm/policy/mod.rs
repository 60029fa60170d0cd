//! openpi's policy protocol: msgpack over a websocket, one reply to each request.

mod client;
mod metadata;
mod wire;

pub use client::{Client, Patience};
pub use wire::{Request, actions};

/// A reply's actions, a row for each step.
pub type Chunk = Vec<Vec<f64>>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PolicyError {
    /// It may pass, so the arm holds and the client tries again.
    #[error("{0}")]
    Unavailable(String),
    /// The same request would fail again.
    #[error("{0}")]
    Failed(String),
}
