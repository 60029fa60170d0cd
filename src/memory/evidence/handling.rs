//! Predicates that read the hand's pose: pouring, and working a drawer or a door. The defaults are GAMMA's figures.

use super::{Finding, Trial};
use crate::{
    perception::TILTED,
    space::{self, Vector},
    stamp::Stamp,
    window::{Haul, Tilt},
};

const POUR_SECONDS: f64 = 0.75;
/// In metres.
const PULL: f64 = 0.1;
const PUSH: f64 = 0.06;
/// In metres from where a pull began, along it and across it. Shut fingers push a handle from 2 cm before its middle.
const PUSHED_HOME: (f64, f64) = (0.035, 0.12);
/// A hand that goes less than these metres in these seconds has ended its stroke.
const STILL: (f64, f64) = (0.003, 0.25);

impl Trial<'_> {
    pub(super) fn tilted_over(&self, slot: &str, target: &str, degrees: Option<f32>, radius: Option<f32>) -> Finding {
        let (object, target) = (self.track(slot)?, self.track(target)?);
        let (name, least) = (&object.class, degrees.unwrap_or(TILTED));
        let radius = radius.unwrap_or(target.size + object.size);
        let measure = |tilt: &Tilt| {
            let detail = format!("the {name} leant by {} degrees", tilt.degrees);
            let ended = tilt.ended.ok_or_else(|| format!("{detail}, and is not upright again"))?;
            let away = tilt.over.ok_or_else(|| format!("{detail}, with no hand in view"))?.distance(target.rest);
            let seconds = ended.seconds_since(tilt.began);
            let detail = format!("{detail} for {seconds:.2} s, {away:.0} px from the {}", target.class);
            if tilt.degrees >= least && seconds >= POUR_SECONDS && away <= radius {
                return Ok((ended, detail));
            }
            Err(format!("{detail}; needs {least} degrees, {POUR_SECONDS} s and {radius:.0} px"))
        };
        let tilts = self.window.tilts.iter().filter(|it| it.track == Some(object.id) && it.began > self.since);
        tilts.map(measure).reduce(Result::or).ok_or_else(|| format!("the {name} has not been tilted"))?
    }

    pub(super) fn pulled(&self, slot: &str, metres: Option<f64>) -> Finding {
        let track = self.track(slot)?;
        let hauls = self.new_hauls().filter(|it| it.track == Some(track.id) && !goes_forward(it));
        let findings = hauls.map(|haul| self.stroke(haul, way(haul).norm(), metres.unwrap_or(PULL), &track.class));
        findings.reduce(Result::or).ok_or_else(|| format!("the {} has not been pulled", track.at_rest()))?
    }

    /// What was pulled must go back to where it was, by a grasp or by shut fingers. Anything else needs a grasp.
    pub(super) fn pushed(&self, slot: &str, metres: Option<f64>) -> Finding {
        let (track, least) = (self.track(slot)?, metres.unwrap_or(PUSH));
        let is_a_pull = |it: &&Haul| it.track == Some(track.id) && way(it).norm() >= least && !goes_forward(it);
        let pull = self.window.hauls.iter().filter(|it| it.began <= self.since).rfind(is_a_pull);
        let measure = |haul: &Haul| {
            let Some(pull) = pull else {
                let is_a_push = haul.track == Some(track.id) && goes_forward(haul);
                return is_a_push.then(|| self.stroke(haul, way(haul).norm(), least, &track.class));
            };
            let (out, left) = (way(pull).normalize(), space::vector(haul.end) - space::vector(pull.origin.position));
            let (gone, short) = (-way(haul).dot(&out), left.dot(&out));
            ((left - out * short).norm() <= PUSHED_HOME.1).then(|| match self.stroke(haul, gone, least, &track.class) {
                Ok(_) if short > PUSHED_HOME.0 => {
                    Err(format!("the {} is {:.0} cm short of where it was pulled from", track.class, 100.0 * short))
                }
                finding => finding,
            })
        };
        let findings = self.new_hauls().filter_map(measure);
        findings.reduce(Result::or).ok_or_else(|| format!("the {} has not been pushed", track.at_rest()))?
    }

    /// One that was under way as the last step ended counts no further, as the same pull would open twice.
    fn new_hauls(&self) -> impl Iterator<Item = &Haul> {
        self.window.hauls.iter().filter(|it| it.began > self.since)
    }

    fn stroke(&self, haul: &Haul, gone: f64, least: f64, name: &str) -> Finding {
        let detail = format!("the hand has gone {:.0} cm with the {name}", 100.0 * gone);
        if gone < least {
            return Err(format!("{detail}; needs {:.0}", 100.0 * least));
        }
        let over = haul.ended.or_else(|| self.still_hand()).ok_or_else(|| format!("{detail}, and is still moving"))?;
        Ok((over, detail))
    }

    /// The window's end, if the hand stands then.
    fn still_hand(&self) -> Option<Stamp> {
        let (end, samples) = (self.window.tick.end, &self.window.robot);
        let last = space::vector(samples.last()?.hand?.position);
        let mut late = samples.iter().filter(|it| end.seconds_since(it.stamp) <= STILL.1);
        late.all(|it| it.hand.is_some_and(|hand| (space::vector(hand.position) - last).norm() <= STILL.0))
            .then_some(end)
    }
}

fn way(haul: &Haul) -> Vector {
    space::vector(haul.end) - space::vector(haul.origin.position)
}

/// Within 60 degrees of where the hand pointed.
fn goes_forward(haul: &Haul) -> bool {
    way(haul).dot(&(space::isometry(haul.origin).rotation * Vector::z())) > 0.5 * way(haul).norm()
}
