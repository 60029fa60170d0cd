//! One tick's rulings on lines for the bank.

use crate::{
    attempt::Attempt,
    checking::{Checker, Grounds, Support},
    claim::Claim,
    decision::Deferral,
    facts::{self, Fact},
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
};
use gamma_evidence::{Timing, summary};

/// Ticks that a claim may wait, beyond the hand-off. After that it is rejected, and the writer can make it again.
const DEFERRAL_TICKS: u32 = 4;
/// Ticks that the writer has to write a fact itself.
const RAISE_AFTER_TICKS: u32 = 2;

pub struct Hearing<'a> {
    witness: &'a Witness<'a>,
    switches: Switches,
    checker: Checker<'a>,
    has_a_retraction: bool,
    unverified: Vec<Entry>,
    verdicts: Vec<Verdict>,
}

impl<'a> Hearing<'a> {
    pub fn new(witness: &'a Witness<'a>, switches: Switches, attempt: Option<&'a Attempt>) -> Self {
        let facts = facts::all(witness, attempt);
        let has_a_retraction = facts.iter().any(|fact| matches!(fact.event, Event::Retracted { .. }));
        let checker = Checker { witness, attempt, facts: facts.into_iter().map(|fact| (fact, false)).collect() };
        Self { witness, switches, checker, has_a_retraction, unverified: vec![], verdicts: vec![] }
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
            self.checker.facts[fact].1 = true;
        }
        let kind = verdict.kind;
        self.verdicts.push(verdict);
        kind
    }

    /// Raises what the writer has missed, and gives the tick's result.
    pub fn close(mut self) -> Verdicts {
        let mut admitted = vec![];
        for (fact, is_claimed) in std::mem::take(&mut self.checker.facts) {
            if !is_claimed && !self.must_raise(&fact) {
                continue;
            }
            let (source, ending) = fact.source(is_claimed);
            let Some(text) = self.witness.pack.line(&fact.event).map(|text| text + ending) else { continue };
            if !is_claimed {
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
        let verdict = |kind, Grounds { reason, evidence }| Verdict {
            evidence,
            ..Verdict::new(kind, Subject::of(event), &claim.text, reason)
        };
        match self.checker.check(event) {
            Support::Supported { fact: at, offset } => {
                let (fact, _) = &self.checker.facts[at];
                let grounds = Grounds::of(fact.evidence.clone());
                if offset <= SAME_POINT_PX {
                    return (verdict(Admit, grounds), Some(at));
                }
                (Verdict { correction: self.witness.pack.line(&fact.event), ..verdict(Correct, grounds) }, Some(at))
            }
            Support::Refuted { grounds, may_come_true: false } => (verdict(Reject, grounds), None),
            Support::Refuted { grounds, .. } | Support::Unknown(grounds) | Support::SupportedEarly(grounds) => {
                (verdict(Defer, grounds), None)
            }
        }
    }

    /// Whether the harness writes a fact that no claim has.
    fn must_raise(&self, fact: &Fact) -> bool {
        !fact.is_for_writers() || self.switches.raise && self.is_overdue(fact)
    }

    fn is_overdue(&self, fact: &Fact) -> bool {
        let Witness { pack, window, .. } = self.witness;
        match fact.event {
            // The arm has already gone on to the next step.
            Event::Completed { .. } if self.checker.attempt.is_some_and(Attempt::is_predicted) => true,
            Event::Completed { .. } => self.checker.ticks_since_handoff() >= Some(RAISE_AFTER_TICKS),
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
            self.checker.facts.remove(fact);
        }
        self.unverified.push(Entry {
            event,
            text: text.into(),
            happened: self.witness.window.tick.end,
            source: Source::Writer,
        });
    }
}
