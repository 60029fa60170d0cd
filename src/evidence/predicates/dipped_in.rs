//! `dipped_in`: the hand came down through the height `below`, in metres, over the target. With no pose: as `touched`.
//! Needs the hand's pose or a `hand` class.

use gamma_world::{
    geometry::nearest,
    stamp::Stamp,
    window::{Input, Presence, Track},
};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet, first_holding},
    properties::{Check, Grip, Reference, Timing, validate_radius},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DippedIn {
    target: String,
    /// The height, in metres.
    below: f64,
    radius: Option<f32>,
}

impl Check for DippedIn {
    const TIMING: Timing = Timing::Momentary;
    const DISPLACES: bool = false;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.target)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Unchanged
    }

    fn validate(&self) -> Result<(), String> {
        if !(-3.0..=3.0).contains(&self.below) {
            return Err(format!("a `below` of {} is outside -3 to 3 metres", self.below));
        }
        validate_radius(self.radius)
    }

    fn check(&self, context: &Context) -> Finding {
        let (window, below) = (context.window, self.below);
        let target = context.track(&self.target)?;
        let heights: Vec<(Stamp, f64)> =
            window.robot.iter().filter_map(|sample| Some((sample.stamp, sample.hand?.position.z))).collect();
        // A pose that has dropped out is a gap, and no reason to accept weaker evidence.
        if heights.is_empty() && !window.gaps.iter().any(|gap| gap.input == Input::Hand) {
            return context.was_touched(&self.target);
        }
        if heights.is_empty() {
            return Err(Unmet::Unknown("the hand's pose is missing".into()));
        }
        let dips = heights.windows(2).filter_map(|pair| {
            let [(_, before), (stamp, height)] = [pair[0], pair[1]];
            (before > below && height <= below && stamp > context.since).then_some(stamp)
        });
        first_holding(dips.map(|stamp| self.hand_is_over(context, target, stamp))).unwrap_or_else(|| {
            let lowest = heights.iter().map(|(_, height)| *height).fold(f64::NAN, f64::min);
            Err(Unmet::False(format!("the hand has not come down through {below:.3} m; its lowest was {lowest:.3}")))
        })
    }
}

impl DippedIn {
    /// Goes by the hand in the frame nearest to `stamp` or, with no hand in view, by whether the target is hidden.
    fn hand_is_over(&self, context: &Context, target: &Track, stamp: Stamp) -> Finding {
        let hands =
            context.views().filter_map(|view| Some((view.stamp, context.hand_near(view, target.point.into())?)));
        let radius = self.radius.unwrap_or(target.size);
        let (is_over, place) = match nearest(hands, |(seen, _)| seen.seconds_since(stamp).abs() as f32) {
            Some((_, hand)) => {
                let away = hand.distance(target.point.into());
                (away <= radius, format!("{away:.0} px from the {}; needs {radius:.0}", target.class))
            }
            None => (target.presence != Presence::Seen, format!("with the {} {}", target.class, target.presence)),
        };
        let detail = format!("the hand dipped {place}");
        if is_over { Ok((stamp, detail)) } else { Err(Unmet::False(detail)) }
    }
}
