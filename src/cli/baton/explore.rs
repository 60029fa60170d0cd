//! `gamma baton explore`: learning an instruction's skills and boundaries, in a live graph or in a simulator.

use std::{path::Path, process::ExitCode};

use anyhow::{Context, Result};
use clap::Args;
use gamma_baton::{
    agent::{Agent, coder::Coder, search::Search},
    explorer::{Ending, Explorer},
    lesson::Attempt,
    trial::Bench,
    whole_task,
};
use gamma_baton_store::BatonStore;
use gamma_tasks::instruction::{InstructionError, read_back};

use super::{check_robot, live::Live, place::Place, simulated::Simulated};
use crate::terminal::print;

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    pub place: Place,
    /// The attempts for each subtask, and for each boundary
    #[arg(long, default_value = "20", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    budget: u32,
    /// For places at the edge of the arm's reach: `search` also tries to bring a full hand in level, each of these short
    #[arg(long, value_name = "CM", value_parser = clap::value_parser!(u8).range(2..=60))]
    #[arg(value_delimiter = ',', conflicts_with = "whole_task")]
    level_standoffs_cm: Vec<u8>,
    /// For comparison: try the whole chain each time, with --budget attempts in all, and store nothing
    #[arg(long, requires = "simulator", conflicts_with = "agent")]
    whole_task: bool,
}

impl Explore {
    pub fn run(&self, path: &Path) -> Result<ExitCode> {
        let Self { place, budget, whole_task, .. } = self;
        let level_standoffs = self.level_standoffs_cm.iter().map(|it| f64::from(*it) / 100.0).collect();
        let (pack, robot, coder) = (place.pack()?.pack, place.robot()?.identity()?, place.model()?.map(Coder));
        let mut store = BatonStore::open(path)?;
        check_robot(&store, &robot, place.force)?;
        let mut memory = store.memory()?;
        let is_beyond_the_grammar = match read_back(Some(&pack), &place.instruction) {
            Ok(steps) => steps.iter().any(|step| !step.is_verified),
            Err(why) => matches!(why, InstructionError::Misread { .. }),
        };
        let chain = match &coder {
            Some(coder) if is_beyond_the_grammar => coder.decompose(&pack, &memory, &place.instruction),
            _ => gamma_baton::decompose(&pack, &place.instruction),
        }?;
        let spelled = chain.iter().map(|it| &*it.words).collect::<Vec<_>>().join(", then ");
        pack.task(&spelled).context("its steps cannot be tried as one episode; explore it in parts")?;
        print(format_args!("Its steps: {spelled}\n"))?;

        let mut bench: Box<dyn Bench> = if place.simulator.is_empty() {
            Box::new(Live { namespace: place.namespace.clone(), robot: robot.clone() })
        } else {
            Box::new(Simulated::new(place)?)
        };
        if *whole_task {
            let episodes = whole_task::explore(&chain, &mut *bench, *budget)?;
            return end(
                episodes.map_or(Ending::Exhausted("the whole task".into()), |_| Ending::Solved),
                episodes.unwrap_or(*budget),
            );
        }
        let (mut number, mut episodes) = (memory.attempts.len(), 0);
        let mut journal = |attempt: &Attempt| {
            store.append(Some(&robot), std::slice::from_ref(attempt))?;
            number += 1;
            if !attempt.episode.is_empty() {
                episodes += 1;
            }
            let outcome = attempt.failure.as_ref().map_or("succeeded".into(), |why| format!("failed: {why}"));
            Ok(print(format_args!("Attempt {number}, at {}, {outcome}\n", attempt.stage))?)
        };
        let mut agent: Box<dyn Agent> = coder.map_or(Box::new(Search { level_standoffs }), |coder| Box::new(coder));
        let (memory, agent, bench, journal) = (&mut memory, &mut *agent, &mut *bench, &mut journal);
        let transitions = place.transitions();
        let ending = Explorer { chain: &chain, memory, agent, bench, journal, budget: *budget, transitions }.explore();
        end(
            ending.context("the exploration has stopped; what it learnt is kept, and the same command goes on")?,
            episodes,
        )
    }
}

fn end(ending: Ending, episodes: u32) -> Result<ExitCode> {
    let episodes = if episodes == 1 { "1 episode".into() } else { format!("{episodes} episodes") };
    match &ending {
        Ending::Solved => print(format_args!("Solved, in {episodes}.\n")),
        Ending::Exhausted(stage) => print(format_args!("The budget for {stage} is spent, after {episodes} in all.\n")),
    }?;
    Ok(if ending == Ending::Solved { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
