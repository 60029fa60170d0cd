//! `gamma corpus plan`.

use std::{path::Path, process::ExitCode};

use anyhow::{Context, Result, anyhow, ensure};
use gamma_agents::{Reader, bank_of};
use gamma_storage::files::{self, MEGABYTE};
use gamma_tasks::{pack::Pack, plan::agenda, reference::Sentence};
use serde::Deserialize;
use serde_json::json;

use super::finish;

#[derive(Deserialize)]
struct Labelled {
    instruction: String,
    bank: Vec<String>,
    subgoal: String,
}

pub fn run(file: &Path, pack: &str) -> Result<ExitCode> {
    let pack = gamma_catalog::pack(pack)?.pack;
    let (reader, text) = (Reader::new(&pack)?, files::read_text(file, 256 * MEGABYTE)?.text);
    let (mut banks, mut agreed) = (0, 0);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let place = format!("{}:{number}", file.display());
        match objection(&pack, &reader, line).with_context(|| format!("{place} is no labelled bank"))? {
            Some(objection) => log::warn!("{place}: {objection}"),
            None => agreed += 1,
        }
        banks += 1;
    }
    ensure!(banks > 0, "{} has no bank", file.display());
    finish(&json!({ "banks": banks, "agreed": agreed }))
}

fn objection(pack: &Pack, reader: &Reader, json: &str) -> Result<Option<String>> {
    let Labelled { instruction, bank, subgoal } = serde_json::from_str(json)?;
    let bank = bank_of(reader, &bank).map_err(|line| anyhow!("{line:?} is none of a writer's lines"))?;
    Ok(match agenda(pack, &pack.task(&instruction)?, bank.beliefs())?.due {
        Ok(due) if Sentence::new(&due.text).says(&Sentence::new(&subgoal)) => None,
        Ok(due) => Some(format!("the plan says {:?}, not {subgoal:?}", due.text)),
        Err(lacking) => Some(format!("{lacking}, so the plan cannot say {subgoal:?}")),
    })
}
