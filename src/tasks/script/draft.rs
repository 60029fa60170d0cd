//! Steps as a plan gives them, before their objects are looked up in the bank.

use gamma_bank::beliefs::{Beliefs, Place};
use gamma_world::object::Object;
use indexmap::IndexMap;

use crate::spec::Filler;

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
}

/// An object in the bank, or why there is none.
pub type Lookup = Result<Object, String>;

/// The objects of these classes that are not gone.
pub fn present<'a>(beliefs: &'a Beliefs, classes: &'a [&str]) -> impl Iterator<Item = &'a Object> {
    let present = beliefs.objects.iter().filter(|belief| belief.place != Place::Gone);
    present.map(|belief| &belief.object).filter(|object| classes.contains(&object.class.as_str()))
}

/// The first of them. `name` is what the plan calls those classes.
pub fn find(beliefs: &Beliefs, name: &str, classes: &[&str]) -> Lookup {
    present(beliefs, classes).next().cloned().ok_or_else(|| format!("the bank shows no {name}"))
}
