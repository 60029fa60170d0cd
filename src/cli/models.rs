//! The flags that choose the large models.

use std::time::Duration;

use anyhow::Result;
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use gamma_back_ends::{Agent, AgentKind, Model, chat};
use gamma_catalog::PackFolder;
use gamma_grounding::{box_source::DetectorOrTopic, detector::Detector};
use gamma_harness::{agent::Reasoner, tick::Memory};
use gamma_storage::setup::{Setting, Setup};
use gamma_tasks::spec::AgentRole;
use gamma_world::detector::DetectorKind;

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct Models {
    /// The sam3 detector's weights: a folder or a hub name
    #[arg(long, value_name = "MODEL", default_value = gamma_back_ends::SAM3_MODEL)]
    sam3_model: String,
    /// Where sam3 and qwen run: auto, cpu or cuda:N
    #[arg(long, default_value = "auto")]
    device: String,
    /// auto is bf16 on a GPU that has it, and else f32
    #[arg(long, default_value = "auto", value_parser = gamma_back_ends::PRECISIONS)]
    precision: String,
}

#[derive(Args)]
#[command(next_help_heading = "Agents")]
pub struct Agents {
    #[arg(long, default_value = "rules", value_parser = agent_kind(AgentRole::Writer))]
    writer: AgentKind,
    #[arg(long, default_value = "plan", value_parser = agent_kind(AgentRole::Reasoner))]
    reasoner: AgentKind,
    #[command(flatten)]
    language: Language,
}

#[derive(Args)]
#[command(next_help_heading = "Agents")]
pub struct Language {
    /// The base of both qwen agents: a folder or a hub name
    #[arg(long, value_name = "MODEL", default_value = gamma_back_ends::QWEN_MODEL)]
    qwen_model: String,
    /// The qwen writer's PEFT LoRA: a folder or a hub name
    #[arg(long, value_name = "ADAPTER")]
    writer_adapter: Option<String>,
    /// The qwen reasoner's
    #[arg(long, value_name = "ADAPTER")]
    reasoner_adapter: Option<String>,
    /// Serve an adapter under another tick, detector or prompts than it was trained with
    #[arg(long)]
    force_adapter: bool,
    /// The most tokens of a prompt and its answer
    #[arg(long, value_name = "TOKENS", default_value = gamma_back_ends::CONTEXT, value_parser = clap::value_parser!(u32).range(64..=262_144))]
    context: u32,
    /// Let a model write what is none of the pack's sentences
    #[arg(long)]
    unconstrained: bool,
    /// Decode token by token, with no draft from the rules or the plan
    #[arg(long)]
    no_drafts: bool,
    /// The openai agents' server. A key for it is read from OPENAI_API_KEY
    #[arg(long, value_name = "URL", default_value = chat::URL)]
    openai_url: String,
    /// The model's name there
    #[arg(long, value_name = "NAME")]
    openai_model: Option<String>,
    /// Another name for the reasoner, as for a server that has an adapter for each agent
    #[arg(long, value_name = "NAME")]
    openai_reasoner_model: Option<String>,
    /// For one answer, with its retries
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=3600))]
    openai_timeout: u64,
}

pub fn agent_kind(role: AgentRole) -> impl TypedValueParser<Value = AgentKind> {
    PossibleValuesParser::new(AgentKind::names(role)).try_map(move |name| AgentKind::parse(role, &name))
}

impl Models {
    /// With no kind, the pack's choice. The setup is for a record.
    pub fn detector(&self, kind: Option<DetectorKind>, pack: &PackFolder) -> Result<(Box<dyn Detector>, Setup)> {
        let sam3 = self.model(&self.sam3_model);
        let detector = crate::back_ends().detector(kind, pack, &sam3)?;
        let setup = self.grounding_setup(detector.kind(), &detector.kinds(), pack)?;
        Ok((detector, setup))
    }

    /// The same for a replay, which can also read the boxes from the bag.
    pub fn detector_or_topic(&self, kind: Option<DetectorKind>, pack: &PackFolder) -> Result<(DetectorOrTopic, Setup)> {
        let sam3 = self.model(&self.sam3_model);
        let detector = crate::back_ends().detector_or_topic(kind, pack, &sam3)?;
        let setup = self.grounding_setup(detector.kind(), &detector.kinds(), pack)?;
        Ok((detector, setup))
    }

    fn grounding_setup(&self, detector: DetectorKind, parts: &[DetectorKind], pack: &PackFolder) -> Result<Setup> {
        let models = crate::back_ends().detector_models(parts, pack, &self.model(&self.sam3_model))?;
        Ok(Setup { models, ..Setup::new("grounding", vec![Setting::new("detector", detector)]) })
    }

    fn model(&self, name: &str) -> Model {
        Model { name: name.into(), device: self.device.clone(), precision: self.precision.clone() }
    }
}

impl Agents {
    /// The quick refusal, which comes before a model's long load. A model reasoner may yet plan what the grammar refuses.
    pub fn check_instruction(&self, pack: &PackFolder, instruction: &str) -> Result<()> {
        match pack.pack.task(instruction) {
            Err(refusal) if !(self.reasoner.is_a_model() && refusal.is_beyond_the_grammar()) => Err(refusal.into()),
            _ => Ok(()),
        }
    }

    pub fn memory(&self, pack: &PackFolder, models: &Models) -> Result<(Memory, Vec<Setup>)> {
        self.language.memory(self.writer, self.reasoner, pack, models)
    }
}

impl Language {
    /// With the two agents' setups, for a record.
    pub fn memory(
        &self,
        writer: AgentKind,
        reasoner: AgentKind,
        pack: &PackFolder,
        models: &Models,
    ) -> Result<(Memory, Vec<Setup>)> {
        let writer = self.agent(AgentRole::Writer, writer, models);
        let reasoner = self.agent(AgentRole::Reasoner, reasoner, models);
        let mut memory = Memory::new(pack.pack.clone());
        memory.writer = crate::back_ends().writer(pack, &writer)?;
        memory.reasoner = crate::back_ends().reasoner(pack, &reasoner)?;
        Ok((memory, vec![agent_setup(AgentRole::Writer, &writer)?, agent_setup(AgentRole::Reasoner, &reasoner)?]))
    }

    pub fn reasoner(&self, kind: AgentKind, pack: &PackFolder, models: &Models) -> Result<Box<dyn Reasoner>> {
        crate::back_ends().reasoner(pack, &self.agent(AgentRole::Reasoner, kind, models))
    }

    fn agent(&self, role: AgentRole, kind: AgentKind, models: &Models) -> Agent {
        let (adapter, served) = match role {
            AgentRole::Writer => (&self.writer_adapter, self.openai_model.as_ref()),
            AgentRole::Reasoner => {
                (&self.reasoner_adapter, self.openai_reasoner_model.as_ref().or(self.openai_model.as_ref()))
            }
        };
        Agent {
            kind,
            model: models.model(&self.qwen_model),
            context: self.context as usize,
            adapter: adapter.clone().unwrap_or_default(),
            is_constrained: !self.unconstrained,
            checks_drafts: !self.no_drafts,
            forces_adapter: self.force_adapter,
            server: chat::Server {
                url: self.openai_url.clone(),
                model: served.cloned().unwrap_or_default(),
                timeout: Duration::from_secs(self.openai_timeout),
            },
        }
    }
}

/// With the parameters that the agent's node would have.
fn agent_setup(role: AgentRole, agent: &Agent) -> Result<Setup> {
    let parameters = vec![
        Setting::new(role.name(), agent.kind.name(role)),
        Setting::new("device", &agent.model.device),
        Setting::new("precision", &agent.model.precision),
        Setting::new("context", agent.context),
        Setting::new("constrain", agent.is_constrained),
        Setting::new("drafts", agent.checks_drafts),
        Setting::new("force_adapter", agent.forces_adapter),
    ];
    Ok(Setup { models: crate::back_ends().agent_models(agent)?, ..Setup::new(role.name(), parameters) })
}
