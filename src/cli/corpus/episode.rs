//! A bag with its reference, its instruction and the start of its execution.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use gamma_grounding::replay::Replay;
use gamma_storage::{
    bag::Bag,
    files::{self, MEGABYTE},
    messages::Frames,
    topics,
};
use gamma_tasks::{pack::Pack, reference::Reference};
use gamma_world::window::Window;
use regex::Regex;

use super::bags::Bags;
use crate::audit::REFERENCE_FILE;

pub struct Episode {
    bag: Bag,
    /// From the bag's bytes, so that a copy has the same.
    pub id: String,
    pub name: String,
    pub reference_file: PathBuf,
    pub reference: Reference,
    /// The reference's sentences that are none of the pack's. Their ticks give no subgoal.
    pub unparsed: BTreeSet<String>,
    instruction: String,
    execution_start: Duration,
}

impl Episode {
    /// `sentences` matches the words of the pack's subgoals.
    pub fn open(path: &Path, bags: &Bags, pack: &Pack, sentences: &Regex) -> Result<Self> {
        let bag = bags.reading.speed.open(path)?;
        let reference_file =
            if path.is_dir() { path.join(REFERENCE_FILE) } else { path.with_extension(REFERENCE_FILE) };
        ensure!(reference_file.exists(), "it has no reference; write {}", reference_file.display());
        let mut reference = Reference::parse(&files::read_text(&reference_file, 64 * MEGABYTE)?)?;
        let unparsed = reference.withdraw(|sentence| !sentences.is_match(&sentence.words));
        ensure!(reference.last().is_some(), "no sentence of its reference is one of the pack's: {unparsed:?}");

        let run = bag.topics().contains_key(&topics::WINDOW.in_bag()).then(|| gamma_audit::read(path)).transpose()?;
        let instruction = reference.instruction.as_ref().or(run.as_ref().map(|run| &run.instruction));
        let advice = "nothing says its instruction; give `instruction` in its reference, or --instruction";
        let instruction = instruction.or(bags.instruction.as_ref()).context(advice)?.clone();
        pack.task(&instruction)?;
        let recorded = run.and_then(|run| Some(run.timeline.executed().first()?.when.time));
        let start = reference.execution_start.or(recorded).map(Duration::try_from_secs_f64).transpose();
        let start = start.context("its `execution_start` must be 0 seconds or more")?;
        Ok(Self {
            id: bag.fingerprint()?.chars().take(16).collect(),
            name: path.canonicalize()?.file_stem().unwrap_or_default().to_string_lossy().chars().take(50).collect(),
            execution_start: start.or(bags.reading.execution_start).unwrap_or_default(),
            bag,
            reference_file,
            reference,
            unparsed,
            instruction,
        })
    }

    pub fn replay(&self, replay: &mut Replay, mut visit: impl FnMut(Window, Frames) -> Result<()>) -> Result<()> {
        replay.instruction.clone_from(&self.instruction);
        replay.execution_start = self.execution_start;
        let (mut span, mut gaps) = (None, vec![]);
        replay.run(&self.bag, |mut window, frames| {
            span = Some((span.map_or(window.tick.end, |(first, _)| first), window.tick.end));
            gaps.push(window.gaps.first().map(ToString::to_string));
            window.tick.episode.clone_from(&self.id);
            visit(window, frames)
        })?;
        // The last window is short of whatever came after the bag's end.
        gaps.pop();
        if let Some(first) = gaps.iter().flatten().next() {
            log::warn!("{}: {} windows have gaps, such as {first}", self.name, gaps.iter().flatten().count());
        }
        let seconds = span.map_or(0.0, |(first, last)| last.seconds_since(first));
        ensure!(
            self.reference.between(0.0, seconds).next().is_some(),
            "its reference has no subgoal within its {seconds:.1} s; give `time` in seconds from the first image"
        );
        Ok(())
    }
}
