//! Many audits, by task and defect.

use std::{collections::BTreeMap, fmt};

use gamma_bank::line::Source;
use serde::Serialize;

use crate::{
    audit::Audit,
    cause::Cause,
    defects::Kind,
    listing::{Listed, Status},
};

#[derive(Clone, Default, Serialize)]
pub struct Tally {
    pub task: String,
    pub runs: u32,
    /// Those that are known not to have succeeded.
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

/// What is kept of one run's audit.
#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub listed: Listed,
    pub cause: Option<Cause>,
    /// Why the record is not whole.
    pub damage: Option<String>,
    pub is_divergent: bool,
    /// Whether other rules made it, and today's would have judged it otherwise.
    pub is_judged_otherwise: bool,
    /// What needs a look. `None` only for a run that succeeded, with a whole record that shows nothing amiss.
    pub finding: Option<String>,
    #[serde(skip)]
    task: String,
    #[serde(skip)]
    first_defect: Option<Kind>,
    #[serde(skip)]
    has_reference: bool,
}

impl Row {
    pub fn new(mut listed: Listed, audit: &Audit) -> Self {
        let Audit { run, defects, cause, reference, .. } = audit;
        let divergence = run.divergence.as_ref().map(|it| format!("divergent at seq {}: {}", it.seq, it.what));
        let damage = if listed.outcome == Status::Running { divergence } else { divergence.or(run.warning.clone()) };
        if damage.is_some() && !matches!(listed.outcome, Status::Running | Status::Unfinished) {
            // A listing does not read enough to see all damage.
            listed.outcome = Status::Damaged;
            listed.succeeded = run.succeeded;
        }
        let remark = cause.as_ref().map(ToString::to_string).or_else(|| first_remark(audit));
        let finding = match (ending(&listed), damage.clone().or(remark)) {
            (Some(ending), Some(remark)) if !remark.starts_with(&ending) => Some(format!("{ending}; {remark}")),
            (ending, remark) => remark.or(ending),
        };
        Self {
            listed,
            cause: cause.clone(),
            damage,
            is_divergent: run.divergence.is_some(),
            is_judged_otherwise: run.rules.what_if.is_some(),
            finding,
            task: run.task.clone(),
            first_defect: defects.first().map(|defect| defect.kind),
            has_reference: reference.is_some(),
        }
    }
}

/// `None` for a run that was completed, and that no mark contradicts.
fn ending(Listed { outcome, mark, .. }: &Listed) -> Option<String> {
    match mark {
        Some(mark) if !mark.succeeded || *outcome != Status::Completed => {
            Some(format!("{outcome}, marked a {}", mark.word()))
        }
        _ if *outcome == Status::Completed => None,
        _ => Some(outcome.to_string()),
    }
}

/// What most needs a look in a run that has no cause of failure.
fn first_remark(Audit { run, defects, .. }: &Audit) -> Option<String> {
    let defect = defects.first().map(|it| format!("{} at {}: {}", it.kind, it.when, it.what));
    let what_if = run.rules.what_if.as_ref().map(|it| match it.first.at {
        Some(when) => format!("what if: today's rules judge it otherwise from {:.1} s", when.time),
        None => "what if: today's rules cannot judge it".into(),
    });
    let note = run.notes.first().map(|it| format!("{} at {}: {}", it.kind, it.when, it.what));
    let judged = run.timeline.bank.iter().find(|line| line.entry.source == Source::Model);
    defect.or(what_if).or(note).or(judged.map(|line| line.entry.text.clone()))
}

#[derive(Default, Serialize)]
pub struct Summary {
    #[serde(serialize_with = "values")]
    tasks: BTreeMap<String, Tally>,
    pub runs: Vec<Row>,
    /// The bags that could not be audited, each with why as its `reason`.
    pub refused: Vec<Listed>,
}

fn values<S: serde::Serializer>(tasks: &BTreeMap<String, Tally>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(tasks.values())
}

impl Summary {
    pub fn add(&mut self, row: Row) {
        let tally =
            self.tasks.entry(row.task.clone()).or_insert_with(|| Tally { task: row.task.clone(), ..Tally::default() });
        tally.runs += 1;
        tally.failed += u32::from(row.listed.succeeded == Some(false));
        tally.divergent += u32::from(row.is_divergent);
        tally.unreferenced += u32::from(!row.has_reference);
        if let Some(kind) = row.first_defect {
            tally.defects[kind as usize] += 1;
        }
        self.runs.push(row);
    }

    /// A line for each bag that could not be audited.
    pub fn refusals(&self) -> String {
        self.refused.iter().map(|it| format!("{} bag {}: {}\n", it.outcome, it.bag.display(), it.reason)).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Row { listed, finding, .. } in &self.runs {
            writeln!(f, "{}: {}", listed.bag.display(), finding.as_deref().unwrap_or("clean"))?;
        }
        f.write_str(&self.refusals())?;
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
