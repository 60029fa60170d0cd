//! One tick's rulings on lines for the bank.

use crate::{
    attempt::Attempt,
    claim::Claim,
    decision::Deferral,
    facts::{self, Fact},
    likeness::Likeness,
    switches::Switches,
    verdict::{
        SAME_POINT_PX, Subject, UNREADABLE, Verdict,
        VerdictKind::{self, Admit, Correct, Defer, Reject},
        Verdicts,
    },
    witness::Witness,
};
use gamma_bank::{
    event::Event,
    line::{Entry, Source},
    step::Step,
};
use gamma_evidence::{Timing, summary};
use gamma_world::{
    geometry::nearest,
    window::{Phase, Presence},
};

/// A claim with one point this close to a fact's is about that fact. Neighbouring objects stand 25 px or more apart.
const ABOUT_THE_SAME_PX: f32 = 16.0;
/// Ticks that a claim may wait, beyond the hand-off. After that it is rejected, and the writer can make it again.
const DEFERRAL_TICKS: u32 = 4;
/// Ticks that the writer has to write a fact itself.
const RAISE_AFTER_TICKS: u32 = 2;

pub struct Hearing<'a> {
    witness: &'a Witness<'a>,
    switches: Switches,
    attempt: Option<&'a Attempt>,
    /// Each fact, and who has written it. One fact is one line, however many claims it fits.
    facts: Vec<(Fact, Option<Source>)>,
    has_a_retraction: bool,
    unverified: Vec<Entry>,
    verdicts: Vec<Verdict>,
}

impl<'a> Hearing<'a> {
    pub fn new(witness: &'a Witness<'a>, switches: Switches, attempt: Option<&'a Attempt>) -> Self {
        let facts = facts::all(witness, attempt);
        let has_a_retraction = facts.iter().any(|fact| matches!(fact.event, Event::Retracted { .. }));
        let facts = facts.into_iter().map(|fact| (fact, None)).collect();
        Self { witness, switches, attempt, facts, has_a_retraction, unverified: vec![], verdicts: vec![] }
    }

    pub fn hear(&mut self, Deferral { claim, since_seq }: &Deferral) -> VerdictKind {
        let (mut verdict, fact) = self.judge(claim);
        let waited = self.witness.window.tick.seq.saturating_sub(*since_seq);
        if verdict.kind == Defer && waited >= DEFERRAL_TICKS + self.witness.pack.spec().tick.handoff_ticks {
            verdict = Verdict {
                kind: Reject,
                reason: format!("no evidence in {waited} ticks: {}", verdict.reason),
                ..verdict
            };
        }
        if !self.switches.admit {
            verdict = Verdict { kind: Reject, correction: None, reason: "`admit` is switched off".into(), ..verdict };
        } else if let Some(waived) = self.switches.waive(&verdict)
            && let Some(event) = &claim.event
        {
            self.pass_unverified(event, &claim.text, fact);
            verdict = waived;
        } else if let Some(fact) = fact {
            self.facts[fact].1 = Some(Source::Writer);
        }
        let kind = verdict.kind;
        self.verdicts.push(verdict);
        kind
    }

    /// Raises what the writer has missed, and gives the tick's result.
    pub fn close(mut self) -> Verdicts {
        let mut admitted = vec![];
        for (fact, source) in std::mem::take(&mut self.facts) {
            let is_raised = source.is_none();
            if is_raised && !self.must_raise(&fact) {
                continue;
            }
            let Some(mut text) = self.witness.pack.line(&fact.event) else { continue };
            if fact.is_the_operators_word() && fact.event.is_progress() {
                text += " (on the operator's word)";
            }
            let source =
                source.unwrap_or(if fact.is_the_operators_word() { Source::Operator } else { Source::Harness });
            if is_raised {
                let reason = format!("raised by the harness: {}", summary(&fact.evidence));
                let verdict = Verdict::new(Admit, Subject::of(&fact.event), &text, reason);
                self.verdicts.push(Verdict { evidence: fact.evidence, ..verdict });
            }
            admitted.push(Entry { event: fact.event, text, happened: fact.happened, source });
        }
        admitted.append(&mut self.unverified);
        Verdicts { tick: self.witness.window.tick.clone(), verdicts: self.verdicts, admitted }
    }

    /// The verdict, and the fact that it writes.
    fn judge(&self, claim: &Claim) -> (Verdict, Option<usize>) {
        let Some(event) = &claim.event else {
            return (Verdict::new(Reject, Subject::Event, &claim.text, UNREADABLE), None);
        };
        let verdict = |kind, reason: String| Verdict::new(kind, Subject::of(event), &claim.text, reason);
        let open = self
            .facts
            .iter()
            .enumerate()
            .filter(|(_, (fact, source))| source.is_none() && self.is_ripe(fact) && !fact.is_the_operators_word());
        let alike = open.filter_map(|(at, (fact, _))| Some((at, fact, Likeness::of(event, &fact.event)?)));
        let near = alike.filter(|(_, _, likeness)| likeness.best <= ABOUT_THE_SAME_PX);
        let Some((at, fact, likeness)) = nearest(near, |(_, _, likeness)| likeness.worst) else {
            return (self.without_evidence(event, verdict), None);
        };
        let evidence = fact.evidence.clone();
        let reason = summary(&evidence);
        if likeness.worst <= SAME_POINT_PX {
            return (Verdict { evidence, ..verdict(Admit, reason) }, Some(at));
        }
        (Verdict { evidence, correction: self.witness.pack.line(&fact.event), ..verdict(Correct, reason) }, Some(at))
    }

    fn without_evidence(&self, event: &Event, verdict: impl Fn(VerdictKind, String) -> Verdict) -> Verdict {
        let Witness { window, .. } = self.witness;
        let is_written = |(fact, source): &(Fact, Option<Source>)| {
            source.is_some()
                && Likeness::of(event, &fact.event).is_some_and(|likeness| likeness.worst <= ABOUT_THE_SAME_PX)
        };
        if self.facts.iter().any(is_written) {
            return verdict(Reject, "this tick has already written it".into());
        }
        let subject = match event {
            Event::Completed { step, .. } => return self.unfinished(step, verdict),
            Event::Demonstrated(step) if window.tick.phase == Phase::Demonstration => {
                let evidence = facts::demonstration_evidence(self.witness, step);
                let is_possible = step.objects().all(|(_, object)| window.track_of(object).is_some());
                return Verdict {
                    evidence: evidence.clone(),
                    ..verdict(if is_possible { Defer } else { Reject }, summary(&evidence))
                };
            }
            Event::Demonstrated(_) => return verdict(Reject, "no demonstration is running".into()),
            Event::InitialScene(_) | Event::ExecutionBegins(_) => {
                return verdict(Reject, "no phase begins here".into());
            }
            Event::Covered { hidden: it, .. } | Event::Appeared(it) | Event::Vanished(it) => window.track_of(it),
            Event::Moved { object, origin, .. } => {
                let mut alike = window.tracks.iter().filter(|track| track.class == object.class);
                alike.find(|track| !track.rests_away_from(*origin))
            }
            _ => return verdict(Reject, "only the harness writes such a line".into()),
        };
        match subject {
            Some(track) if track.moving => verdict(Defer, format!("the {} has not come to rest", track.class)),
            Some(track) if track.presence == Presence::Occluded => {
                verdict(Defer, format!("the {} is occluded", track.class))
            }
            Some(track) => {
                verdict(Reject, format!("the {} is {}, and that is no news", track.at_rest(), track.presence))
            }
            None => verdict(Reject, "no such object has been seen there".into()),
        }
    }

    fn unfinished(&self, step: &Step, verdict: impl Fn(VerdictKind, String) -> Verdict) -> Verdict {
        let is_claimed = |it: &&Attempt| it.subgoal.step.as_ref().is_some_and(|running| step.reads_as(running));
        let Some(attempt) = self.attempt.filter(is_claimed) else {
            let running = self.attempt.map_or("none".into(), |attempt| format!("\"{}\"", attempt.subgoal.text));
            return verdict(Reject, format!("the step under way is {running}"));
        };
        let ticks_to_go = attempt.handoff_seq(self.witness).map(|seq| seq.saturating_sub(self.witness.window.tick.seq));
        let reason = match ticks_to_go {
            Some(ticks) if !attempt.is_predicted() => {
                format!("the evidence holds, and the hand-off is {ticks} ticks away")
            }
            _ => summary(&attempt.evidence),
        };
        Verdict { evidence: attempt.evidence.clone(), ..verdict(Defer, reason) }
    }

    fn ticks_since_handoff(&self) -> Option<u32> {
        self.witness.window.tick.seq.checked_sub(self.attempt?.handoff_seq(self.witness)?)
    }

    fn is_ripe(&self, fact: &Fact) -> bool {
        Subject::of(&fact.event) != Subject::Progress || self.ticks_since_handoff().is_some()
    }

    /// Whether the harness writes a fact that no claim has.
    fn must_raise(&self, fact: &Fact) -> bool {
        !fact.is_for_writers() || self.switches.raise && self.is_overdue(fact)
    }

    fn is_overdue(&self, fact: &Fact) -> bool {
        let Witness { pack, window, .. } = self.witness;
        match fact.event {
            // The arm has already gone on to the next step.
            Event::Completed { .. } if self.attempt.is_some_and(Attempt::is_predicted) => true,
            Event::Completed { .. } => self.ticks_since_handoff() >= Some(RAISE_AFTER_TICKS),
            Event::InitialScene(_) => true,
            // No later window will show it.
            Event::Demonstrated(ref step)
                if pack.predicates(step).iter().any(|it| it.timing() == Timing::Momentary) =>
            {
                true
            }
            // The lines that follow it would make no sense without it.
            _ if self.has_a_retraction => true,
            // The first subgoal is due, and must rest on the whole demonstration.
            _ if window.tick.ends_a_demonstration() => true,
            _ => {
                window.tick.end.seconds_since(fact.happened) >= f64::from(RAISE_AFTER_TICKS) * pack.spec().tick.seconds
            }
        }
    }

    fn pass_unverified(&mut self, event: &Event, text: &str, displaced_fact: Option<usize>) {
        let mut event = event.clone();
        if let Event::Completed { plan_step, .. } = &mut event {
            *plan_step = Some(self.witness.beliefs.plan_step());
        }
        if let Some(fact) = displaced_fact {
            self.facts.remove(fact);
        }
        self.unverified.push(Entry {
            event,
            text: text.into(),
            happened: self.witness.window.tick.end,
            source: Source::Writer,
        });
    }
}
