//! `gamma replay`.

mod output;
mod reading;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::Args;
use gamma_agents::Legibility;
use gamma_episode::{Episode, Execution, Outcome};
use gamma_harness::{agent::plan_for, decision::Decision};
use gamma_storage::{
    files::{self, Draft},
    run_record::RunWriter,
};
use gamma_tasks::{
    instruction::{numbered, read_back},
    spec::AgentRole,
};
use gamma_world::stamp::Stamp;
use output::{as_json, as_text};
pub use reading::{Reading, seconds};

use crate::{
    ablation::Ablation,
    models::Agents,
    terminal::{Output, printable},
};

#[derive(Args)]
pub struct Arguments {
    /// A rosbag2 folder, one MCAP or SQLite file, or a video
    bag: PathBuf,
    /// A bundled pack's name, or a pack's folder
    #[arg(long)]
    pack: String,
    /// What the robot was told to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instruction: String,
    /// Print one JSON object a tick
    #[arg(long)]
    json: bool,
    /// Write the run as a new bag
    #[arg(long, value_name = "BAG")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    ablation: Ablation,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { instruction: words, out, .. } = arguments;
    out.as_deref().map(files::ensure_absent).transpose()?;
    let pack = gamma_catalog::pack(&arguments.pack)?;
    arguments.agents.check_instruction(&pack, words)?;
    let bag = arguments.reading.speed.open(&arguments.bag)?;
    let (memory, mut setups) = arguments.agents.memory(&pack, &arguments.reading.models)?;
    let mut memory = arguments.ablation.applied_to(memory, &pack, &mut setups);
    let plan = plan_for(words, &pack.pack, &mut *memory.reasoner)?;
    let (instruction, request) = plan.as_ref().map_or((words, ""), |plan| (plan, words));
    if plan.is_some() {
        log::info!("a model's plan:\n{}", numbered(&read_back(Some(&pack.pack), instruction)?).trim_end());
    }
    let (mut replay, grounding) =
        arguments.reading.replay(&pack, instruction, out.is_some() || memory.writer.reads_frames())?;
    setups.push(grounding);

    let draft = out.as_deref().map(Draft::new).transpose()?;
    let mut writer = draft.as_ref().map(|draft| RunWriter::new(&draft.path(), setups));
    // A new bag is finished even if nobody reads the ticks.
    let mut printer: Box<dyn Write> = if out.is_some() { Box::new(Output) } else { Box::new(io::stdout()) };
    let (mut first_image, mut last) = (None, Decision::default());
    let (mut legibility, mut writers_name) = (Legibility::of(AgentRole::Writer), String::new());
    replay.run(&bag, |window, frames| {
        frames.show_to(&mut *memory.writer);
        let record = memory.tick(&window)?;
        let time = window.tick.end.seconds_since(*first_image.get_or_insert(window.tick.end));
        if arguments.json {
            writeln!(printer, "{}", as_json(time, &window, &record))?;
        } else {
            write!(printer, "{}", printable(as_text(time, &record, &last)))?;
        }
        writer.as_mut().map(|writer| writer.write_tick(&window, &frames, &record)).transpose()?;
        if !record.claims.claims.is_empty() {
            legibility.note_claims(&window.tick.episode, &record.claims.claims);
            writers_name = record.claims.writer;
        }
        last = record.decision;
        Ok(())
    })?;
    if let Some(writer) = writer {
        let execution_start = arguments.reading.execution_start.zip(first_image).map(|(after, first)| first + after);
        let episode = Episode { request: request.into(), ..episode(instruction, execution_start, &last) };
        writer.finish(&episode, None).context("cannot finish the new bag")?;
    }
    draft.map(Draft::keep).transpose()?;
    legibility.check_at_the_end(&writers_name)?;
    Ok(ExitCode::SUCCESS)
}

pub fn episode(instruction: &str, execution_start: Option<Stamp>, last: &Decision) -> Episode {
    let (outcome, reason) = Outcome::after(last).unwrap_or((Outcome::Canceled, "the bag ended".into()));
    Episode {
        id: last.tick.episode.clone(),
        instruction: instruction.into(),
        request: String::new(),
        execution: if execution_start.is_some() { Execution::AtStamp } else { Execution::AtOnce },
        execution_start: execution_start.unwrap_or_default(),
        notices: vec![],
        outcome,
        reason,
        ticks: last.tick.seq + 1,
    }
}
