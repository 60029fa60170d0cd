//! What a predicate is tried on, and the questions that several of them ask of it.

use gamma_bank::step::Step;
use gamma_world::{
    classes::ClassTable,
    stamp::Stamp,
    window::{Presence, Track, View, Window},
};

use crate::evidence::Finding;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub classes: &'a ClassTable,
    pub tick_seconds: f64,
    pub window: &'a Window,
    pub step: &'a Step,
    /// `None` in a demonstration.
    pub plan_step: Option<u32>,
    /// Whatever happened up to this stamp has already completed something.
    pub since: Stamp,
}

impl<'a> Context<'a> {
    /// The track of the object in one of the step's slots.
    pub(crate) fn track(&self, slot: &str) -> Result<&'a Track, String> {
        let object = self.step.object(slot).ok_or_else(|| format!("the step names no {slot}"))?;
        self.window.track_of(object).ok_or_else(|| format!("no {object} has been seen"))
    }

    /// Holds if what came true at `stamp` has not completed an earlier step already.
    pub(crate) fn fresh(&self, stamp: Stamp, detail: String) -> Finding {
        if stamp > self.since { Ok((stamp, detail)) } else { Err(format!("{detail}, but since before this step")) }
    }

    pub(crate) fn has_become(&self, slot: &str, presence: Presence) -> Finding {
        let track = self.track(slot)?;
        let detail = format!("the {} is {}", track.at_rest(), track.presence);
        if track.presence == presence { self.fresh(track.presence_since, detail) } else { Err(detail) }
    }

    pub(crate) fn was_touched(&self, slot: &str) -> Finding {
        let track = self.track(slot)?;
        let touched = track.touched_at.ok_or_else(|| format!("no hand has stopped at the {}", track.at_rest()))?;
        self.fresh(touched, format!("the hand has been at the {}", track.class))
    }

    /// The first new frame that shows what the frame before it did not. A demonstration's first frame counts as one.
    pub(crate) fn onset(&self, shows: impl Fn(&View) -> bool) -> Option<Stamp> {
        let opens_a_demonstration = self.plan_step.is_none() && self.window.tick.seq == 1;
        if opens_a_demonstration
            && let Some(first) = self.window.views.first()
            && shows(first)
        {
            return Some(first.stamp);
        }
        let mut pairs = self.window.views.windows(2).filter(|pair| pair[1].stamp > self.since);
        pairs.find(|pair| !shows(&pair[0]) && shows(&pair[1])).map(|pair| pair[1].stamp)
    }
}
