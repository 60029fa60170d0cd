//! Who drafts the next skill to try.

pub mod coder;
mod program;
pub mod search;

use anyhow::Result;

use crate::{Subtask, contract::Constraint, lesson::Failure, posture::Direction, skill::Skill};

pub struct Request<'a> {
    pub subtask: &'a Subtask,
    pub is_carrying: bool,
    /// Where the full hand points.
    pub grasp: Option<Direction>,
    /// What the later steps ask of this one.
    pub constraints: Vec<Constraint>,
    /// The subtask's failures with this grasp, oldest first.
    pub failures: Vec<&'a Failure>,
}

#[derive(Debug, PartialEq)]
pub enum Draft {
    Skill(Skill),
    /// It cannot be done with the object held so.
    OtherGrasp,
    /// Why the agent's answer is no skill.
    Broken(String),
}

pub trait Agent {
    fn draft(&mut self, request: &Request) -> Result<Draft>;
}
