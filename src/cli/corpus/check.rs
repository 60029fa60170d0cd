//! `gamma corpus check`.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use gamma_agents::corpus::Knowability;
use serde_json::json;

use super::folder::{Folder, SPLITS, id_of};
use crate::terminal::print;

/// The paper's corpus has 97.5%.
const ENOUGH: f64 = 0.97;

pub fn run(corpus: &Path) -> Result<ExitCode> {
    let (mut splits, mut places, mut has_a_double) = (BTreeMap::new(), HashMap::new(), false);
    for split in SPLITS {
        let audit: &mut Knowability = splits.entry(split).or_default();
        for file in Folder::at(corpus).files(split)? {
            read(&file, audit).with_context(|| format!("cannot read {}", file.display()))?;
            if let Some(other) = places.insert(id_of(&file), file.clone()) {
                log::warn!("{} and {} are of the same bag", other.display(), file.display());
                has_a_double = true;
            }
        }
    }
    ensure!(!places.is_empty(), "{} has no episode in `train` or `val`; run `gamma corpus build`", corpus.display());
    let (known, points) = splits.values().fold((0, 0), |(known, points), it| (known + it.known, points + it.points));
    let share = (points > 0).then(|| known as f64 / points as f64);
    let mut summary = json!(splits);
    summary["known_points"] = json!(share);
    print(format_args!("{summary}\n"))?;
    Ok(u8::from(has_a_double || share.is_some_and(|it| it < ENOUGH)).into())
}

fn read(file: &Path, audit: &mut Knowability) -> Result<()> {
    audit.episodes += 1;
    for (number, line) in (1..).zip(BufReader::new(File::open(file)?).lines()) {
        let line = line?;
        let json = line.trim_start_matches('\u{feff}').trim();
        if !json.is_empty()
            && let Some(answer) = audit.add(json).with_context(|| format!("line {number} is no record"))?
        {
            log::warn!("{}:{number}: its prompt lacks a point of {answer:?}", file.display());
        }
    }
    Ok(())
}
