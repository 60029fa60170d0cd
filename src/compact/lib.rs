//! The `compact` detector: objects as peaks of a heat map (CenterNet; Zhou et al., 2019), at 0.3 GMAC for 256x256.
//!
//! `gamma-models` trains it through libtorch, and its tests compare the two. A [`Frozen`] reads the [`Weights`], and detects.
//!
//! It detects on convolutions of our own, so that a robot needs no libtorch, which is also slower on so small a
//! network.

mod class_box;
mod frozen;
pub mod layout;
pub mod peaks;
pub mod weights;

pub use class_box::ClassBox;
pub use frozen::{Frozen, check_size};
pub use weights::Weights;
