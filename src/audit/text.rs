//! An audit as a person reads it in a terminal.

use std::fmt::{self, Display, Formatter};

use gamma_memory::harness::Switches;

use crate::{
    Audit,
    agreement::Agreement,
    difference::Difference,
    run::{Divergence, TimedGate},
};

impl Audit {
    /// What it says of the record and of the outcome, a sentence each.
    pub fn headlines(&self) -> Vec<String> {
        let run = &self.run;
        let mut lines = vec![match &run.divergence {
            None => {
                format!("Verified: the harness gives the same verdicts, bank and subgoals on all {} ticks.", run.ticks)
            }
            Some(Divergence { at: Some(when), what, .. }) => format!("Divergent at {when}: {what}."),
            Some(Divergence { seq, what, .. }) => format!("Divergent at the tick with seq {seq}: {what}."),
        }];
        let by_another =
            run.setup("harness").filter(|it| run.divergence.is_some() && it.version != env!("CARGO_PKG_VERSION"));
        lines.extend(
            by_another.map(|setup| format!("gamma {} recorded it, whose harness may rule otherwise.", setup.version)),
        );
        let switches = run.setup("harness").map(|setup| Switches::of(setup).settings()).unwrap_or_default();
        let off: Vec<&str> =
            switches.iter().filter(|it| it.value == "false" && it.name != "ask").map(|it| &*it.name).collect();
        if !off.is_empty() {
            lines.push(format!("The harness ran without {}, so lines and subgoals may lack evidence.", off.join(", ")));
        }
        lines.push(match &run.warning {
            Some(why) => format!("Not whole: {why}. It is audited up to {:.1} s.", run.seconds),
            None => format!("Outcome after {:.1} s: {} ({}).", run.seconds, run.outcome, run.reason),
        });
        lines.extend(run.mark.iter().map(|mark| {
            format!("Marked a {}. {}", if mark.succeeded { "success" } else { "failure" }, mark.note).trim_end().into()
        }));
        lines
    }

    pub fn diagnosis(&self) -> impl Display {
        Diagnosis(self)
    }
}

impl Display for Audit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Episode {}: {}", self.run.episode, self.run.instruction)?;
        self.headlines().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        self.diagnosis().fmt(f)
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
            for line in run.bank.iter().filter(|line| Some(line.index) == defect.line) {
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
