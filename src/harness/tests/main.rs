//! The layers from the window to the decision, driven through its public interface on a virtual clock.

#![allow(clippy::unwrap_used)]

mod absence;
mod answers;
mod bench;
mod camera;
mod conversation;
mod cups;
mod drawn;
mod forms;
mod goals;
mod grammar;
mod handling;
mod hands;
mod honesty;
mod identity;
mod known_mistakes;
mod models_plan;
mod models_word;
mod packs;
mod predicates;
mod properties;
mod recovery;
mod rivals;
mod strokes;
mod table;
mod timing;
mod tracks;
mod verbs;
mod verdicts;
