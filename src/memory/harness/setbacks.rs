//! Facts that undo progress: a grasp that took nothing, and an object that left the hand too soon.

use super::{Attempt, Fact, Witness};
use crate::{
    event::Event,
    evidence::Predicate,
    step::{Object, Step},
    window::Presence,
};

/// After a release, the ticks that the step's other evidence has to come.
const SETTLING_TICKS: f64 = 3.0;

impl Witness<'_> {
    pub(super) fn setback(&self, attempt: Option<&Attempt>) -> Option<Fact> {
        let attempt = attempt.filter(|attempt| attempt.evidenced_seq.is_none())?;
        self.dropped(attempt).or_else(|| self.missed(attempt))
    }

    fn missed(&self, attempt: &Attempt) -> Option<Fact> {
        let track = self.window.track_of(self.taken_by(attempt.subgoal.step.as_ref()?)?)?;
        let since = self.beliefs.progress_at.max(Some(attempt.began));
        let ended = self.window.grasps.iter().find(|grasp| grasp.slipped && Some(grasp.began) > since)?.ended?;
        let event = Event::Missed { object: track.at_rest(), plan_step: attempt.subgoal.plan_step };
        Some(Fact::seen(event, ended, "grasped", "the fingers closed on nothing".into()))
    }

    fn dropped(&self, attempt: &Attempt) -> Option<Fact> {
        let since_last_release =
            self.beliefs.completed.iter().enumerate().rev().take_while(|(_, step)| !self.lets_go(step));
        let (plan_step, taken) =
            since_last_release.into_iter().find_map(|(at, step)| Some((at, self.taken_by(step)?)))?;
        let track = self.window.track_of(taken)?;
        let grasp = self.window.grasps.iter().rfind(|grasp| grasp.track == Some(track.id))?;
        let ended = grasp.ended.filter(|ended| Some(*ended) > self.beliefs.progress_at)?;

        let has_settled = self.window.tick.end.seconds_since(ended) >= SETTLING_TICKS * self.pack.spec().tick.seconds;
        let lies_in_view = has_settled && track.presence == Presence::Seen && !track.moving;
        let detail = match (grasp.slipped, lies_in_view && self.lets_go(attempt.subgoal.step.as_ref()?)) {
            (true, _) => "it slipped from the fingers",
            (false, true) => "the hand let go of it, and it lies elsewhere than it should",
            (false, false) => return None,
        };
        let event = Event::Dropped { object: track.at_rest(), plan_step: plan_step as u32 };
        Some(Fact::seen(event, ended, "released", detail.into()))
    }

    pub(super) fn predicates(&self, step: &Step) -> impl Iterator<Item = &Predicate> {
        self.pack.spec().sentences.get(&step.sentence).into_iter().flat_map(|sentence| &sentence.evidence)
    }

    /// The object that the step leaves in the hand.
    fn taken_by<'s>(&self, step: &'s Step) -> Option<&'s Object> {
        self.predicates(step).find_map(|predicate| step.object(predicate.taken()?))
    }

    fn lets_go(&self, step: &Step) -> bool {
        self.predicates(step).any(Predicate::lets_go)
    }
}
