//! Steps as a plan gives them, before their objects are looked up in the bank.

use gamma_bank::step::Spot;
use gamma_world::object::Object;
use indexmap::IndexMap;

use crate::{naming::Meaning, spec::Filler};

pub const MAX_STEPS: usize = 1000;

/// A fault of the pack, which more evidence will not mend.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the plan failed: {0}")]
pub struct PlanError(pub(crate) String);

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub sentence: String,
    pub fillers: IndexMap<String, Given>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    Filler(Filler),
    Object(Lookup),
    /// An object at the point that an old line has for it. As a place to put something, that point is meant.
    Remembered(Object),
    Meant(Meaning),
    Spot(Spot),
}

/// An object in the bank, or why there is none.
pub type Lookup = Result<Object, String>;
