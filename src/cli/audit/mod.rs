//! `gamma audit`.

mod folder;
mod what_if;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use clap::Args;
use gamma_audit::{
    Audit,
    difference::Difference,
    report::{self, RunPage},
};
use gamma_storage::{
    bag::Bag,
    files::{self, Draft, MEGABYTE},
};
use gamma_tasks::reference::Reference;
use serde_json::json;
use what_if::WhatIf;

use crate::terminal::{Output, print};

/// In a bag's folder, it needs no flag.
pub const REFERENCE_FILE: &str = "reference.jsonl";

#[derive(Args)]
#[command(
    after_help = "The exit code is 0 if the record agrees with itself as far as it can be read, 1 if it does not, and 2 for a refusal.",
    after_long_help = crate::help::AUDIT
)]
pub struct Arguments {
    /// A bag that gamma recorded, or a folder of them
    bag: PathBuf,
    /// The right subgoals, as JSON Lines with `time` and `subgoal` [default: reference.jsonl in the bag's folder]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Write a report as a new HTML file. For a folder of bags, each run's page goes into FILE_runs beside it
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    what_if: WhatIf,
}

impl Arguments {
    pub fn is_a_what_if(&self) -> bool {
        self.what_if.is_asked()
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    arguments.report.iter().chain(&arguments.what_if.out).try_for_each(|path| files::ensure_absent(path))?;
    let is_one_bag = Bag::all_in(&arguments.bag)?.is_empty();
    let is_divergent = if is_one_bag { one(arguments)? } else { folder::audit_all(arguments)? };
    Ok(if is_divergent { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn audit(bag: &Path, reference: Option<&Path>) -> Result<Audit> {
    let beside = Some(bag.join(REFERENCE_FILE)).filter(|path| path.exists());
    let file = reference.or(beside.as_deref()).map(|path| files::read_text(path, 64 * MEGABYTE)).transpose()?;
    let (reference, run) = (file.as_ref().map(Reference::parse).transpose()?, gamma_audit::read(bag)?);
    for (file, reference) in file.iter().zip(&reference) {
        let advice = "give `time` in seconds from the first image";
        ensure!(
            run.is_covered_by(reference),
            "{} has no subgoal within the run's {:.1} s; {advice}",
            file.name,
            run.seconds
        );
    }
    run.warning.iter().for_each(|why| log::warn!("{why}. {} is audited up to there", bag.display()));
    Ok(Audit::new(run, reference))
}

fn one(Arguments { bag, reference, report, json, what_if }: &Arguments) -> Result<bool> {
    let recorded = audit(bag, reference.as_deref())?;
    let (kept, scratch) =
        (what_if.out.as_deref().map(Draft::new).transpose()?, what_if.is_asked().then(tempfile::tempdir).transpose()?);
    let other_bag = scratch.as_ref().map(|scratch| kept.as_ref().map_or(scratch.path().join("what_if"), Draft::path));
    let judge_again = |out: &PathBuf| {
        what_if.judge(bag, &recorded.run, out)?;
        let mut other = Audit::new(gamma_audit::read(out)?, recorded.reference.clone());
        if let Some(name) = &what_if.out {
            other.run.bag = name.display().to_string();
        }
        anyhow::Ok((Difference::between(&recorded.run.timeline, &other.run.timeline), other))
    };
    let other = other_bag.as_ref().map(judge_again).transpose()?;

    let changes = what_if.changes();
    if let Some(path) = report {
        let judged = other.as_ref().zip(other_bag.as_deref());
        let what_if =
            judged.map(|((difference, audit), bag)| report::WhatIf { changes: &changes, bag, audit, difference });
        files::create_with(path, |file| RunPage { bag, audit: &recorded, what_if, folder_page: None }.write(file))?;
    }
    kept.map(Draft::keep).transpose()?;
    if *json {
        let mut object = json!(recorded);
        object["what_if"] = json!(
            other.map(|(difference, audit)| json!({ "changes": changes, "difference": difference, "audit": audit }))
        );
        writeln!(Output, "{object}")?;
    } else {
        print(&recorded)?;
        if let Some((difference, audit)) = &other {
            print(format_args!("\nWhat if:\n  with {}\n{difference}{}", changes.join("; "), audit.diagnosis()))?;
        }
    }
    Ok(recorded.run.divergence.is_some())
}
