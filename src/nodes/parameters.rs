//! The parameters that several nodes share. Each node declares its own in its own file.

use crate::ros::{JITTER, JITTER_SEED, Kind, Parameter};

pub const PACK: Parameter = Parameter {
    name: "pack",
    kind: Kind::Text,
    default: "robomme",
    description: "A bundled pack's name, or a pack's folder. Every node must have the same.",
};

const USE_SIM_TIME: Parameter = Parameter {
    name: "use_sim_time",
    kind: Kind::Flag,
    default: "false",
    description: "Accepted, and changes nothing: windows go by the messages' stamps, and time-outs by a steady clock.",
};

pub const COMMON: &[&Parameter] = &[&USE_SIM_TIME, &JITTER, &JITTER_SEED];
