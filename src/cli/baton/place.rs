//! The arguments that `explore` and `run` share: the instruction, and the live graph or the simulator.

use std::{ffi::OsString, time::Duration};

use anyhow::{Context, Result};
use clap::{
    Args, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use gamma_back_ends::chat::{self, BatonAgent};
use gamma_baton::{Model, Transitions};
use gamma_world::detector::DetectorKind;

use crate::models::Models;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Transition {
    Invocation,
    Handoff,
    Lookahead,
}

#[derive(Args)]
pub struct Place {
    /// One of the pack's tasks, or its sentences joined by "then"
    #[arg(allow_hyphen_values = true)]
    pub instruction: String,
    /// A bundled pack's name or a folder. A live graph's `run` needs none
    #[arg(long)]
    pub pack: Option<String>,
    /// A bundled robot's name or a robot file. A live graph's `run` needs none
    #[arg(long)]
    pub robot: Option<String>,
    /// The live graph's
    #[arg(long, default_value = "/")]
    pub namespace: String,
    /// Use a memory that was made for another robot
    #[arg(long)]
    pub force: bool,
    /// Who drafts the skills and, in a simulator, judges the wrist view
    #[arg(long, default_value = "search", value_parser = PossibleValuesParser::new(BatonAgent::NAMES).try_map(|it| it.parse::<BatonAgent>()))]
    pub agent: BatonAgent,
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
    /// For an ablation: transitions to switch off. Explore without the same ones, into a memory of its own
    #[arg(long, value_delimiter = ',', requires = "simulator")]
    without: Vec<Transition>,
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

    pub fn transitions(&self) -> Transitions {
        Transitions {
            invocation: !self.without.contains(&Transition::Invocation),
            handoff: !self.without.contains(&Transition::Handoff),
            lookahead: !self.without.contains(&Transition::Lookahead),
        }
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
