//! What a window shows that the bank lacks. The harness holds every writer to this.

use super::Attempt;
use crate::{
    beliefs::{Beliefs, Place},
    event::Event,
    evidence::{Evidence, Trial, all_held_at},
    pack::{Pack, Sentence, SlotType},
    stamp::Stamp,
    step::{Argument, Object, Step, Value},
    window::{Phase, Presence, Track, Window},
};

#[derive(Clone, Debug)]
pub struct Fact {
    pub event: Event,
    pub happened: Stamp,
    pub evidence: Vec<Evidence>,
}

impl Fact {
    pub(super) fn seen(event: Event, happened: Stamp, predicate: &str, detail: String) -> Self {
        Self {
            event,
            happened,
            evidence: vec![Evidence { predicate: predicate.into(), held_at: Some(happened), detail }],
        }
    }
}

pub struct Witness<'a> {
    pub pack: &'a Pack,
    pub window: &'a Window,
    pub beliefs: &'a Beliefs,
}

impl Witness<'_> {
    /// In the order in which the bank must hold them. `attempt` has been tried on this window.
    pub fn facts(&self, attempt: Option<&Attempt>) -> Vec<Fact> {
        let tracks = || self.window.tracks.iter();
        if self.beliefs.progress_at.is_none() {
            return vec![self.scene(Event::InitialScene)];
        }
        let mut facts = self.demonstrated();
        facts.extend(tracks().filter_map(|track| self.moved(track)));
        facts.extend(tracks().filter_map(|track| self.change_of_presence(track)));
        facts.extend(self.window.tick.ends_a_demonstration().then(|| self.scene(Event::ExecutionBegins)));
        facts.extend(attempt.filter(|it| it.ends_after(self.window).is_none()).and_then(Attempt::completion));
        facts.extend(self.setback(attempt).into_iter().chain(self.doubts()));
        facts
    }

    fn scene(&self, event: fn(Vec<Object>) -> Event) -> Fact {
        let there =
            self.window.tracks.iter().filter(|track| matches!(track.presence, Presence::Seen | Presence::Occluded));
        let objects: Vec<Object> = there.map(Track::at_rest).collect();
        let detail = format!("{} objects are tracked", objects.len());
        Fact::seen(event(objects), self.window.tick.end, "appeared", detail)
    }

    fn moved(&self, track: &Track) -> Option<Fact> {
        let belief = self.beliefs.about(track.id).filter(|belief| belief.place == Place::Open)?;
        let origin = belief.object.point;
        if track.moving || track.presence == Presence::Covered || !track.rests_away_from(origin) {
            return None;
        }
        let hidden = self.beliefs.objects.iter().filter(|it| self.beliefs.cover_of(it) == Some(&belief.object));
        let hiding = hidden.map(|it| Object { point: track.rest, ..it.object.clone() }).collect();
        let detail = format!("it was followed to a rest {:.0} px away", track.rest.distance(origin));
        Some(Fact::seen(Event::Moved { object: track.at_rest(), origin, hiding }, track.rested_at, "moved", detail))
    }

    fn change_of_presence(&self, track: &Track) -> Option<Fact> {
        let belief = self.beliefs.about(track.id);
        let place = belief.map(|belief| belief.place);
        let fact =
            |event, predicate, detail: &str| Some(Fact::seen(event, track.presence_since, predicate, detail.into()));
        match track.presence {
            Presence::Covered => {
                let cover = self.window.tracks.iter().find(|cover| Some(cover.id) == track.cover)?;
                let known =
                    belief.and_then(|belief| self.beliefs.cover_of(belief)).is_some_and(|it| it.track == cover.id);
                let event = Event::Covered { cover: cover.at_rest(), hidden: track.at_rest() };
                fact(event, "covered", "it went out of sight, and the cover rests on its place").filter(|_| !known)
            }
            Presence::Seen if place != Some(Place::Open) && !track.moving => {
                let is_known = |hidden: &Track| {
                    self.beliefs
                        .about(hidden.id)
                        .and_then(|it| self.beliefs.cover_of(it))
                        .is_some_and(|it| it.track == track.id)
                };
                let hides = self.window.tracks.iter().any(|hidden| hidden.cover == Some(track.id) && !is_known(hidden));
                let is_named_anyway = hides || self.window.tick.ends_a_demonstration();
                fact(Event::Appeared(track.at_rest()), "appeared", "it is in view in frame after frame")
                    .filter(|_| !is_named_anyway)
            }
            Presence::Gone if place == Some(Place::Open) => {
                fact(Event::Vanished(track.at_rest()), "vanished", "its place is in plain view, and empty")
            }
            _ => None,
        }
    }

    fn demonstrated(&self) -> Vec<Fact> {
        let tick = &self.window.tick;
        if tick.phase == Phase::Execution && !tick.ends_a_demonstration() {
            return vec![];
        }
        let sentences = self.pack.spec().sentences.iter().filter(|(_, sentence)| sentence.demonstrated);
        let steps = sentences.flat_map(|(name, sentence)| self.every_step(name, sentence));
        let mut facts: Vec<Fact> = steps.filter_map(|step| self.try_demonstrated(step)).collect();
        // A jump of the picture at the execution's start shows nothing.
        facts.retain(|fact| tick.phase == Phase::Demonstration || fact.happened < tick.end);
        facts.sort_by_key(|fact| fact.happened);
        facts
    }

    /// The sentence with every choice of objects.
    fn every_step(&self, name: &str, sentence: &Sentence) -> Vec<Step> {
        let mut steps = vec![Step { sentence: name.into(), arguments: vec![] }];
        for (slot, kind) in &sentence.slots {
            let fits = |track: &&Track| matches!(kind, SlotType::Class(group) if self.pack.is_a(&track.class, group));
            let extend = |step: &Step, track: &Track| {
                let mut step = step.clone();
                let is_new = step.objects().all(|(_, object)| object.track != track.id);
                step.arguments.push(Argument { slot: slot.clone(), value: Value::Object(track.at_rest()) });
                is_new.then_some(step)
            };
            let tracks = || self.window.tracks.iter().filter(fits);
            steps = steps.iter().flat_map(|step| tracks().filter_map(|track| extend(step, track))).collect();
        }
        steps
    }

    fn try_demonstrated(&self, step: Step) -> Option<Fact> {
        let evidence = self.demonstration_evidence(&step);
        Some(Fact { happened: all_held_at(&evidence)?, event: Event::Demonstrated(step), evidence })
    }

    /// Only the same step with the same objects spends evidence, so a true repeat is written again.
    pub fn demonstration_evidence(&self, step: &Step) -> Vec<Evidence> {
        let shown = self.beliefs.demonstrated.iter().rfind(|(_, shown)| shown.is_same_action(step));
        let since = shown.map(|(stamp, _)| *stamp).max(self.beliefs.progress_at).unwrap_or_default();
        Trial { pack: self.pack, window: self.window, step, plan_step: None, since }.run(&[])
    }
}
