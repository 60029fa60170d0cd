//! The two verbs that move an arm, in a live graph or in a simulator.

use std::{ffi::OsString, path::Path, process::ExitCode, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use gamma_back_ends::chat::{self, BatonAgent};
use gamma_baton::{
    Model, Source, Transitions,
    agent::{Agent, coder::Coder, search::Search},
    explorer::{Bench, Ending, Explorer},
    lesson::Attempt,
    whole_task,
};
use gamma_baton_store::BatonStore;
use gamma_episode::Outcome;
use gamma_tasks::instruction::InstructionError;
use gamma_world::detector::DetectorKind;

use super::{check_robot, live::Live, simulated::Simulated};
use crate::{handover, models::Models, terminal::print};

#[derive(Args)]
pub struct Place {
    /// One of the pack's tasks, or its sentences joined by "then"
    #[arg(allow_hyphen_values = true)]
    instruction: String,
    /// A bundled pack's name or a folder. A live graph's `run` needs none
    #[arg(long)]
    pub pack: Option<String>,
    /// A bundled robot's name or a robot file. A live graph's `run` needs none
    #[arg(long)]
    pub robot: Option<String>,
    /// The live graph's
    #[arg(long, default_value = "/")]
    namespace: String,
    /// Use a memory that was made for another robot
    #[arg(long)]
    force: bool,
    /// Who drafts the skills and, in a simulator, judges the wrist view
    #[arg(long, default_value = "search", value_parser = PossibleValuesParser::new(BatonAgent::NAMES).try_map(|it| it.parse::<BatonAgent>()))]
    agent: BatonAgent,
    /// A key for it is read from OPENAI_API_KEY
    #[arg(long, value_name = "URL", default_value = chat::URL)]
    openai_url: String,
    #[arg(long, value_name = "NAME", default_value = "")]
    openai_model: String,
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = clap::value_parser!(u64).range(1..=3600))]
    openai_timeout: u64,
    /// Of the simulator's policy
    #[arg(long, default_value = "robomme", requires = "simulator")]
    pub embodiment: String,
    /// For the simulator's cameras [default: the pack's]
    #[arg(long, requires = "simulator")]
    pub detector: Option<DetectorKind>,
    #[command(flatten)]
    pub models: Models,
    /// A simulator's command, to use in place of a live graph; see docs/baton.md
    #[arg(last = true)]
    pub simulator: Vec<OsString>,
}

impl Place {
    pub fn may_need_torch(&self) -> bool {
        !self.simulator.is_empty() && self.detector != Some(DetectorKind::Color)
    }

    pub fn model(&self) -> Result<Option<Box<dyn Model>>> {
        let (url, model) = (self.openai_url.clone(), self.openai_model.clone());
        chat::Server { url, model, timeout: Duration::from_secs(self.openai_timeout) }.for_baton(self.agent)
    }

    pub fn pack(&self) -> Result<gamma_catalog::PackFolder> {
        gamma_catalog::pack(self.pack.as_deref().context("name the --pack")?)
    }

    pub fn robot(&self) -> Result<gamma_arm::Robot> {
        gamma_catalog::robot(self.robot.as_deref().context("name the --robot")?)
    }
}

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
        let chain = match (pack.task(&place.instruction), &coder) {
            (Err(InstructionError::NoMatch { .. }), Some(coder)) => coder.decompose(&pack, &memory, &place.instruction),
            _ => gamma_baton::decompose(&pack, &place.instruction),
        }?;
        let spelled = chain.iter().map(|it| &*it.words).collect::<Vec<_>>().join(", then ");
        pack.task(&spelled).context("its steps cannot be tried as one episode; explore it in parts")?;
        print(format_args!("Its steps: {spelled}\n"))?;

        let mut bench: Box<dyn Bench> = if place.simulator.is_empty() {
            Box::new(Live { namespace: place.namespace.clone(), robot: robot.clone() })
        } else {
            Box::new(Simulated::new(place, Transitions::default())?)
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
            (number, episodes) = (number + 1, episodes + u32::from(!attempt.episode.is_empty()));
            let outcome = attempt.failure.as_ref().map_or("succeeded".into(), |why| format!("failed: {why}"));
            Ok(print(format_args!("Attempt {number}, at {}, {outcome}\n", attempt.stage))?)
        };
        let mut agent: Box<dyn Agent> = coder.map_or(Box::new(Search { level_standoffs }), |coder| Box::new(coder));
        let (memory, agent, bench, journal) = (&mut memory, &mut *agent, &mut *bench, &mut journal);
        let ending = Explorer { chain: &chain, memory, agent, bench, journal, budget: *budget }.explore();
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

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub place: Place,
    /// For an ablation: transitions to switch off
    #[arg(long, value_delimiter = ',', requires = "simulator", value_parser = ["invocation", "handoff", "lookahead"])]
    without: Vec<String>,
}

impl Run {
    pub fn run(&self, path: &Path, names_a_file: bool) -> Result<ExitCode> {
        let Self { place, without } = self;
        if place.simulator.is_empty() {
            let is_plain = !names_a_file && !place.force && place.agent == BatonAgent::Search;
            ensure!(
                is_plain,
                "a live graph goes by its baton node's parameters; set `baton_file`, `force` or `agent` there"
            );
            return handover::operator_with(&[
                "run",
                "--baton",
                "--namespace",
                &place.namespace,
                "--",
                &place.instruction,
            ]);
        }
        let store = BatonStore::open_to_read(path)?;
        check_robot(&store, &place.robot()?.identity()?, place.force)?;
        place.pack()?.pack.task(&place.instruction)?;
        let [invocation, handoff, lookahead] =
            ["invocation", "handoff", "lookahead"].map(|it| !without.iter().any(|off| off == it));
        let mut simulated = Simulated::new(place, Transitions { invocation, handoff, lookahead })?;
        let (episode, _) = simulated.play(&[], &place.instruction, &Source::Memory(store.memory()?))?;
        print(format_args!("Episode {} {}: {}\n", episode.id, episode.outcome, episode.reason))?;
        Ok(if episode.outcome == Outcome::Completed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
