//! What the training of a `compact` detector takes and gives.

use gamma_storage::files::MEGABYTE;

use super::{Labelled, Score};

pub const MAX_WEIGHT_BYTES: u64 = 64 * MEGABYTE;

pub struct Training {
    pub steps: u32,
    pub batch: u32,
    pub seed: u64,
    pub device: String,
    /// The share of frames that is held out. They are the last, as neighbouring frames are too alike to test on.
    pub held_out: f64,
    /// The bytes of weights to go on from.
    pub earlier: Option<Vec<u8>>,
}

pub struct Trained {
    pub weights: Vec<u8>,
    pub score: Score,
    /// The held-out frames, with the boxes that the new detector finds in them.
    pub held_out: Vec<Labelled>,
}
