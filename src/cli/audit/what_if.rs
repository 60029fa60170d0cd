//! Judging a recorded run again under other settings, into a new bag.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use gamma_audit::{
    Run,
    record::{self, Item},
    variant,
};
use gamma_memory::{
    agents::{AgentError, Claims, Proposal, Reasoner, Writer},
    bank::Bank,
    harness::{Decision, HarnessState, Switches},
    pack::Pack,
    setup::Setup,
    tick::{Memory, TickRecord},
    window::Window,
};
use gamma_pipeline::{
    back_ends,
    catalog::{self, PackFolder},
    replay::Replay,
    run_record::RunWriter,
    sources::Choice,
};
use gamma_storage::{bag::Bag, messages::Frames};

use crate::{
    ablation::Ablation,
    models::{Language, Models},
    replay,
};

/// In place of a back end: what the run's own agent answered on each tick.
const RECORDED: &str = "recorded";

#[derive(Args)]
#[command(next_help_heading = "What if")]
pub struct WhatIf {
    /// Another pack: a bundled name, or a folder
    #[arg(long)]
    pack: Option<String>,
    /// Change a value of the pack, as in sentences.press.evidence.0.dipped_in.below=0.04
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Ground the recorded frames again, with compact, color or sam3, or from the recorded boxes with topic
    #[arg(long)]
    detector: Option<String>,
    /// [default: rules if the run had it, and else the recorded claims]
    #[arg(long, value_parser = [back_ends::WRITERS[0], back_ends::QWEN, back_ends::OPENAI, RECORDED])]
    writer: Option<String>,
    /// [default: plan if the run had it, and else the recorded proposals]
    #[arg(long, value_parser = [back_ends::REASONERS[0], back_ends::QWEN, back_ends::OPENAI, RECORDED])]
    reasoner: Option<String>,
    /// Keep the new judgement as a bag
    #[arg(long, value_name = "BAG")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    ablation: Ablation,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    language: Language,
}

impl WhatIf {
    pub fn is_asked(&self) -> bool {
        let named = [&self.pack, &self.detector, &self.writer, &self.reasoner].iter().any(|it| it.is_some());
        named || !self.set.is_empty() || self.out.is_some() || self.ablation.is_asked()
    }

    pub fn judge(&self, bag: &Path, run: &Run, out: &Path) -> Result<()> {
        let (harness, recorded_pack) =
            run.setup("harness").zip(run.pack.as_ref()).context("the record has no whole tick")?;
        let pack = self.pack_folder(harness, recorded_pack)?;
        pack.pack.task(&run.instruction)?;
        let regrounds = self.detector.is_some() || !pack.pack.spec().grounds_as(recorded_pack.spec());
        let writer = chosen(self.writer.as_deref(), run, "writer", back_ends::WRITERS[0]);
        let reasoner = chosen(self.reasoner.as_deref(), run, "reasoner", back_ends::REASONERS[0]);
        ensure!(
            !regrounds || ![writer, reasoner].contains(&RECORDED),
            "the frames must be grounded again, and the recorded answers are about the old tracks; name a --writer and a --reasoner"
        );
        ensure!(writer != RECORDED || !self.ablation.lies(), "--lies needs a writer that runs; name a --writer");

        let (mut memory, mut setups) = self.language.memory(writer, reasoner, &pack, &self.models)?;
        memory.switches = Switches::of(harness);
        let memory = self.ablation.applied_to(memory, &pack, &mut setups);
        let detector = self
            .detector
            .as_deref()
            .or_else(|| run.setup("grounding")?.parameter("detector").filter(|_| self.pack.is_none()));
        let detector = regrounds.then(|| self.models.detector_or_topic(detector, &pack)).transpose()?;
        setups.extend(detector.as_ref().map(|(_, setup)| setup).or(run.setup("grounding")).cloned());
        let mut judge = Judge { memory, writer: RunWriter::new(out, setups), last: Decision::default() };

        let (bag, start) = (Bag::open(bag)?, run.executed().first().map_or(run.seconds + 1.0, |first| first.when.time));
        match detector {
            Some((detector, _)) => {
                let (instruction, execution_start) = (run.instruction.clone(), Duration::try_from_secs_f64(start)?);
                let (topics, robots) = (Choice::default(), vec![]);
                let mut replay = Replay {
                    pack,
                    detector,
                    instruction,
                    execution_start,
                    topics,
                    robots,
                    urdf: None,
                    keeps_frames: true,
                };
                replay.run(&bag, |window, frames| judge.tick(&window, &frames))?;
            }
            None => judge.on_recorded_windows(&bag, &pack.pack, [writer, reasoner].map(|it| it == RECORDED))?,
        }
        let start =
            Duration::try_from_secs_f64(start).ok().filter(|start| !start.is_zero()).map(|it| run.first_image + it);
        judge.writer.finish(&replay::episode(&run.instruction, start, &judge.last), None)
    }

    /// A record has no weights, so those are looked for where the run had its pack.
    fn pack_folder(&self, harness: &Setup, recorded: &Arc<Pack>) -> Result<PackFolder> {
        let base = match &self.pack {
            Some(name) => catalog::pack(name)?,
            None => {
                let folder = harness.parameter("pack").and_then(|name| catalog::pack(name).ok()).map(|it| it.folder);
                PackFolder { pack: Arc::clone(recorded), folder: folder.unwrap_or_default() }
            }
        };
        Ok(PackFolder { pack: Arc::new(variant::of(&base.pack, &self.set)?), ..base })
    }
}

/// A model is run again only if it is asked for.
fn chosen<'a>(named: Option<&'a str>, run: &Run, node: &str, embedded: &'a str) -> &'a str {
    let was_embedded =
        run.setup(node).is_some_and(|it| it.parameter(node) == Some(embedded) && it.parameter("lies").is_none());
    named.unwrap_or(if was_embedded { embedded } else { RECORDED })
}

struct Judge {
    memory: Memory,
    writer: RunWriter,
    last: Decision,
}

impl Judge {
    fn tick(&mut self, window: &Window, frames: &Frames) -> Result<()> {
        frames.show_to(&mut *self.memory.writer);
        let record = self.memory.tick(window)?;
        self.writer.write_tick(window, frames, &record)?;
        self.last = record.decision;
        Ok(())
    }

    fn on_recorded_windows(
        &mut self,
        bag: &Bag,
        pack: &Pack,
        [keeps_claims, keeps_proposals]: [bool; 2],
    ) -> Result<()> {
        let read = record::read(bag, true, |item| {
            let Item::Tick(tick) = item else { return Ok(()) };
            let TickRecord { claims, proposal, .. } = tick.stages;
            if keeps_claims {
                self.memory.writer = Box::new(Said(claims));
            }
            if keeps_proposals {
                self.memory.reasoner = Box::new(Said(proposal));
            }
            self.tick(&Window { pack_digest: pack.digest().into(), ..tick.window }, &tick.frames)
        });
        read.map(drop)
    }
}

struct Said<T>(T);

impl Writer for Said<Claims> {
    fn write(&mut self, _: &Window, _: &Bank, _: &HarnessState) -> Result<Claims, AgentError> {
        Ok(self.0.clone())
    }
}

impl Reasoner for Said<Proposal> {
    fn propose(&mut self, _: &str, _: &Bank) -> Result<Proposal, AgentError> {
        Ok(self.0.clone())
    }
}
