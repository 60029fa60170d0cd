//! Checking one claim against the window. It is the same whoever has made the claim, the `rules` writer or a model.

use gamma_bank::{event::Event, step::Step};
use gamma_evidence::{Evidence, MODELS_WORD, all_held_at, summary};
use gamma_world::{
    geometry::nearest,
    window::{Phase, Presence, Track},
};

use crate::{
    attempt::Attempt,
    claim::Claim,
    facts::{self, Fact},
    likeness::Likeness,
    verdict::Subject,
    witness::Witness,
};

/// A claim with one point this close to a fact's is about that fact. Neighbouring objects stand 25 px or more apart.
const ABOUT_THE_SAME_PX: f32 = 16.0;

/// What the measurements say of a claim.
pub enum Support {
    /// They show the fact with this index. `offset` is how far the claim's worst point is from that fact's, in pixels.
    Supported { fact: usize, offset: f32 },
    /// They show it, but its line is not due yet.
    SupportedEarly(Grounds),
    /// They show otherwise. For what is under way, a later window may yet show it.
    Refuted { grounds: Grounds, may_come_true: bool },
    /// What would show it is hidden, or is not measured.
    Unknown(Grounds),
}

pub struct Grounds {
    pub reason: String,
    pub evidence: Vec<Evidence>,
}

pub struct Checker<'a> {
    pub witness: &'a Witness<'a>,
    pub attempt: Option<&'a Attempt>,
    /// Each fact, and whether a claim has taken it. One fact is one line, however many claims it fits.
    pub facts: Vec<(Fact, bool)>,
}

/// Whether the claim says that this attempt's step is done.
pub fn completes(claim: &Claim, attempt: &Attempt) -> bool {
    match (&claim.event, &attempt.subgoal.step) {
        (Some(Event::Completed { step, .. }), Some(running)) => {
            step.reads_as(running) && step.offset_from(running) <= ABOUT_THE_SAME_PX
        }
        _ => false,
    }
}

impl Checker<'_> {
    pub fn check(&self, event: &Event) -> Support {
        let is_open =
            |(fact, is_taken): &(Fact, bool)| !is_taken && self.is_ripe(fact) && !fact.is_the_operators_word();
        let open = self.facts.iter().enumerate().filter(|(_, it)| is_open(it));
        let alike = open.filter_map(|(at, (fact, _))| Some((at, Likeness::of(event, &fact.event)?)));
        let near = alike.filter(|(_, likeness)| likeness.best <= ABOUT_THE_SAME_PX);
        match nearest(near, |(_, likeness)| likeness.worst) {
            Some((fact, likeness)) => Support::Supported { fact, offset: likeness.worst },
            None => self.without_a_fact(event),
        }
    }

    pub fn ticks_since_handoff(&self) -> Option<u32> {
        self.witness.window.tick.seq.checked_sub(self.attempt?.handoff_seq(self.witness)?)
    }

    fn is_ripe(&self, fact: &Fact) -> bool {
        Subject::of(&fact.event) != Subject::Progress || self.ticks_since_handoff().is_some()
    }

    fn without_a_fact(&self, event: &Event) -> Support {
        let window = self.witness.window;
        let is_written = |(fact, is_taken): &(Fact, bool)| {
            *is_taken && Likeness::of(event, &fact.event).is_some_and(|likeness| likeness.worst <= ABOUT_THE_SAME_PX)
        };
        if self.facts.iter().any(is_written) {
            return refuted("this tick has already written it");
        }
        match event {
            Event::Completed { step, .. } => self.unfinished(step),
            Event::Demonstrated(step) if window.tick.phase == Phase::Demonstration => {
                let grounds = Grounds::of(facts::demonstration_evidence(self.witness, step));
                if step.objects().all(|(_, object)| window.track_of(object).is_some()) {
                    return unmet(grounds, true);
                }
                Support::Refuted { grounds, may_come_true: false }
            }
            Event::Demonstrated(_) => refuted("no demonstration is running"),
            Event::InitialScene(_) | Event::ExecutionBegins(_) => refuted("no phase begins here"),
            Event::Covered { hidden: it, .. } | Event::Appeared(it) | Event::Vanished(it) => {
                no_news_of(window.track_of(it))
            }
            Event::Moved { object, origin, .. } => {
                let mut alike = window.tracks.iter().filter(|track| track.class == object.class);
                no_news_of(alike.find(|track| !track.rests_away_from(*origin)))
            }
            _ => refuted("only the harness writes such a line"),
        }
    }

    fn unfinished(&self, step: &Step) -> Support {
        let is_claimed = |it: &&Attempt| it.subgoal.step.as_ref().is_some_and(|running| step.reads_as(running));
        let Some(attempt) = self.attempt.filter(is_claimed) else {
            let running = self.attempt.map_or("none".into(), |attempt| format!("\"{}\"", attempt.subgoal.text));
            return refuted(format!("the step under way is {running}"));
        };
        let grounds = Grounds::of(attempt.evidence.clone());
        match attempt.handoff_seq(self.witness).map(|seq| seq.saturating_sub(self.witness.window.tick.seq)) {
            Some(_) if attempt.is_predicted() => Support::SupportedEarly(grounds),
            Some(ticks) => {
                let reason = format!("the evidence holds, and the hand-off is {ticks} ticks away");
                Support::SupportedEarly(Grounds { reason, ..grounds })
            }
            // A model's word is about one window, so no later one can bear it out.
            None if attempt.takes_a_models_word() => unmet(against_a_word(grounds), false),
            None => unmet(grounds, true),
        }
    }
}

impl Grounds {
    pub fn of(evidence: Vec<Evidence>) -> Self {
        Self { reason: summary(&evidence), evidence }
    }

    fn in_words(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), evidence: vec![] }
    }
}

/// For evidence that does not all hold.
fn unmet(grounds: Grounds, may_come_true: bool) -> Support {
    if grounds.evidence.iter().any(Evidence::is_false) {
        Support::Refuted { grounds, may_come_true }
    } else {
        Support::Unknown(grounds)
    }
}

/// The reason is what was measured, and not that nobody's word has been taken.
fn against_a_word(grounds: Grounds) -> Grounds {
    let measured: Vec<Evidence> = grounds.evidence.iter().filter(|it| it.predicate != MODELS_WORD).cloned().collect();
    if all_held_at(&measured).is_some() {
        let reason = "nothing speaks against it any more, but the writer has not said it of this window".into();
        return Grounds { reason, ..grounds };
    }
    Grounds { reason: summary(&measured), ..grounds }
}

fn refuted(reason: impl Into<String>) -> Support {
    Support::Refuted { grounds: Grounds::in_words(reason), may_come_true: false }
}

/// For a claim about an object of which the window has no such fact.
fn no_news_of(track: Option<&Track>) -> Support {
    match track {
        Some(track) if track.moving => {
            Support::Unknown(Grounds::in_words(format!("the {} has not come to rest", track.class)))
        }
        Some(track) if track.presence == Presence::Occluded => {
            Support::Unknown(Grounds::in_words(format!("the {} is occluded", track.class)))
        }
        Some(track) => refuted(format!("the {} is {}, and that is no news", track.at_rest(), track.presence)),
        None => refuted("no such object has been seen there"),
    }
}
