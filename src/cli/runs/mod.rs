//! `gamma runs`.

mod comparison;
mod filter;
mod prune;
mod table;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Error, Result};
use clap::Args;
use comparison::Grouping;
use filter::Filter;
use gamma_audit::listing::{self, Listed};
use gamma_episode::Tags;
use gamma_storage::{run_record, topics};
use gamma_text::terminal::{Output, print, remark};
use prune::Pruning;

#[derive(Args)]
pub struct Arguments {
    /// A folder of bags [default: ~/.ros/gamma/bags]
    folder: Option<PathBuf>,
    /// Print one JSON list
    #[arg(long, conflicts_with = "prune")]
    json: bool,
    /// Give each group's success rate with its interval, in place of the runs
    #[arg(long, value_name = "BY", conflicts_with_all = ["prune", "add_tag", "remove_tag"])]
    compare: Option<Grouping>,
    /// Give the listed runs this tag
    #[arg(long, value_name = "TAG", conflicts_with = "prune")]
    add_tag: Vec<String>,
    /// Take this tag from the listed runs
    #[arg(long, value_name = "TAG", conflicts_with = "prune")]
    remove_tag: Vec<String>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    pruning: Pruning,
}

/// The folder that is named or else the recorder's own, and the runs in it.
pub fn in_folder(named: Option<&Path>) -> Result<(PathBuf, Vec<Listed>)> {
    let folder = named.map_or_else(|| gamma_catalog::data_path("", "bags"), |folder| Ok(folder.into()))?;
    // The recorder makes its folder with the first run.
    let runs = if named.is_none() && !folder.exists() { vec![] } else { listing::list(&folder)? };
    Ok((folder, runs))
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (folder, all) = in_folder(arguments.folder.as_deref())?;
    let total = all.len();
    let mut runs = arguments.filter.apply(all);
    if arguments.pruning.is_asked() {
        return arguments.pruning.run(runs);
    }
    let code = arguments.change_tags(&mut runs)?;
    match (arguments.compare, arguments.json) {
        (Some(grouping), true) => writeln!(Output, "{}", serde_json::to_string(&grouping.groups(&runs))?)?,
        (None, true) => writeln!(Output, "{}", serde_json::to_string(&runs)?)?,
        _ if total == 0 => print(format_args!("{} holds no run.\n", folder.display()))?,
        _ if runs.is_empty() => print(format_args!("None of the {total} runs in {} fits.\n", folder.display()))?,
        (Some(grouping), false) => print(comparison::table(&grouping.groups(&runs)))?,
        (None, false) => {
            print(format_args!("{}\n{} In {}\n", table::of_runs(&runs), table::tally(&runs), folder.display()))?
        }
    }
    Ok(code)
}

impl Arguments {
    /// A run that cannot take them is named, and the others still do.
    fn change_tags(&self, runs: &mut [Listed]) -> Result<ExitCode> {
        let added = Tags::new("", &self.add_tag).map_err(Error::msg)?.tags;
        let removed = Tags::new("", &self.remove_tag).map_err(Error::msg)?.tags;
        let mut code = ExitCode::SUCCESS;
        for run in runs {
            let wanted: Vec<String> =
                run.tags.iter().chain(&added).filter(|it| !removed.contains(it)).cloned().collect();
            if let Err(error) = set_tags(run, &wanted) {
                remark(format_args!("warn: {} keeps its tags: {error:#}", run.name()));
                code = ExitCode::FAILURE;
            }
        }
        Ok(code)
    }
}

fn set_tags(run: &mut Listed, wanted: &[String]) -> Result<()> {
    if wanted == run.tags {
        return Ok(());
    }
    let tags = Tags::new(&run.episode, wanted).map_err(Error::msg)?;
    if tags.tags != run.tags {
        anyhow::ensure!(run.outcome.is_over(), "it is {}", run.outcome);
        run_record::amend(&run.bag, &topics::TAGS, &tags)?;
        run.tags = tags.tags;
    }
    Ok(())
}
