//! `gamma corpus`.

mod bags;
mod check;
mod episode;
mod folder;
mod plan;
mod sweep;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::Result;
use bags::Bags;
use clap::{Args, Subcommand};
use folder::{Folder, Splitting};
use gamma_agents::{
    Reader,
    corpus::{Scorer, Scores, Tally, Targets},
};
use gamma_back_ends::conditions::Conditions;
use gamma_catalog::PackFolder;
use gamma_harness::tick::Memory;
use gamma_tasks::spec::AgentRole;
use serde::Serialize;
use serde_json::json;
use sweep::Sweep;

use crate::{ablation::Ablation, models::Agents, terminal::print};

#[derive(Subcommand)]
pub enum Command {
    /// Make the writer's records from bags that have a reference
    #[command(after_long_help = crate::help::CORPUS_RECORDS)]
    Build(Making),
    /// Make the reasoner's records, on the banks that a writer predicts
    #[command(after_long_help = crate::help::CORPUS_RECORDS)]
    Rollout {
        #[command(flatten)]
        making: Making,
        #[command(flatten)]
        served: Served,
    },
    /// Audit a corpus for points that a model cannot know. It exits with 1 if under 97% are known
    Check {
        /// Its folder
        corpus: PathBuf,
    },
    /// Count the banks, such as generated ones, whose subgoal the pack's plan finds from their lines alone
    #[command(after_long_help = crate::help::CORPUS_PLAN)]
    Plan {
        /// JSON Lines, each with an `instruction`, a `bank` of lines and a `subgoal`
        banks: PathBuf,
        /// A bundled pack's name, or a pack's folder
        #[arg(long)]
        pack: String,
    },
    /// Score a writer and a reasoner on bags that have a reference
    #[command(after_long_help = crate::help::CORPUS_SCORE)]
    Score {
        #[command(flatten)]
        bags: Bags,
        /// Only the bags that this corpus has in `val`
        #[arg(long, value_name = "CORPUS")]
        held_out: Option<PathBuf>,
        #[command(flatten)]
        served: Served,
    },
}

#[derive(Args)]
pub struct Making {
    /// The corpus's folder. An episode that it has is kept
    #[arg(long, value_name = "CORPUS")]
    out: PathBuf,
    #[command(flatten)]
    splitting: Splitting,
    #[command(flatten)]
    bags: Bags,
}

#[derive(Args)]
pub struct Served {
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    ablation: Ablation,
}

impl Served {
    /// No operator settles a doubt here.
    fn memory(&self, pack: &PackFolder, bags: &Bags) -> Result<Memory> {
        let (memory, mut setups) = self.agents.memory(pack, &bags.reading.models)?;
        Ok(self.ablation.never_asking().applied_to(memory, pack, &mut setups))
    }
}

impl Command {
    pub fn may_need_torch(&self) -> bool {
        !matches!(self, Self::Check { .. } | Self::Plan { .. })
    }

    pub fn run(&self) -> Result<ExitCode> {
        match self {
            Self::Build(making) => making.run(AgentRole::Writer, |pack| {
                let mut memory = Memory::new(Arc::clone(&pack.pack));
                memory.switches.ask = false;
                Ok(memory)
            }),
            Self::Rollout { making, served } => {
                making.run(AgentRole::Reasoner, |pack| served.memory(pack, &making.bags))
            }
            Self::Check { corpus } => check::run(corpus),
            Self::Plan { banks, pack } => plan::run(banks, pack),
            Self::Score { bags, held_out, served } => score(bags, held_out.as_ref(), served),
        }
    }
}

impl Making {
    fn run(&self, role: AgentRole, memory: impl Fn(&PackFolder) -> Result<Memory> + Sync) -> Result<ExitCode> {
        let pack = gamma_catalog::pack(&self.bags.pack)?;
        let (reader, sweep) = (Reader::new(&pack.pack)?, Sweep::new(&self.bags, &pack)?);
        let conditions = Conditions::new(role, &pack, self.bags.detector(&pack).name())?;
        let folder = Folder::at(&self.out);
        folder.check(&conditions)?;
        let is_new = |episode: &_| !folder.is_up_to_date(episode);
        let summary = sweep.run(
            || memory(&pack),
            is_new,
            |episode, replay, memory| {
                let mut targets = Targets::new(&pack.pack, &reader, &episode.reference);
                let mut file = folder.begin(episode, &conditions)?;
                episode.replay(replay, |window, frames| {
                    targets
                        .tick(role, memory, &window, &frames.pngs())?
                        .iter()
                        .try_for_each(|record| file.write(record))
                })?;
                file.finish(self.splitting.of(episode))?;
                Ok::<Tally, _>(targets.tally)
            },
        );
        finish(&summary?)
    }
}

fn score(bags: &Bags, held_out: Option<&PathBuf>, served: &Served) -> Result<ExitCode> {
    let pack = gamma_catalog::pack(&bags.pack)?;
    let held_out = held_out.map(|corpus| Folder::at(corpus).held_out()).transpose()?;
    let is_wanted = |episode: &episode::Episode| held_out.as_ref().is_none_or(|ids| ids.contains(&episode.id));
    let summary = Sweep::new(bags, &pack)?.run(
        || served.memory(&pack, bags),
        is_wanted,
        |episode, replay, memory| {
            let mut scorer = Scorer::new(&pack.pack, &episode.reference);
            episode.replay(replay, |window, frames| scorer.tick(memory, &window, &frames.pngs()))?;
            Ok::<Scores, _>(scorer.finish())
        },
    );
    finish(&summary?)
}

fn finish(summary: &impl Serialize) -> Result<ExitCode> {
    print(format_args!("{}\n", json!(summary)))?;
    Ok(ExitCode::SUCCESS)
}
