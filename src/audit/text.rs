//! An audit as a person reads it in a terminal.

use crate::{
    agreement::Agreement,
    audit::Audit,
    difference::Difference,
    run::{Divergence, OtherJudgement, Run, TimedGate},
};
use gamma_bank::line::Source;
use gamma_episode::Outcome;
use gamma_harness::switches::Switches;
use gamma_storage::setup::Setting;
use std::fmt::{self, Display, Formatter};

impl Audit {
    /// How it ended, the operator's mark, and the likeliest cause of a failure.
    fn outcome(&self) -> Vec<String> {
        let run = &self.run;
        let mut lines = vec![match run.outcome {
            Outcome::Running => "Outcome: not recorded.".into(),
            // Damage may have stopped the reading early, so the run's length is not known.
            _ if run.divergence.is_some() || run.warning.is_some() => {
                format!("Outcome as recorded: {} ({}).", run.outcome, run.reason)
            }
            _ => format!("Outcome after {:.1} s: {} ({}).", run.seconds, run.outcome, run.reason),
        }];
        lines.extend(run.mark.iter().map(|mark| format!("Marked a {}. {}", mark.word(), mark.note).trim_end().into()));
        lines.extend(self.cause.iter().map(|cause| format!("Likeliest cause: {cause}")));
        lines
    }

    /// What a model has decided in it, which no measurement bears out.
    pub fn on_a_models_word(&self) -> Vec<String> {
        let planned = self.run.request.iter().map(|request| format!("A model planned this, for \"{request}\"."));
        let judged = self.run.timeline.bank.iter().filter(|line| line.entry.source == Source::Model);
        let numbers: Vec<String> = judged.map(|line| line.index.to_string()).collect();
        let lines = match &numbers[..] {
            [] => None,
            [only] => Some(format!("Line {only} rests on a model's word, and on no measurement.")),
            _ => Some(format!("Lines {} rest on a model's word, and on no measurement.", numbers.join(", "))),
        };
        planned.chain(lines).collect()
    }

    /// Why the record or its lines may not be trusted, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        let run = &self.run;
        let mut lines: Vec<String> = run.divergence.iter().map(|it| format!("Divergent at {it}.")).collect();
        lines.extend(
            run.warning.iter().map(|why| format!("Not whole: {why}. It is audited up to {:.1} s.", run.seconds)),
        );
        // Not to ask the operator weakens no evidence.
        let switches =
            run.setup("harness").map_or_else(Switches::default, |it| Switches { ask: true, ..it.switches() });
        let off = Setting::of_switches(switches).into_iter().filter(|it| it.value == "false");
        let off: Vec<String> = off.map(|it| it.name).collect();
        if !off.is_empty() {
            lines.push(format!("The harness ran without {}, so lines and subgoals may lack evidence.", off.join(", ")));
        }
        lines
    }

    pub fn diagnosis(&self) -> impl Display {
        Diagnosis(self)
    }
}

/// The answers to an audit's two questions: whether the record is whole, and whether today's rules say the same.
/// Nothing for a divergent record, which has a warning.
pub fn verification(run: &Run) -> Vec<String> {
    let ticks = run.ticks;
    if run.divergence.is_some() {
        return vec![];
    }
    if run.rules.are_the_same {
        return vec![format!("Verified: the harness gives the same verdicts, bank and subgoals on all {ticks} ticks.")];
    }
    let today = match &run.rules.what_if {
        None => "Other rules made it, and today's give the same verdicts, bank and subgoals.".into(),
        Some(OtherJudgement { first, difference: Some(_) }) => {
            format!(
                "Other rules made it, and today's judge it otherwise. That is a what-if, and no damage. They first differ at {first}."
            )
        }
        Some(OtherJudgement { first, difference: None }) => {
            format!(
                "Other rules made it, and today's cannot judge all of it. That is no damage. They first differ at {first}."
            )
        }
    };
    vec![
        format!("Verified: the record's verdicts, bank and subgoals agree with each other on all {ticks} ticks."),
        today,
    ]
}

impl Display for Divergence {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.at {
            Some(when) => write!(f, "{when}: {}", self.what),
            None => write!(f, "the tick with seq {}: {}", self.seq, self.what),
        }
    }
}

impl Display for Audit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Episode {}: {}", self.run.episode, self.run.instruction)?;
        let latency = self.run.latency.iter().map(ToString::to_string).collect();
        let lines =
            [self.outcome(), self.on_a_models_word(), self.warnings(), verification(&self.run), latency].concat();
        lines.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        self.diagnosis().fmt(f)?;
        match self.run.rules.what_if.as_ref().and_then(|it| it.difference.as_ref()) {
            Some(difference) => write!(f, "\nWhat if today's rules had judged it:\n{difference}"),
            None => Ok(()),
        }
    }
}

struct Diagnosis<'a>(&'a Audit);

impl Display for Diagnosis<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Audit { run, agreement, defects, .. } = self.0;
        agreement.iter().try_for_each(|agreement| writeln!(f, "{agreement}"))?;
        match (agreement, defects.len()) {
            (None, _) => writeln!(f, "With no reference, no defect can be named.")?,
            (_, 0) => writeln!(f, "No defect.")?,
            _ => writeln!(f, "\nDefects:")?,
        }
        for defect in defects {
            writeln!(f, "  {:<10} {}: {}", defect.kind, defect.when, defect.what)?;
            for line in run.timeline.bank.iter().filter(|line| Some(line.index) == defect.line) {
                writeln!(f, "{:13}line {}: {}", "", line.index, line.entry.text)?;
            }
            defect.absent.iter().try_for_each(|absent| writeln!(f, "{:13}no line: {absent}", ""))?;
        }
        if !run.notes.is_empty() {
            writeln!(f, "\nThe record shows:")?;
        }
        for note in &run.notes {
            let lasting = if note.ticks > 1 { format!(", for {} ticks", note.ticks) } else { String::new() };
            writeln!(f, "  {:<10} {}{lasting}: {}", note.kind, note.when, note.what)?;
        }
        if !run.gates.is_empty() {
            writeln!(f, "\nBaton's gates:")?;
        }
        for TimedGate { time, verdict, claim, reason, .. } in &run.gates {
            writeln!(f, "  {verdict:<10} {time:.1} s: {claim}  ({reason})")?;
        }
        Ok(())
    }
}

impl Display for Agreement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(share) = self.content_match else { return f.write_str("The reference covers no tick.") };
        write!(f, "Against the reference: content match {:.0}% of {} ticks; ", 100.0 * share, self.ticks)?;
        if let Some(pixels) = self.grounding_px {
            write!(f, "median grounding distance {pixels:.1} px; ")?;
        }
        write!(
            f,
            "{} of {} switches made, {} premature",
            self.adopted_switches, self.switches, self.premature_switches
        )?;
        self.switch_lag_ticks.iter().try_for_each(|lag| write!(f, "; median lag {lag} ticks"))?;
        f.write_str(".")
    }
}

impl Difference {
    pub fn caveat(&self) -> String {
        match self.first_changed_subgoal {
            Some(when) => format!(
                "The subgoal first changes at {when}. The frames after it belong to the old run: the arm did not follow the new subgoals."
            ),
            None if self.changes.is_empty() => "No line and no subgoal changes.".into(),
            None => "No subgoal changes.".into(),
        }
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for change in &self.changes {
            writeln!(f, "  {}", change.when)?;
            change.removed.iter().try_for_each(|text| writeln!(f, "    - {text}"))?;
            change.added.iter().try_for_each(|text| writeln!(f, "    + {text}"))?;
        }
        writeln!(f, "{}", self.caveat())
    }
}
