//! Stamps, and sampling a camera by them.

#![allow(clippy::unwrap_used)]

mod grid;
mod stamp;
