//! `gamma bank`. It never writes to the file.

use std::{io::Write, process::ExitCode};

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum};
use gamma_bank::line::BankLine;
use gamma_storage::{
    bank_store::{BankStore, StoredEpisode, StoredLines},
    stored::Storable,
};
use serde_json::json;

use crate::terminal::{Output, print};

#[derive(Args)]
pub struct Arguments {
    /// The bank [default: ~/.ros/gamma/bank.sqlite]
    #[arg(long, global = true, default_value = "", hide_default_value = true)]
    file: String,
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// List the episodes, oldest first
    List,
    /// Show an episode's lines
    Show {
        /// Its id [default: the last]
        episode: Option<String>,
    },
    /// Check the hash chains and the numbering. The exit code is 1 if any is broken
    Verify {
        /// Their ids [default: all]
        episodes: Vec<String>,
    },
    /// Print episodes' lines
    Export {
        /// Their ids [default: all]
        episodes: Vec<String>,
        #[arg(long, default_value = "jsonl")]
        format: Format,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Jsonl,
    Csv,
}

pub fn run(Arguments { file, verb }: &Arguments) -> Result<ExitCode> {
    let store = BankStore::open_to_read(&gamma_catalog::data_path(file, "bank.sqlite")?)?;
    let all = store.episodes()?;
    let named = |ids: &[String]| -> Result<Vec<&StoredEpisode>> {
        let find = |id: &String| {
            let found = all.iter().find(|episode| episode.id == id.trim());
            found.with_context(|| format!("the bank has no episode {id:?}; `gamma bank list` shows them"))
        };
        if ids.is_empty() { Ok(all.iter().collect()) } else { ids.iter().map(find).collect() }
    };
    let is_whole = match verb {
        Verb::List => {
            let row = |it: &StoredEpisode| {
                format!(
                    "{}  {:>5} ticks  {:>4} lines  {}\n",
                    it.id,
                    it.ticks,
                    it.lines,
                    it.instruction.replace('\n', " ")
                )
            };
            all.iter().map(row).try_for_each(print).map(|()| true)?
        }
        Verb::Show { episode } => {
            let last = named(episode.as_slice())?.pop().context("the bank has no episode yet")?;
            export(&store, &[last], Format::Text)?
        }
        Verb::Verify { episodes } => verify(&store, &named(episodes)?, episodes.is_empty())?,
        Verb::Export { episodes, format } => export(&store, &named(episodes)?, *format)?,
    };
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn verify(store: &BankStore, episodes: &[&StoredEpisode], is_all: bool) -> Result<bool> {
    let orphans = if is_all { store.orphans()? } else { vec![] };
    let mut faults: Vec<String> = orphans.iter().map(|id| format!("{id}: it has lines, and is not listed\n")).collect();
    for episode in episodes {
        faults.extend(store.lines(episode)?.damage.map(|why| format!("{}: {why}\n", episode.id)));
    }
    print(format_args!(
        "{}{} episodes checked, {} damaged.\n",
        faults.concat(),
        episodes.len() + orphans.len(),
        faults.len()
    ))?;
    Ok(faults.is_empty())
}

/// Says whether every line was as it was written. Of a damaged episode, those before the damage are printed.
fn export(store: &BankStore, episodes: &[&StoredEpisode], format: Format) -> Result<bool> {
    let (mut is_whole, mut csv) = (true, csv::Writer::from_writer(Output));
    if format == Format::Csv {
        // Without the mark, a spreadsheet takes UTF-8 for its local encoding.
        print('\u{feff}')?;
        csv.write_record(["episode", "instruction", "index", "seq", "happened", "source", "text", "hash"])?;
    }
    for episode @ StoredEpisode { id, instruction, .. } in episodes {
        let StoredLines { lines, damage } = store.lines(episode)?;
        if format == Format::Text {
            print(format_args!("Episode {id}: {instruction}\n"))?;
        }
        for BankLine { index, seq, entry, hash } in lines {
            match format {
                Format::Text => print(format_args!("{index:>3}  {}\n", entry.text))?,
                Format::Jsonl => {
                    let line = json!({ "episode": id, "instruction": instruction, "index": index, "seq": seq, "entry": entry.store(), "hash": hash });
                    writeln!(Output, "{line}")?;
                }
                Format::Csv => {
                    let (happened, source) = (entry.happened.to_string(), format!("{:?}", entry.source).to_lowercase());
                    let row = (inert(id), inert(instruction), index, seq, happened, source, inert(&entry.text), hash);
                    csv.serialize(row)?;
                }
            }
        }
        is_whole &= damage.inspect(|why| log::warn!("episode {id} is shown only up to its damage: {why}")).is_none();
    }
    csv.flush()?;
    Ok(is_whole)
}

/// A spreadsheet runs a cell that starts with one of these as a formula, and shows it as text after an apostrophe.
/// Some also start a new cell at a semicolon or a tab.
fn inert(text: &str) -> String {
    let is_formula = |cell: &str| {
        cell.trim_start_matches(|it: char| it.is_whitespace() || it == '"').starts_with(['=', '+', '-', '@'])
    };
    text.split_inclusive([';', '\t', '\n', '\r'])
        .map(|cell| if is_formula(cell) { format!("'{cell}") } else { cell.into() })
        .collect()
}
