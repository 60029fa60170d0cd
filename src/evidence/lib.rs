//! The predicates that complete a sentence. Each is a file in `predicates/`, and `docs/parameters.md` describes each.

mod context;
mod evidence;
mod footing;
mod grasps;
mod grip_motions;
mod necessary;
mod placement;
mod predicates;
mod properties;
mod strokes;

pub use context::Context;
pub use evidence::{Evidence, MODELS_WORD, Unmet, all_held_at, is_a_models_word, is_the_operators_word, summary};
pub use grasps::shows_a_lift;
pub use necessary::Necessary;
pub use placement::supports_of;
pub use predicates::{Predicate, is_prediction, judge_all};
pub use properties::{Grip, Reference, Standing, Timing};
