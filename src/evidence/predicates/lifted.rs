//! `lifted`: the object was grasped, and the hand has risen by `rise` metres (0.03). With no pose: it has gone half its
//! size up the picture, or 0.8 in any direction, or a share of each, and not with the hand behind it as in a push. A
//! cover that hides something must then also show it. With a `radius`, any of its class that stood that near will do.
//! Needs the gripper's width or a `hand` class.

use gamma_world::window::{Grasp, Presence, Track, Window};
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Finding, Unmet},
    grasps::{new_grasps_of, shows_a_lift, why_not_grasped},
    properties::{Check, Grip, Reference, Timing, validate_radius},
};

/// GAMMA's figure, in metres.
const DEFAULT_RISE: f32 = 0.03;
/// What a cover hid may show this many seconds before the cover has surely left its place.
const EARLY_SECONDS: f64 = 1.5;
/// In its sizes: a look-alike that turns up this near to where it stood may be the object itself.
const SAME_PLACE: f32 = 0.4;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lifted {
    object: String,
    /// In metres.
    rise: Option<f32>,
    /// Look-alikes that stood this near count too.
    radius: Option<f32>,
}

impl Check for Lifted {
    const TIMING: Timing = Timing::Lasting;
    const DISPLACES: bool = true;

    fn references(&self) -> Vec<Reference<'_>> {
        vec![Reference::ObjectSlot(&self.object)]
    }

    fn grip(&self) -> Grip<'_> {
        Grip::Lifts { slot: &self.object, rise: self.rise(), radius: self.radius }
    }

    fn validate(&self) -> Result<(), String> {
        let rise = self.rise();
        if !(0.001..=1.0).contains(&rise) {
            return Err(format!("a `rise` of {rise} is outside 0.001 to 1 metres"));
        }
        validate_radius(self.radius)
    }

    /// It holds from the grasp's start, so that a release in the same window is left for the next step.
    fn check(&self, context: &Context) -> Finding {
        let track = context.track(&self.object)?;
        let findings =
            new_grasps_of(context, track, self.radius).map(|grasp| self.measure(context.window, grasp, track));
        // The oldest lift counts. If there is none, the newest grasp says how far it is from one.
        let finding = findings.reduce(|newer, older| if older.is_ok() { older } else { newer });
        finding.unwrap_or_else(|| Err(why_not_grasped(context, track)))
    }
}

impl Lifted {
    fn rise(&self) -> f32 {
        self.rise.unwrap_or(DEFAULT_RISE)
    }

    fn measure(&self, window: &Window, grasp: &Grasp, track: &Track) -> Finding {
        let (is_lifted, detail) = match grasp.rise {
            Some(rise) => {
                let (got, needs) = (100.0 * rise, 100.0 * self.rise());
                (got >= needs, format!("the {} has gone {got:.1} cm up in the hand; needs {needs:.1}", track.class))
            }
            None if shows_a_lift(grasp, track).0 && may_be_slid(window, grasp, track) => {
                return Err(Unmet::Unknown(format!("nothing has shown under the {}, so it may be slid", track.class)));
            }
            None if may_have_stayed(window, grasp, track) => {
                return Err(Unmet::Unknown(format!("a {} has been seen where it was taken from", track.class)));
            }
            None => shows_a_lift(grasp, track),
        };
        if is_lifted { Ok((grasp.began, detail)) } else { Err(Unmet::False(detail)) }
    }
}

/// A cover that is lifted leaves what it hides behind. One that is slid takes it along.
fn may_be_slid(window: &Window, grasp: &Grasp, cover: &Track) -> bool {
    let has_shown = |it: &Track| {
        let is_news = it.presence == Presence::Seen && grasp.began.seconds_since(it.presence_since) <= EARLY_SECONDS;
        it.id != cover.id && is_news && cover.trips.iter().any(|trip| trip.from.distance(it.point) <= cover.size)
    };
    window.tracks.iter().any(|it| it.cover == Some(cover.id) && it.presence_since < grasp.began)
        && !window.tracks.iter().any(has_shown)
}

/// A detector may take a part of the hand for the object that it hides. The object then turns up where it has always been.
fn may_have_stayed(window: &Window, grasp: &Grasp, object: &Track) -> bool {
    let Some(trip) = object.trips.iter().find(|trip| trip.ended.is_none_or(|ended| ended > grasp.began)) else {
        return false;
    };
    let is_a_newcomer = |it: &&Track| it.class == object.class && it.first_seen > grasp.began && it.trips.is_empty();
    let stands_there =
        |it: &Track| it.presence != Presence::Gone && it.rest.distance(trip.from) <= SAME_PLACE * object.size;
    window.tracks.iter().filter(is_a_newcomer).any(stands_there)
}
