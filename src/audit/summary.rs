//! Many audits, by task and defect.

use std::{collections::BTreeMap, fmt};

use gamma_episode::Outcome;
use serde::Serialize;

use crate::{audit::Audit, defects::Kind};

#[derive(Clone, Default, Serialize)]
pub struct Tally {
    pub task: String,
    pub runs: u32,
    pub failed: u32,
    pub divergent: u32,
    /// Runs by their first defect, in the order of [`Kind::ALL`].
    #[serde(serialize_with = "by_kind")]
    pub defects: [u32; 4],
    /// Runs that had no reference, and so cannot have a defect.
    pub unreferenced: u32,
}

fn by_kind<S: serde::Serializer>(counts: &[u32; 4], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(Kind::ALL.iter().zip(counts))
}

#[derive(Serialize)]
pub struct Row {
    pub bag: String,
    pub is_divergent: bool,
    /// Whether other rules made it, and today's would have judged it otherwise.
    pub is_judged_otherwise: bool,
    /// What most needs a look, if anything does.
    pub finding: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Summary {
    #[serde(serialize_with = "values")]
    tasks: BTreeMap<String, Tally>,
    pub runs: Vec<Row>,
    /// Why each of the other bags could not be audited.
    pub refused: Vec<String>,
}

fn values<S: serde::Serializer>(tasks: &BTreeMap<String, Tally>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(tasks.values())
}

impl Summary {
    pub fn add(&mut self, Audit { run, defects, reference, .. }: &Audit) {
        let tally =
            self.tasks.entry(run.task.clone()).or_insert_with(|| Tally { task: run.task.clone(), ..Tally::default() });
        tally.runs += 1;
        tally.failed += u32::from(run.has_failed() || run.mark.is_none() && run.outcome == Outcome::Failed);
        tally.divergent += u32::from(run.divergence.is_some());
        tally.unreferenced += u32::from(reference.is_none());
        defects.first().into_iter().for_each(|first| tally.defects[first.kind as usize] += 1);

        let divergence = run.divergence.as_ref().map(|it| format!("divergent at seq {}: {}", it.seq, it.what));
        let defect = defects.first().map(|it| format!("{} at {}: {}", it.kind, it.when, it.what));
        let note = run.notes.first().map(|it| format!("{} at {}: {}", it.kind, it.when, it.what));
        let what_if = run
            .rules
            .what_if
            .as_ref()
            .map(|it| format!("what if, under today's rules, at seq {}: {}", it.first.seq, it.first.what));
        let finding = divergence.or(run.warning.clone()).or(defect).or(what_if).or(note);
        self.runs.push(Row {
            bag: run.bag.clone(),
            is_divergent: run.divergence.is_some(),
            is_judged_otherwise: run.rules.what_if.is_some(),
            finding,
        });
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Row { bag, finding, .. } in &self.runs {
            writeln!(f, "{bag}: {}", finding.as_deref().unwrap_or("clean"))?;
        }
        self.refused.iter().try_for_each(|why| writeln!(f, "{why}"))?;
        writeln!(f, "\n     runs    failed divergent    memory grounding    timing    policy  task")?;
        for Tally { task, runs, failed, divergent, defects, .. } in self.tasks.values() {
            [runs, failed, divergent].into_iter().chain(defects).try_for_each(|count| write!(f, "{count:>9} "))?;
            writeln!(f, " {task}")?;
        }
        match self.tasks.values().map(|tally| tally.unreferenced).sum::<u32>() {
            0 => Ok(()),
            count => writeln!(
                f,
                "\n{count} of the runs have no reference.jsonl in their folder, so no defect of theirs is named."
            ),
        }
    }
}
