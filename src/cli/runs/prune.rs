//! `gamma runs --prune`: the one place where gamma deletes a record.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use gamma_audit::listing::{Listed, Status};
use gamma_storage::{bag, files::MEGABYTE};
use gamma_text::terminal::{print, remark, say};

use super::table;

/// A recorder that is being respawned holds no lock on its bag, and is back well within this.
const RESPAWN: Duration = Duration::from_secs(60);

#[derive(Args)]
#[command(next_help_heading = "Pruning")]
pub struct Pruning {
    /// Delete the listed runs' bags, once you have seen which and typed yes
    #[arg(long)]
    prune: bool,
    /// Do not ask
    #[arg(long, requires = "prune")]
    yes: bool,
    /// Delete these too, which are otherwise spared
    #[arg(long, value_delimiter = ',', requires = "prune")]
    even: Vec<Spared>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Spared {
    Marked,
    Running,
    /// They may hold a mark that cannot be read
    Damaged,
}

impl Pruning {
    pub fn is_asked(&self) -> bool {
        self.prune
    }

    pub fn run(&self, runs: Vec<Listed>) -> Result<ExitCode> {
        let mut doomed = vec![];
        for run in runs {
            match self.why_spared(&run) {
                Some(why) => say(format_args!("Spared: {}, as {why}", run.name())),
                None => doomed.push(run),
            }
        }
        if doomed.is_empty() {
            say("There is nothing to delete.");
            return Ok(ExitCode::SUCCESS);
        }
        let files = doomed.iter().flat_map(|run| bag::own_files(&run.bag).unwrap_or_default());
        let bytes: u64 = files.filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        let megabytes = bytes as f64 / MEGABYTE as f64;
        print(format_args!("To delete: {}, with {megabytes:.1} MB.\n{}", doomed.len(), table::of_runs(&doomed)))?;
        if !self.yes && !is_confirmed()? {
            say("Nothing is deleted.");
            return Ok(ExitCode::FAILURE);
        }
        Ok(self.delete_all(&doomed))
    }

    fn delete_all(&self, doomed: &[Listed]) -> ExitCode {
        let (mut deleted, mut code) = (0, ExitCode::SUCCESS);
        for run in doomed {
            // It may have been marked while the question stood.
            if let Some(why) = self.why_spared(&Listed::read(&run.bag)) {
                say(format_args!("Spared: {}, as {why}", run.name()));
            } else if let Err(error) = delete(&run.bag) {
                remark(format_args!("error: {error:#}"));
                code = ExitCode::FAILURE;
            } else {
                deleted += 1;
            }
        }
        say(format_args!("Deleted: {deleted}."));
        code
    }

    fn why_spared(&self, run: &Listed) -> Option<&'static str> {
        let spares = |kind| !self.even.contains(&kind);
        match run.outcome {
            Status::Foreign => Some("it is no record of gamma's"),
            Status::Newer => Some("a later gamma has written it"),
            _ if run.bag.is_symlink() => Some("it is a link to a bag elsewhere"),
            _ if bag::own_files(&run.bag).is_err() => Some("it is only a part of a bag, or cannot be listed"),
            _ if run.mark.is_some() && spares(Spared::Marked) => Some("it is marked (--even marked)"),
            Status::Running if spares(Spared::Running) => Some("it is running (--even running)"),
            Status::Unfinished if spares(Spared::Running) && is_fresh(&run.bag) => {
                Some("it may still be running (--even running)")
            }
            Status::Damaged if spares(Spared::Damaged) => Some("it is damaged (--even damaged)"),
            _ => None,
        }
    }
}

fn is_fresh(bag: &Path) -> bool {
    let age = |file: &PathBuf| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    bag::own_files(bag).unwrap_or_default().iter().any(|file| age(file).is_none_or(|age| age < RESPAWN))
}

fn is_confirmed() -> Result<bool> {
    say("Type yes to delete them for good.");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.trim().eq_ignore_ascii_case("yes"))
}

/// Whatever else the user keeps in the bag's folder stays, and the folder with it.
fn delete(bag: &Path) -> Result<()> {
    for file in bag::own_files(bag)? {
        fs::remove_file(&file).with_context(|| format!("cannot delete {}", file.display()))?;
    }
    if bag.is_dir() && fs::remove_dir(bag).is_err() {
        say(format_args!("Kept: the folder {}, which holds files of yours", bag.display()));
    }
    Ok(())
}
