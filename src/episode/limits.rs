//! What the conductor puts up with.

use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Limits {
    /// The nodes without which no episode runs.
    pub required_nodes: Vec<String>,
    /// How long one of them may be silent.
    pub node_timeout: Duration,
    /// How old a subgoal's window may be.
    pub stale_after: Duration,
    /// How many windows may wait for their decision.
    pub max_backlog: usize,
    /// Whether a step stays in force until its executor has answered, as Baton's must.
    pub awaits_results: bool,
}
