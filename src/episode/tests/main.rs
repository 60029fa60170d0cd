//! The conductor, on a virtual clock.

#![allow(clippy::unwrap_used)]

mod conductor;
