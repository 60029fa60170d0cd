//! What the executor and Baton make of a robot's messages.

pub mod eyes;
pub mod observation;
pub mod wrist;
