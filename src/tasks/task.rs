//! An instruction, understood.

use crate::{
    form::{Form, Node, Part},
    own_task::OwnTask,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Task(pub(crate) Form);

impl Task {
    /// The index of the pack's task that it is, if it is one.
    pub fn listed(&self) -> Option<usize> {
        match self.own() {
            Some(OwnTask::Listed { index, .. }) => Some(*index),
            _ => self.0.parts.first()?.listed,
        }
    }

    /// The pack's own steps, if that is all there is to it.
    pub(crate) fn own(&self) -> Option<&OwnTask> {
        match &self.0.parts[..] {
            [Part { nodes, number: 0, .. }] => match &nodes[..] {
                [Node::Own(task)] => Some(task),
                _ => None,
            },
            _ => None,
        }
    }
}
