//! The kinds of QoS that gamma's own topics have.

use r2r::QosProfile;

#[derive(Clone, Copy)]
pub enum Delivery {
    /// Every message, to those who join late too.
    Ticks,
    /// The same, for a topic with up to two messages a tick.
    TicksInTwoParts,
    /// The last message, to those who join late too.
    Latched,
    /// Only to those who are listening.
    Volatile,
    /// The same, and one that is lost is not worth sending again once there is a newer.
    Newest,
}

impl Delivery {
    pub fn qos(self) -> QosProfile {
        match self {
            Self::Ticks => QosProfile::default().reliable().transient_local().keep_last(128),
            Self::TicksInTwoParts => Self::Ticks.qos().keep_last(256),
            Self::Latched => QosProfile::default().reliable().transient_local().keep_last(1),
            Self::Volatile => QosProfile::default().reliable().volatile().keep_last(128),
            Self::Newest => QosProfile::default().reliable().volatile().keep_last(1),
        }
    }
}
