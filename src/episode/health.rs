//! A node's heartbeat.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Health {
    pub node: String,
    /// The last episode that it has heard of.
    pub episode: String,
    /// Why it cannot go on with that episode.
    pub fault: String,
    /// Whether that episode was running, as far as it has heard.
    pub is_running: bool,
    /// Why the arm must hold until this node can go on.
    pub hold: String,
    /// A number that differs for each start of the node.
    pub instance: u64,
}
