//! The memory core, driven through its public interface on a virtual clock.

#![allow(clippy::unwrap_used)]

mod bench;
mod conductor;
mod grid;
mod handling;
mod known_mistakes;
mod language;
mod packs;
mod properties;
mod recovery;
mod stamp;
mod strokes;
mod table;
mod timing;
mod tracks;
mod verdicts;
