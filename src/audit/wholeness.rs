//! Whether a record agrees with itself: its numbering, its hash chain, and its verdicts, bank and decisions.
//!
//! This holds under the rules of any version, so nothing here judges evidence, runs a plan or reads an explanation.

use gamma_bank::{
    event::Event,
    line::{BankLine, Entry, Source},
    step::Subgoal,
};
use gamma_evidence::all_held_at;
use gamma_harness::{
    decision::Deferral,
    switches::Switches,
    tick::TickRecord,
    verdict::{Subject, Verdict, VerdictKind},
};
use gamma_world::window::{Tick, Window};

use crate::{record::Fault, timeline::Moment};

/// The error says what disagrees.
type Checked = Result<(), String>;

pub struct Wholeness {
    /// Those by which a window may name the recorded pack.
    pack_digests: [String; 2],
    switches: Switches,
    last_tick: Option<Tick>,
    lines: usize,
    last_hash: String,
    deferred: Vec<Deferral>,
    completed_lines: u32,
    /// The last subgoal's place in the plan, unless a line has moved the plan on or back since.
    plan_step: Option<u32>,
}

impl Wholeness {
    pub fn new(pack_digests: [String; 2], switches: Switches) -> Self {
        Self {
            pack_digests,
            switches,
            last_tick: None,
            lines: 0,
            last_hash: String::new(),
            deferred: vec![],
            completed_lines: 0,
            plan_step: None,
        }
    }

    /// A harness that was respawned may have other switches.
    pub fn set_switches(&mut self, switches: Switches) {
        self.switches = switches;
    }

    /// Ticks come in order, and none after one that is not whole.
    pub fn check(&mut self, window: &Window, record: &TickRecord) -> Checked {
        self.check_ticks(window, record)?;
        let new_lines = record.bank.lines().get(self.lines..).ok_or("the bank has lost lines")?;
        self.check_chain(window.tick.seq, new_lines)?;
        check_admitted(&record.verdicts.admitted, new_lines)?;
        self.check_verdicts(record)?;
        self.check_claims(record)?;
        self.check_plan_step(record, new_lines)?;
        check_decision(record)
    }

    fn check_ticks(&mut self, window: &Window, record: &TickRecord) -> Checked {
        let TickRecord { claims, verdicts, bank, proposal, decision } = record;
        let ticks = [&claims.tick, &verdicts.tick, bank.tick(), &proposal.tick, &decision.tick];
        let follows = self.last_tick.as_ref().is_none_or(|last| window.tick.follows(last));
        if !follows || ticks.iter().any(|tick| **tick != window.tick) {
            return Err("its messages are not all of this episode and tick".into());
        }
        if !self.pack_digests.contains(&window.pack_digest) {
            return Err(format!(
                "its window was made with another pack ({}) than the record holds",
                window.pack_digest
            ));
        }
        self.last_tick = Some(window.tick.clone());
        Ok(())
    }

    fn check_chain(&mut self, seq: u32, new_lines: &[BankLine]) -> Checked {
        for line in new_lines {
            if line.index as usize != self.lines {
                return Err(format!("line {} stands where line {} should", line.index, self.lines));
            }
            if !line.fits_its_hash(&self.last_hash) {
                return Err(format!("line {} does not fit its hash", line.index));
            }
            if line.seq != seq {
                return Err(format!("line {} says that the tick with seq {} wrote it", line.index, line.seq));
            }
            self.lines += 1;
            self.last_hash.clone_from(&line.hash);
        }
        Ok(())
    }

    /// Each verdict that admits or corrects has written one line, and no line comes without such a verdict.
    fn check_verdicts(&self, TickRecord { verdicts, .. }: &TickRecord) -> Checked {
        let mut lines: Vec<&Entry> = verdicts.admitted.iter().collect();
        let mut unverified = vec![];
        for verdict in &verdicts.verdicts {
            check_correction(verdict)?;
            if !matches!(verdict.kind, VerdictKind::Admit | VerdictKind::Correct) {
                continue;
            }
            let held_at = all_held_at(&verdict.evidence);
            let is_its_line =
                |line: &&Entry| Subject::of(&line.event) == verdict.subject && Some(line.happened) == held_at;
            match lines.iter().position(is_its_line) {
                Some(at) => {
                    lines.remove(at);
                }
                None => unverified.push(verdict),
            }
        }
        // With a verdict switched off, a claim passes with no evidence, and its line is dated at the window's end.
        for verdict in unverified {
            let is_its_line = |line: &&Entry| {
                Subject::of(&line.event) == verdict.subject
                    && line.happened == verdicts.tick.end
                    && line.source == Source::Writer
            };
            match lines.iter().position(is_its_line) {
                Some(at) if self.switches.waives_any() => lines.remove(at),
                _ => return Err(format!("the verdict \"{verdict}\" has no line in the bank")),
            };
        }
        match lines.first() {
            Some(line) => Err(format!("the bank has the line \"{}\", which no verdict admits", line.text)),
            None => Ok(()),
        }
    }

    /// Each verdict is on a claim that was made or a line that was raised, and the deferred claims are carried on.
    fn check_claims(&mut self, TickRecord { claims, verdicts, decision, .. }: &TickRecord) -> Checked {
        // A claim that is made again while it waits is heard once. Two that only read alike are heard apart.
        let mut heard = vec![];
        for claim in self.deferred.iter().map(|it| &it.claim).chain(&claims.claims) {
            if !heard.contains(&claim) {
                heard.push(claim);
            }
        }
        let is_raised = |line: &&Entry| match line.source {
            Source::Writer => false,
            Source::Harness | Source::Operator => true,
            // It is as a rule written for a claim, which lacks the line's ending.
            Source::Model => verdicts.verdicts.iter().any(|it| it.kind == VerdictKind::Admit && it.claim == line.text),
        };
        let raised = verdicts.admitted.iter().filter(is_raised).map(|line| &line.text);
        let texts: Vec<&String> = heard.iter().map(|claim| &claim.text).chain(raised).collect();
        if let Some(stray) = verdicts.verdicts.iter().find(|it| !texts.contains(&&it.claim)) {
            return Err(format!("the verdict \"{stray}\" is on nothing that was claimed"));
        }
        let mut unmatched: Vec<&Verdict> = verdicts.verdicts.iter().collect();
        for text in texts {
            let at = unmatched.iter().position(|verdict| verdict.claim == *text);
            unmatched.swap_remove(at.ok_or_else(|| format!("the claim \"{text}\" has no verdict"))?);
        }
        let deferrals = verdicts.verdicts.iter().filter(|it| it.kind == VerdictKind::Defer).map(|it| &it.claim);
        if deferrals.ne(decision.state.deferred.iter().map(|it| &it.claim.text)) {
            return Err("the claims that its decision carries on are not those that its verdicts defer".into());
        }
        self.deferred.clone_from(&decision.state.deferred);
        Ok(())
    }

    /// The plan goes on or back only by a line of the bank.
    fn check_plan_step(&mut self, record: &TickRecord, new_lines: &[BankLine]) -> Checked {
        for BankLine { entry, .. } in new_lines {
            if matches!(entry.event, Event::Completed { .. }) {
                self.completed_lines += 1;
            }
            if entry.event.is_progress() {
                self.plan_step = None;
            }
        }
        let Some(subgoal) = &record.decision.subgoal else { return Ok(()) };
        if subgoal.plan_step > self.completed_lines || self.plan_step.is_some_and(|last| last != subgoal.plan_step) {
            let (text, step) = (&subgoal.text, subgoal.plan_step);
            return Err(format!(
                "the subgoal \"{text}\" is step {step} of the plan, and no line of the bank leads there"
            ));
        }
        self.plan_step = Some(subgoal.plan_step);
        Ok(())
    }
}

fn check_admitted(admitted: &[Entry], new_lines: &[BankLine]) -> Checked {
    for at in 0..admitted.len().max(new_lines.len()) {
        match (admitted.get(at), new_lines.get(at)) {
            (Some(entry), Some(line)) if *entry == line.entry => {}
            (_, Some(line)) => {
                return Err(format!("line {}, \"{}\", is not as the harness admitted it", line.index, line.entry.text));
            }
            (Some(entry), None) => return Err(format!("the bank lacks the admitted line \"{}\"", entry.text)),
            (None, None) => {}
        }
    }
    Ok(())
}

fn check_correction(verdict: &Verdict) -> Checked {
    if (verdict.kind == VerdictKind::Correct) == verdict.correction.is_some() {
        return Ok(());
    }
    Err(format!("the verdict \"{verdict}\" has a correction and does not correct, or the other way round"))
}

/// The subgoal is the one that the harness pursues, and an admitted one is the one that was proposed.
fn check_decision(TickRecord { proposal, decision, .. }: &TickRecord) -> Checked {
    if let Some(verdict) = &decision.verdict {
        check_correction(verdict)?;
    }
    let Some(subgoal) = &decision.subgoal else {
        return if decision.hold.is_some() {
            Ok(())
        } else {
            Err("its decision has neither a subgoal nor a hold".into())
        };
    };
    if decision.state.attempt.as_ref().is_none_or(|attempt| attempt.subgoal != *subgoal) {
        return Err(format!("the subgoal \"{}\" is not the one that its decision pursues", subgoal.text));
    }
    if decision.verdict.as_ref().is_some_and(|verdict| verdict.kind == VerdictKind::Admit) {
        let is_the_proposed_step = match (proposal.subgoal.as_ref().map(|it| &it.step), &subgoal.step) {
            (Some(Some(proposed)), Some(step)) => proposed.reads_as(step),
            (Some(None), None) => true,
            _ => false,
        };
        if !is_the_proposed_step {
            return Err(format!("the subgoal \"{}\" is not the one that was proposed and admitted", subgoal.text));
        }
    }
    Ok(())
}

/// The first subgoal that the conductor told the arm, and that the harness had not decided.
///
/// An earlier tick's will do, as the conductor keeps a subgoal in force until Baton has finished with it.
pub fn first_undecided(told: &[(Tick, Subgoal)], moments: &[Moment]) -> Option<Fault> {
    told.iter().find_map(|(tick, subgoal)| {
        let so_far = moments.get(..=tick.seq as usize)?;
        if so_far.iter().rev().any(|moment| moment.subgoal.as_ref() == Some(subgoal)) {
            return None;
        }
        Some(Fault { seq: tick.seq, what: format!("the arm was told \"{}\", which no decision holds", subgoal.text) })
    })
}
