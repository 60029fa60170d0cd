//! What Baton is asked to do.

use gamma_bank::step::Subgoal;

#[derive(Clone, Debug)]
pub struct Goal {
    pub instruction: String,
    pub subgoal: Subgoal,
    /// The plan's steps after this one.
    pub remaining: Vec<Subgoal>,
}
