//! `gamma replay`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result};
use clap::Args;
use gamma_memory::{
    episode::{Directive, Episode, Execution, Outcome},
    harness::{Decision, Verdict, VerdictKind},
    setup::Setup,
    stamp::Stamp,
    step::Switch,
    tick::TickRecord,
    window::Window,
};
use gamma_pipeline::{
    catalog::{self, PackFolder},
    detector::Detector,
    replay::Replay,
    run_record::RunWriter,
    sources::Choice,
};
use gamma_storage::{
    bag::Bag,
    files::{self, MEGABYTE},
};
use serde_json::{Value, json};

use crate::{
    ablation::Ablation,
    models::{Agents, Models},
};

#[derive(Args)]
pub struct Arguments {
    /// A rosbag2 folder, or one MCAP or SQLite file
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

/// How to read a bag.
#[derive(Args)]
pub struct Reading {
    /// When the demonstration ends, from the first image [default: there is none]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub execution_start: Option<Duration>,
    /// compact, color or sam3 [default: the pack's]
    #[arg(long)]
    pub detector: Option<String>,
    /// The camera, if the bag has several
    #[arg(long, value_name = "TOPIC")]
    image_topic: Option<String>,
    /// The joint states to read; '' for none [default: all]
    #[arg(long, value_name = "TOPIC")]
    joint_topic: Vec<String>,
    /// The hand's pose, if the bag has several poses; '' for none
    #[arg(long, value_name = "TOPIC")]
    pose_topic: Option<String>,
    /// A bundled robot's name, or a robot file. auto goes by the gripper's joint names
    #[arg(long, default_value = "auto")]
    robot: String,
    /// Gives the hand's pose from the joints, if the bag has neither a pose nor a robot_description
    #[arg(long, value_name = "FILE")]
    urdf: Option<PathBuf>,
    #[command(flatten)]
    pub models: Models,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().map_err(|_| "give a number of seconds, such as 8.4")?;
    Duration::try_from_secs_f64(seconds).map_err(|_| "give 0 seconds or more")
}

impl Reading {
    pub fn detector(&self, pack: &PackFolder) -> Result<(Box<dyn Detector>, Setup)> {
        self.models.detector(self.detector.as_deref(), pack)
    }

    /// With grounding's setup, for a record.
    pub fn replay(&self, pack: &PackFolder, instruction: &str, keeps_frames: bool) -> Result<(Replay, Setup)> {
        pack.pack.task(instruction)?;
        self.replay_of_any(pack, keeps_frames)
            .map(|(replay, setup)| (Replay { instruction: instruction.into(), ..replay }, setup))
    }

    /// With no instruction yet.
    pub fn replay_of_any(&self, pack: &PackFolder, keeps_frames: bool) -> Result<(Replay, Setup)> {
        let robots = catalog::robots(&self.robot)?;
        let urdf = self.urdf.as_ref().map(|path| files::read_text(path, 16 * MEGABYTE)).transpose()?;
        let (detector, setup) = self.detector(pack)?;
        let replay = Replay {
            pack: pack.clone(),
            instruction: String::new(),
            execution_start: self.execution_start.unwrap_or_default(),
            topics: Choice {
                image: self.image_topic.clone(),
                joints: self.joint_topic.clone(),
                pose: self.pose_topic.clone(),
            },
            robots,
            urdf: urdf.map(|file| file.text),
            detector,
            keeps_frames,
        };
        Ok((replay, setup))
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { instruction, out, .. } = arguments;
    out.as_deref().map(files::ensure_absent).transpose()?;
    let pack = catalog::pack(&arguments.pack)?;
    // The quick refusals come before a model's long load.
    pack.pack.task(instruction)?;
    let bag = Bag::open(&arguments.bag)?;
    let (memory, mut setups) = arguments.agents.memory(&pack, &arguments.reading.models)?;
    let mut memory = arguments.ablation.applied_to(memory, &pack, &mut setups);
    let (mut replay, grounding) =
        arguments.reading.replay(&pack, instruction, out.is_some() || memory.writer.reads_frames())?;
    setups.push(grounding);

    let (mut first_image, mut last, mut writer) =
        (None, Decision::default(), out.as_ref().map(|out| RunWriter::new(out, setups)));
    let replayed = replay.run(&bag, |window, frames| {
        frames.show_to(&mut *memory.writer);
        let record = memory.tick(&window)?;
        let time = window.tick.end.seconds_since(*first_image.get_or_insert(window.tick.end));
        if arguments.json {
            writeln!(io::stdout(), "{}", as_json(time, &window, &record))?;
        } else {
            write!(io::stdout(), "{}", as_text(time, &record, &last))?;
        }
        writer.as_mut().map(|writer| writer.write_tick(&window, &frames, &record)).transpose()?;
        last = record.decision;
        Ok(())
    });
    if let Some(writer) = writer {
        let execution_start = arguments.reading.execution_start.zip(first_image).map(|(after, first)| first + after);
        writer.finish(&episode(instruction, execution_start, &last), None).context("cannot finish the new bag")?;
    }
    replayed.map(|()| ExitCode::SUCCESS)
}

pub fn episode(instruction: &str, execution_start: Option<Stamp>, last: &Decision) -> Episode {
    let (outcome, reason) = last.ending().unwrap_or((Outcome::Canceled, "the bag ended".into()));
    Episode {
        id: last.tick.episode.clone(),
        instruction: instruction.into(),
        execution: if execution_start.is_some() { Execution::AtStamp } else { Execution::AtOnce },
        execution_start: execution_start.unwrap_or_default(),
        notices: vec![],
        outcome,
        reason,
        ticks: last.tick.seq + 1,
    }
}

fn as_json(time: f64, window: &Window, TickRecord { claims, verdicts, bank, decision, .. }: &TickRecord) -> Value {
    let verdict = |it: &Verdict| json!({ "claim": it.claim, "verdict": it.kind.to_string(), "reason": it.reason, "correction": it.correction });
    let switch = |next: &Switch| json!({ "subgoal": next.subgoal.text, "time": time + next.start.seconds_since(window.tick.end) });
    json!({
        "tick": window.tick.number,
        "time": time,
        "phase": window.tick.phase.to_string(),
        "wrote": bank.new_lines().iter().map(|line| &line.entry.text).collect::<Vec<_>>(),
        "subgoal": decision.subgoal.as_ref().map(|subgoal| &subgoal.text),
        "plan_step": decision.subgoal.as_ref().map(|subgoal| subgoal.plan_step),
        "next": decision.next.as_ref().map(switch),
        "raw_answer": claims.raw_answer,
        "verdicts": verdicts.verdicts.iter().map(verdict).collect::<Vec<_>>(),
        "subgoal_verdict": decision.verdict.as_ref().map(verdict),
        "hold": Some(&decision.hold).filter(|hold| !hold.is_empty()),
        "gaps": window.gaps.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
}

/// Only what is news: the verdicts, and a change of subgoal.
fn as_text(time: f64, TickRecord { verdicts, decision, .. }: &TickRecord, last: &Decision) -> String {
    let overruled = decision.verdict.iter().filter(|verdict| verdict.kind != VerdictKind::Admit);
    let mut news: Vec<String> = verdicts.verdicts.iter().chain(overruled).map(Verdict::to_string).collect();
    let told = Directive::from(decision).to_string();
    if told != Directive::from(last).to_string() {
        news.push(format!("=> {told}"));
    }
    let tick = &decision.tick;
    news.extend(
        decision.next.iter().map(|next| {
            format!("=> in {:.2} s, as predicted: {}", next.start.seconds_since(tick.end), next.subgoal.text)
        }),
    );
    news.iter().map(|line| format!("{time:6.1} s  {:<13} {:>3}  {line}\n", tick.phase, tick.number)).collect()
}
