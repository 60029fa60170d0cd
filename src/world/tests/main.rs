//! Stamps, and sampling a camera by them.

#![allow(clippy::unwrap_used)]

mod clock;
mod grid;
mod stamp;
