//! Predicates about what the hand does.

use super::{Finding, Trial};
use crate::{
    geometry::nearest,
    stamp::Stamp,
    window::{Grasp, Input, Presence, Track},
};

/// GAMMA's figure, in metres.
pub const DEFAULT_RISE: f32 = 0.03;
/// With no hand pose, the travel in sizes that shows a lift. Closing fingers shift an object by up to 0.4.
const LIFT_TRAVEL: f32 = 0.8;

impl Trial<'_> {
    /// Newest first. With a radius, those of its class that stood that near count too.
    fn new_grasps_of(&self, track: &Track, radius: Option<f32>) -> impl Iterator<Item = &Grasp> {
        let is_near = move |it: &Track| it.class == track.class && radius >= Some(it.rest.distance(track.rest));
        let counts = move |id| id == track.id || self.window.tracks.iter().any(|it| it.id == id && is_near(it));
        let grasps = self.window.grasps.iter().rev().filter(move |grasp| grasp.track.is_some_and(counts));
        grasps.filter(|grasp| grasp.began > self.since && !grasp.slipped)
    }

    fn not_grasped(&self, track: &Track) -> String {
        let other = self
            .window
            .grasps
            .last()
            .filter(|grasp| !grasp.slipped)
            .filter(|grasp| grasp.began > self.since && grasp.track != Some(track.id));
        match other.map(|grasp| self.window.tracks.iter().find(|other| Some(other.id) == grasp.track)) {
            Some(Some(other)) => format!("the hand took the {}, not the {}", other.at_rest(), track.at_rest()),
            Some(None) => format!("the fingers closed on something, but no hand was seen at the {}", track.class),
            None => format!("the {} has not been grasped", track.at_rest()),
        }
    }

    pub(super) fn grasped(&self, slot: &str) -> Finding {
        let track = self.track(slot)?;
        let grasp = self.new_grasps_of(track, None).next().ok_or_else(|| self.not_grasped(track))?;
        Ok((grasp.began, format!("the {} has been grasped", track.class)))
    }

    /// It holds from the grasp's start, so that a release in the same window is left for the next step.
    pub(super) fn lifted(&self, slot: &str, rise: Option<f32>, radius: Option<f32>) -> Finding {
        let track = self.track(slot)?;
        let measure = |grasp: &Grasp| {
            let (got, needs, how) = match grasp.rise {
                Some(got) => (100.0 * got, 100.0 * rise.unwrap_or(DEFAULT_RISE), "cm up"),
                None => (grasp.travel, LIFT_TRAVEL * track.size, "px"),
            };
            let detail = format!("the {} has gone {got:.1} {how} in the hand; needs {needs:.1}", track.class);
            if got >= needs { Ok((grasp.began, detail)) } else { Err(detail) }
        };
        let findings = self.new_grasps_of(track, radius).map(measure);
        findings
            .reduce(|newer, older| if older.is_ok() { older } else { newer })
            .ok_or_else(|| self.not_grasped(track))?
    }

    pub(super) fn released(&self, slot: Option<&str>) -> Finding {
        let track = slot.map(|slot| self.track(slot)).transpose()?;
        let name = track.map_or("object", |track| &track.class);
        let grasps = self.window.grasps.iter().filter(|grasp| track.is_none_or(|track| grasp.track == Some(track.id)));
        let grasps = grasps.filter(|grasp| !grasp.slipped || grasp.ended != Some(grasp.began));
        let mut unspent = grasps.filter(|grasp| grasp.ended.is_none_or(|ended| ended > self.since));
        match unspent.clone().find_map(|grasp| grasp.ended.filter(|_| !grasp.slipped)) {
            Some(ended) => Ok((ended, format!("the hand has let go of the {name}"))),
            None => Err(match unspent.next_back() {
                Some(grasp) if grasp.slipped => format!("the {name} slipped from the fingers"),
                Some(_) => format!("the {name} is still in the hand"),
                None => format!("no {name} has been in the hand"),
            }),
        }
    }

    pub(super) fn touched(&self, slot: &str) -> Finding {
        let track = self.track(slot)?;
        let touched = track.touched_at.ok_or_else(|| format!("no hand has stopped at the {}", track.at_rest()))?;
        self.fresh(touched, format!("the hand has been at the {}", track.class))
    }

    pub(super) fn reached(&self, slot: &str, radius: Option<f32>) -> Finding {
        let target = self.track(slot)?;
        let views = self.window.views.iter().filter(|view| view.stamp > self.since);
        let distances =
            views.filter_map(|view| Some((view.stamp, view.hand(self.pack)?.distance(target.point.into()))));
        let (stamp, distance) = nearest(distances, |(_, distance)| *distance).ok_or("no hand is in view")?;
        let radius = radius.unwrap_or(0.5 * target.size);
        let detail = format!("the hand came within {distance:.0} px of the {}; needs {radius:.0}", target.class);
        if distance <= radius { Ok((stamp, detail)) } else { Err(detail) }
    }

    pub(super) fn dipped_in(&self, slot: &str, below: f64, radius: Option<f32>) -> Finding {
        let target = self.track(slot)?;
        let heights: Vec<(Stamp, f64)> =
            self.window.robot.iter().filter_map(|sample| Some((sample.stamp, sample.hand?.position.z))).collect();
        // A pose that has dropped out is a gap, and no reason to accept weaker evidence.
        if heights.is_empty() && !self.window.gaps.iter().any(|gap| gap.input == Input::Hand) {
            return self.touched(slot);
        }
        let dips = heights.windows(2).filter(|pair| pair[0].1 > below && pair[1].1 <= below && pair[1].0 > self.since);
        let findings = dips.map(|pair| self.hand_is_over(target, pair[1].0, radius));
        findings.reduce(Result::or).unwrap_or_else(|| {
            let lowest = heights.iter().map(|(_, height)| *height).fold(f64::NAN, f64::min);
            Err(format!("the hand has not come down through {below:.3} m; its lowest was {lowest:.3}"))
        })
    }

    fn hand_is_over(&self, target: &Track, stamp: Stamp, radius: Option<f32>) -> Finding {
        let hands = self.window.views.iter().filter_map(|view| Some((view.stamp, view.hand(self.pack)?)));
        let distances = hands.map(|(seen, hand)| (seen, hand.distance(target.point.into())));
        let radius = radius.unwrap_or(target.size);
        let (over, detail) = match nearest(distances, |(seen, _)| seen.seconds_since(stamp).abs() as f32) {
            Some((_, away)) => (away <= radius, format!("{away:.0} px from the {}; needs {radius:.0}", target.class)),
            None => (target.presence != Presence::Seen, format!("with the {} {}", target.class, target.presence)),
        };
        let detail = format!("the hand dipped {detail}");
        if over { Ok((stamp, detail)) } else { Err(detail) }
    }
}
