//! `gamma audit`.

mod what_if;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use clap::Args;
use gamma_audit::{Audit, difference::Difference, report, summary::Summary};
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
    after_help = "The exit code is 0 if the record agrees with itself as far as it can be read, 1 if it does not, and 2 for a refusal."
)]
pub struct Arguments {
    /// A bag that gamma recorded, or a folder of them
    bag: PathBuf,
    /// The right subgoals, as JSON Lines with `time` and `subgoal` [default: reference.jsonl in the bag's folder]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Write a report as one new HTML file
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
    let bags = Bag::all_in(&arguments.bag)?;
    let is_divergent = if bags.is_empty() { one(arguments)? } else { many(arguments, &bags)? };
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

    if let Some(path) = report {
        let (difference, shown) =
            other.as_ref().map_or((None, &recorded), |(difference, other)| (Some(difference), other));
        files::create_with(path, |file| report::write(file, other_bag.as_ref().unwrap_or(bag), shown, difference))?;
    }
    kept.map(Draft::keep).transpose()?;
    if *json {
        let mut object = json!(recorded);
        object["what_if"] = json!(other.map(|(difference, audit)| json!({ "difference": difference, "audit": audit })));
        writeln!(Output, "{object}")?;
    } else {
        print(&recorded)?;
        other
            .iter()
            .try_for_each(|(difference, audit)| print(format_args!("\nWhat if:\n{difference}{}", audit.diagnosis())))?;
    }
    Ok(recorded.run.divergence.is_some())
}

fn many(Arguments { bag, reference, report, json, what_if }: &Arguments, bags: &[PathBuf]) -> Result<bool> {
    let folder = bag.display();
    ensure!(!what_if.is_asked(), "{folder} is a folder of bags, and a what-if is for one");
    ensure!(
        reference.is_none(),
        "{folder} is a folder of bags; put a {REFERENCE_FILE} in each, in place of --reference"
    );
    let mut summary = Summary::default();
    for bag in bags {
        match audit(bag, None) {
            Ok(audit) => summary.add(&audit),
            Err(error) => summary.refused.push(format!("{error:#}")),
        }
    }
    ensure!(!summary.runs.is_empty(), "no bag in {folder} can be audited:\n{}", summary.refused.join("\n"));
    report.iter().try_for_each(|path| files::create_with(path, |file| report::write_summary(file, &summary)))?;
    if *json {
        writeln!(Output, "{}", json!(summary))?
    } else {
        print(&summary)?
    }
    Ok(summary.runs.iter().any(|run| run.is_divergent) || !summary.refused.is_empty())
}
