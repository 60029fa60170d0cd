//! `gamma baton run`: one episode from the memory, in a live graph or in a simulator.

use std::{path::Path, process::ExitCode};

use anyhow::{Result, ensure};
use clap::Args;
use gamma_back_ends::chat::BatonAgent;
use gamma_baton_store::BatonStore;
use gamma_episode::Outcome;

use super::{check_robot, place::Place, simulated::Simulated};
use crate::{handover, terminal::print};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub place: Place,
}

impl Run {
    pub fn run(&self, path: &Path, names_a_file: bool) -> Result<ExitCode> {
        let Self { place } = self;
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
        let episode = Simulated::new(place)?.run(&place.instruction, &store.memory()?)?;
        print(format_args!("Episode {} {}: {}\n", episode.id, episode.outcome, episode.reason))?;
        Ok(if episode.outcome == Outcome::Completed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
