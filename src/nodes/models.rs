//! The parameters that choose a large model.

use anyhow::Result;
use gamma_back_ends::{
    Agent, AgentKind, Model,
    chat::{self, Server},
};
use gamma_world::detector::DetectorKind;

use crate::{
    parameters::PACK,
    ros::{Kind, Parameter, Parameters},
};

pub const DETECTOR: Parameter = Parameter::text(
    "detector",
    "",
    "`compact`, `color`, `sam3` or, for `grounding` alone, `topic`. Empty means the pack's choice.",
);
pub const SAM3_MODEL: Parameter =
    Parameter::text("sam3_model", gamma_back_ends::SAM3_MODEL, "The weights of `sam3`: a folder or a hub name.");
pub const DEVICE: Parameter =
    Parameter::text("device", "auto", "Where `sam3` or `qwen` runs: `auto`, `cpu` or `cuda:N`.");
pub const PRECISION: Parameter = Parameter {
    name: "precision",
    kind: Kind::OneOf(&gamma_back_ends::PRECISIONS),
    default: "auto",
    description: "Of `sam3` or `qwen`. `auto` is bf16 on a GPU that has it, and else f32.",
};
const QWEN_MODEL: Parameter = Parameter::text(
    "qwen_model",
    gamma_back_ends::QWEN_MODEL,
    "A folder or a hub name. Agents in one process share it if their `device`, `precision` and `context` agree.",
);
const CONTEXT: Parameter = Parameter {
    name: "context",
    kind: Kind::Count(64, 262_144),
    default: gamma_back_ends::CONTEXT,
    description: "The most tokens of a prompt and its answer. A longer prompt ends the episode.",
};
const CONSTRAIN: Parameter = Parameter::flag(
    "constrain",
    true,
    "Whether a model can write only the pack's sentences. For `openai`, where its server takes a schema.",
);
const DRAFTS: Parameter = Parameter::flag(
    "drafts",
    true,
    "Whether `qwen` checks the default back end's answer in one pass before it writes token by token.",
);
const FORCE_ADAPTER: Parameter = Parameter::flag(
    "force_adapter",
    false,
    "Whether to serve an adapter under another tick, detector or prompts than it was trained with.",
);
pub const OPENAI_URL: Parameter =
    Parameter::text("openai_url", chat::URL, "The server of `openai`. A key for it is read from `OPENAI_API_KEY`.");
pub const OPENAI_MODEL: Parameter = Parameter::text("openai_model", "", "The model's name there.");
const OPENAI_TIMEOUT: Parameter = Parameter {
    name: "openai_timeout",
    kind: Kind::Seconds(0.1, 3600.0),
    default: "2",
    description: "For one answer, with its retries. The tick then goes on without it.",
};

pub const fn adapter(name: &'static str) -> Parameter {
    Parameter::text(name, "", "A PEFT LoRA for `qwen`: a folder or a hub name. Empty means the base model.")
}

/// All that the writer or the reasoner takes.
pub const fn agent_parameters(back_end: &'static Parameter, adapter: &'static Parameter) -> [&'static Parameter; 13] {
    [
        &PACK,
        back_end,
        &QWEN_MODEL,
        adapter,
        &FORCE_ADAPTER,
        &DEVICE,
        &PRECISION,
        &CONTEXT,
        &CONSTRAIN,
        &DRAFTS,
        &OPENAI_URL,
        &OPENAI_MODEL,
        &OPENAI_TIMEOUT,
    ]
}

pub fn model(parameters: &Parameters, name: &Parameter) -> Model {
    let [name, device, precision] = [name, &DEVICE, &PRECISION].map(|it| parameters.text(it).into());
    Model { name, device, precision }
}

pub fn server(parameters: &Parameters, timeout: &Parameter) -> Server {
    let [url, model] = [&OPENAI_URL, &OPENAI_MODEL].map(|it| parameters.text(it).into());
    Server { url, model, timeout: parameters.duration(timeout) }
}

/// `None` for the pack's own choice.
pub fn detector(parameters: &Parameters) -> Result<Option<DetectorKind>> {
    match parameters.text(&DETECTOR) {
        "" => Ok(None),
        name => Ok(Some(name.parse()?)),
    }
}

pub fn agent(parameters: &Parameters, kind: AgentKind, adapter: &Parameter) -> Agent {
    Agent {
        kind,
        model: model(parameters, &QWEN_MODEL),
        context: parameters.count(&CONTEXT) as usize,
        adapter: parameters.text(adapter).into(),
        is_constrained: parameters.flag(&CONSTRAIN),
        checks_drafts: parameters.flag(&DRAFTS),
        forces_adapter: parameters.flag(&FORCE_ADAPTER),
        server: server(parameters, &OPENAI_TIMEOUT),
    }
}
