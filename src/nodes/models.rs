//! The parameters that choose a large model.

use gamma_pipeline::{
    back_ends::{self, Agent, Model},
    chat::{self, Server},
};

use crate::{
    parameters::text,
    ros::{Kind, Parameter, Parameters},
};

pub const DETECTOR: Parameter = text("detector", "", "`compact`, `color` or `sam3`. Empty means the pack's choice.");
pub const SAM3_MODEL: Parameter =
    text("sam3_model", back_ends::SAM3_MODEL, "The weights of `sam3`: a folder or a hub name.");
pub const DEVICE: Parameter = Parameter {
    name: "device",
    kind: Kind::Text,
    default: "auto",
    description: "Where `sam3` or `qwen` runs: `auto`, `cpu` or `cuda:N`.",
};
pub const PRECISION: Parameter = Parameter {
    name: "precision",
    kind: Kind::OneOf(&back_ends::PRECISIONS),
    default: "auto",
    description: "Of `sam3` or `qwen`. `auto` is bf16 on a GPU that has it, and else f32.",
};
pub const QWEN_MODEL: Parameter = Parameter {
    name: "qwen_model",
    kind: Kind::Text,
    default: back_ends::QWEN_MODEL,
    description: "A folder or a hub name. Agents in one process share it if their `device`, `precision` and `context` agree.",
};
pub const CONTEXT: Parameter = Parameter {
    name: "context",
    kind: Kind::Count(64, 262_144),
    default: back_ends::CONTEXT,
    description: "The most tokens of a prompt and its answer. A longer prompt ends the episode.",
};
pub const CONSTRAIN: Parameter = Parameter {
    name: "constrain",
    kind: Kind::Flag,
    default: "true",
    description: "Whether a model can write only the pack's sentences. For `openai`, where its server takes a schema.",
};
pub const DRAFTS: Parameter = Parameter {
    name: "drafts",
    kind: Kind::Flag,
    default: "true",
    description: "Whether `qwen` checks the default back end's answer in one pass before it writes token by token.",
};

pub const FORCE_ADAPTER: Parameter = Parameter {
    name: "force_adapter",
    kind: Kind::Flag,
    default: "false",
    description: "Whether to serve an adapter under another tick, detector or prompts than it was trained with.",
};
pub const OPENAI_URL: Parameter =
    text("openai_url", chat::URL, "The server of `openai`. A key for it is read from `OPENAI_API_KEY`.");
pub const OPENAI_MODEL: Parameter = text("openai_model", "", "The model's name there.");
pub const OPENAI_TIMEOUT: Parameter = Parameter {
    name: "openai_timeout",
    kind: Kind::Seconds(0.1, 3600.0),
    default: "2",
    description: "For one answer, with its retries. The tick then goes on without it.",
};

pub const fn adapter(name: &'static str) -> Parameter {
    let description = "A PEFT LoRA for `qwen`: a folder or a hub name. Empty means the base model.";
    Parameter { name, kind: Kind::Text, default: "", description }
}

pub fn model(parameters: &Parameters, name: &Parameter) -> Model {
    let [name, device, precision] = [name, &DEVICE, &PRECISION].map(|it| parameters.text(it).into());
    Model { name, device, precision }
}

pub fn server(parameters: &Parameters, timeout: &Parameter) -> Server {
    let [url, model] = [&OPENAI_URL, &OPENAI_MODEL].map(|it| parameters.text(it).into());
    Server { url, model, timeout: parameters.duration(timeout) }
}

pub fn agent(parameters: &Parameters, adapter: &Parameter) -> Agent {
    Agent {
        model: model(parameters, &QWEN_MODEL),
        context: parameters.count(&CONTEXT) as usize,
        adapter: parameters.text(adapter).into(),
        is_constrained: parameters.flag(&CONSTRAIN),
        checks_drafts: parameters.flag(&DRAFTS),
        forces_adapter: parameters.flag(&FORCE_ADAPTER),
        server: server(parameters, &OPENAI_TIMEOUT),
    }
}
