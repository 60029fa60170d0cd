//! The flags that choose the large models.

use anyhow::Result;
use clap::Args;
use gamma_memory::tick::Memory;
use gamma_pipeline::{
    back_ends::{self, Agent, Model},
    catalog::PackFolder,
    detector::Detector,
};

use crate::BACK_ENDS;

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct Models {
    /// The sam3 detector's weights: a folder or a hub name
    #[arg(long, value_name = "MODEL", default_value = back_ends::SAM3_MODEL)]
    sam3_model: String,
    /// Where sam3 and qwen run: auto, cpu or cuda:N
    #[arg(long, default_value = "auto")]
    device: String,
    /// auto is bf16 on a GPU that has it, and else f32
    #[arg(long, default_value = "auto", value_parser = back_ends::PRECISIONS)]
    precision: String,
}

#[derive(Args)]
#[command(next_help_heading = "Agents")]
pub struct Agents {
    #[arg(long, default_value = "rules", value_parser = back_ends::WRITERS)]
    writer: String,
    #[arg(long, default_value = "plan", value_parser = back_ends::REASONERS)]
    reasoner: String,
    /// The base of both qwen agents: a folder or a hub name
    #[arg(long, value_name = "MODEL", default_value = back_ends::QWEN_MODEL)]
    qwen_model: String,
    /// The qwen writer's PEFT LoRA: a folder or a hub name
    #[arg(long, value_name = "ADAPTER")]
    writer_adapter: Option<String>,
    /// The qwen reasoner's
    #[arg(long, value_name = "ADAPTER")]
    reasoner_adapter: Option<String>,
    /// The most tokens of a prompt and its answer
    #[arg(long, value_name = "TOKENS", default_value = back_ends::CONTEXT, value_parser = clap::value_parser!(u32).range(64..=262_144))]
    context: u32,
    /// Let qwen write what is none of the pack's sentences
    #[arg(long)]
    unconstrained: bool,
    /// Decode token by token, with no draft from the rules or the plan
    #[arg(long)]
    no_drafts: bool,
}

impl Models {
    /// With no name, the pack's choice.
    pub fn detector(&self, name: Option<&str>, pack: &PackFolder) -> Result<Box<dyn Detector>> {
        BACK_ENDS.detector(name.unwrap_or_default(), pack, &self.model(&self.sam3_model))
    }

    fn model(&self, name: &str) -> Model {
        Model { name: name.into(), device: self.device.clone(), precision: self.precision.clone() }
    }
}

impl Agents {
    pub fn memory(&self, pack: &PackFolder, models: &Models) -> Result<Memory> {
        let agent = |adapter: &Option<String>| Agent {
            model: models.model(&self.qwen_model),
            context: self.context as usize,
            adapter: adapter.clone().unwrap_or_default(),
            is_constrained: !self.unconstrained,
            checks_drafts: !self.no_drafts,
        };
        let mut memory = Memory::new(pack.pack.clone());
        memory.writer = BACK_ENDS.writer(&self.writer, pack, &agent(&self.writer_adapter))?;
        memory.reasoner = BACK_ENDS.reasoner(&self.reasoner, pack, &agent(&self.reasoner_adapter))?;
        Ok(memory)
    }
}
