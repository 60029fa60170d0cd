//! A hand that is kept from where it is sent. This needs no force sensor, and so measures no force.

use std::time::Duration;

use crate::space::Isometry;

/// A hand that goes less far in this time stands.
const STANDING: (f64, Duration) = (0.004, Duration::from_millis(200));
/// The metres that a radian counts as: about half a hand's width.
const LEVER: f64 = 0.1;

#[derive(Default)]
pub struct Resistance {
    /// Where the hand was as it fell behind or last went on, and when.
    stuck: Option<(Isometry, Duration)>,
}

impl Resistance {
    /// Whether the hand has stood for a while at over `most` metres from its command.
    /// That while is timed as in [`TrackingLimit::watch`](super::TrackingLimit::watch).
    pub fn watch(
        &mut self,
        commanded: &Isometry,
        hand: &Isometry,
        most: f64,
        now: Duration,
        measured_at: Duration,
    ) -> bool {
        let stood = self.stuck.filter(|(place, _)| distance(place, hand) < STANDING.0);
        self.stuck = (distance(commanded, hand) > most).then(|| stood.unwrap_or((*hand, now)));
        self.stuck.is_some_and(|(_, since)| measured_at >= since + STANDING.1)
    }
}

pub fn distance(a: &Isometry, b: &Isometry) -> f64 {
    (a.translation.vector - b.translation.vector).norm().max(LEVER * a.rotation.angle_to(&b.rotation))
}
