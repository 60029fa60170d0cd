//! What was measured: stamps, geometry, detections, tracks, hands, and the [`window::Window`] that holds one tick's.
//!
//! This is the first of the layers in `docs/architecture.md`. None of them, up to the episode, reads a clock, a socket
//! or a file. So the same windows give the same bank, bit for bit, in the live graph, in a replay and in a test.

pub mod classes;
pub mod detector;
pub mod geometry;
pub mod object;
pub mod perception;
pub mod sampling;
pub mod side;
pub mod space;
pub mod stamp;
pub mod window;
