//! The baton node's parameters, and the memory that they name.

use std::path::PathBuf;

use anyhow::{Context, Result};
use gamma_back_ends::chat;
use gamma_baton::{Model, Report, SkillMemory, Transitions, write_back};
use gamma_baton_store::BatonStore;

use crate::{
    models::{self, DETECTOR, DEVICE, PRECISION, SAM3_MODEL},
    parameters::{PACK, ROBOT, STARTUP_TIMEOUT, WRIST_IMAGE_TOPIC},
    ros::{Kind, Parameter, Parameters},
};

const BATON_FILE: Parameter =
    Parameter::text("baton_file", "", "The memory, read as each step begins. Empty means `~/.ros/gamma/baton.sqlite`.");
const FORCE: Parameter = Parameter::flag("force", false, "Whether to use a memory that was made for another robot.");
const LEARN: Parameter =
    Parameter::flag("learn", false, "Whether a failure is written back, which may change the skill that is used next.");
const AGENT: Parameter = Parameter {
    name: "agent",
    kind: Kind::OneOf(&chat::BatonAgent::NAMES),
    default: "search",
    description: "Who judges the wrist view: geometry, or a model on an OpenAI-style server.",
};
const OPENAI_TIMEOUT: Parameter = Parameter {
    name: "openai_timeout",
    kind: Kind::Seconds(1.0, 3600.0),
    default: "30",
    description: "For one answer. The arm waits meanwhile, and the step's budget runs.",
};
const INVOCATION: Parameter =
    Parameter::flag("invocation", true, "For an ablation: whether the wrist view gates the policy.");
const HANDOFF: Parameter = Parameter::flag("handoff", true, "Whether entry conditions are checked and restored.");
const LOOKAHEAD: Parameter =
    Parameter::flag("lookahead", true, "Whether the later steps choose among a subtask's rivals.");

pub const PARAMETERS: &[&Parameter] = &[
    &PACK,
    &ROBOT,
    &BATON_FILE,
    &FORCE,
    &LEARN,
    &WRIST_IMAGE_TOPIC,
    &STARTUP_TIMEOUT,
    &DETECTOR,
    &SAM3_MODEL,
    &DEVICE,
    &PRECISION,
    &AGENT,
    &models::OPENAI_URL,
    &models::OPENAI_MODEL,
    &OPENAI_TIMEOUT,
    &INVOCATION,
    &HANDOFF,
    &LOOKAHEAD,
];

pub fn transitions(parameters: &Parameters) -> Transitions {
    let [invocation, handoff, lookahead] = [&INVOCATION, &HANDOFF, &LOOKAHEAD].map(|it| parameters.flag(it));
    Transitions { invocation, handoff, lookahead }
}

pub fn model(parameters: &Parameters) -> Result<Option<Box<dyn Model>>> {
    models::server(parameters, &OPENAI_TIMEOUT).for_baton(parameters.text(&AGENT).parse()?)
}

pub struct Library {
    path: PathBuf,
    pub robot: String,
    is_forced: bool,
    may_learn: bool,
}

impl Library {
    pub fn new(parameters: &Parameters) -> Result<Self> {
        Ok(Self {
            path: gamma_catalog::data_path(parameters.text(&BATON_FILE), "baton.sqlite")?,
            robot: gamma_catalog::robot(parameters.text(&ROBOT))
                .context("set `robot` as the executor has it")?
                .identity()?,
            is_forced: parameters.flag(&FORCE),
            may_learn: parameters.flag(&LEARN),
        })
    }

    /// Before the first exploration there is no file, and nothing is known.
    pub fn read(&self) -> Result<SkillMemory> {
        if !self.path.exists() {
            return Ok(SkillMemory::default());
        }
        let store = BatonStore::open_to_read(&self.path)?;
        if !self.is_forced {
            store.ensure_it_is_for(&self.robot).context("name another `baton_file`, or set `force`")?;
        }
        store.memory()
    }

    /// Unless `learn` is set, a failure's lesson is only logged.
    pub fn write_back(&self, memory: &SkillMemory, episode: &str, report: &Report) -> Result<()> {
        let Some(attempt) = write_back(memory, episode, report) else { return Ok(()) };
        let fate = if self.may_learn { "learnt" } else { "not learnt, as `learn` is not set" };
        attempt.lessons.iter().for_each(|lesson| log::warn!("{fate}: {lesson}"));
        if self.may_learn { BatonStore::open(&self.path)?.append(Some(&self.robot), &[attempt]) } else { Ok(()) }
    }
}
