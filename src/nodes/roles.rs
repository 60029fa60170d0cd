//! The table of nodes, from which the help and the parameter reference are made.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use gamma_back_ends::{AgentKind, BackEnds};
use gamma_tasks::spec::{AgentRole, PackSpec};
use gamma_text::{suggestion, terminal::remark};
use gamma_world::detector::DetectorKind;

use crate::{
    bank, baton, conductor, executor, grounding, harness, monitor, parameters, reasoner, recorder,
    ros::{self, Arguments, Parameter, Scope, Start, Stop},
    writer,
};

pub struct Role {
    pub name: &'static str,
    job: &'static str,
    own_parameters: &'static [&'static Parameter],
    pub may_need_torch: fn(&Arguments) -> bool,
    main: fn(Start, BackEnds) -> Result<()>,
}

pub const ROLES: [Role; 10] = [
    Role {
        name: "grounding",
        job: "Samples frames, detects and tracks, and publishes one window a tick",
        own_parameters: grounding::PARAMETERS,
        may_need_torch: may_run_sam3,
        main: |start, back_ends| ros::block_on(grounding::run(start, back_ends)),
    },
    Role {
        name: "writer",
        job: "Says what the window shows that the bank lacks",
        own_parameters: writer::PARAMETERS,
        may_need_torch: |arguments| runs_qwen(arguments, AgentRole::Writer),
        main: |start, back_ends| ros::block_on(writer::run(start, back_ends)),
    },
    Role {
        name: "harness",
        job: "Admits, defers, corrects or rejects each claim and each subgoal",
        own_parameters: harness::PARAMETERS,
        may_need_torch: |_| false,
        main: |start, _| ros::block_on(harness::run(start)),
    },
    Role {
        name: "bank",
        job: "Appends admitted lines durably, then publishes them",
        own_parameters: bank::PARAMETERS,
        may_need_torch: |_| false,
        main: |start, _| ros::block_on(bank::run(start)),
    },
    Role {
        name: "reasoner",
        job: "Names the next subgoal from the instruction and the bank",
        own_parameters: reasoner::PARAMETERS,
        may_need_torch: |arguments| runs_qwen(arguments, AgentRole::Reasoner),
        main: |start, back_ends| ros::block_on(reasoner::run(start, back_ends)),
    },
    Role {
        name: "conductor",
        job: "Owns the episode, hands verified subgoals on, and holds when in doubt",
        own_parameters: conductor::PARAMETERS,
        may_need_torch: |_| false,
        main: |start, _| ros::block_on(conductor::run(start)),
    },
    Role {
        name: "baton",
        job: "Does each subgoal as a remembered skill, and checks its transitions",
        own_parameters: baton::PARAMETERS,
        may_need_torch: may_run_sam3,
        main: |start, back_ends| ros::block_on(baton::run(start, back_ends)),
    },
    Role {
        name: "executor",
        job: "Takes subgoals to the policy, and its limited actions to the arm",
        own_parameters: executor::PARAMETERS,
        may_need_torch: |_| false,
        main: |start, _| ros::block_on(executor::run(start)),
    },
    Role {
        name: "recorder",
        job: "Writes each episode to a bag",
        own_parameters: recorder::PARAMETERS,
        may_need_torch: |_| false,
        main: |start, _| ros::block_on(recorder::run(start, |name| find(name).is_ok())),
    },
    Role {
        name: "monitor",
        job: "Republishes the episode for rqt, as text, a picture and diagnostics",
        own_parameters: &[],
        may_need_torch: |_| false,
        main: |start, _| ros::block_on(monitor::run(start)),
    },
];

/// By its parameter, or as the choice of its pack or of a class.
fn may_run_sam3(arguments: &Arguments) -> bool {
    let mut packs = arguments.texts(parameters::PACK.name).filter_map(|name| gamma_catalog::pack(name).ok());
    let names_it = |spec: &PackSpec| {
        let of_classes = spec.classes.values().filter_map(|class| class.detector);
        of_classes.chain([spec.detector.default]).any(|kind| kind == DetectorKind::Sam3)
    };
    arguments.sets("detector", &DetectorKind::Sam3.to_string()) || packs.any(|it| names_it(it.pack.spec()))
}

fn runs_qwen(arguments: &Arguments, role: AgentRole) -> bool {
    arguments.sets(role.name(), AgentKind::Qwen.name(role))
}

/// No tick waits for these.
pub const ONLOOKERS: [&str; 2] = ["recorder", "monitor"];

/// Every node that moves nothing.
pub fn memory_nodes() -> impl Iterator<Item = &'static str> {
    ROLES.iter().map(|role| role.name).filter(|name| !["baton", "executor"].contains(name))
}

impl Role {
    pub fn has_parameter(&self, name: &str) -> bool {
        self.parameters().any(|parameter| parameter.name == name)
    }

    fn parameters(&self) -> impl Iterator<Item = &'static Parameter> {
        self.own_parameters.iter().chain(parameters::COMMON).copied()
    }

    pub fn run(&self, context: r2r::Context, arguments: &Arguments, stop: Stop, back_ends: BackEnds) -> Result<()> {
        let declared: Vec<_> = self.parameters().collect();
        (self.main)(Start::new(context, self.name, "", &declared, arguments, stop)?, back_ends)
    }
}

pub fn find(name: &str) -> Result<&'static Role> {
    let hint = || format!("`{name}` is no node; {}", suggestion(name, ROLES.iter().map(|role| role.name)));
    ROLES.iter().find(|role| role.name == name).with_context(hint)
}

/// Finds the mistakes that no single node can: a setting that is meant for every node, or for a misspelt one.
pub fn check_spelling(arguments: &Arguments, running: &[&Role]) -> Result<()> {
    const MISSPELT_LETTERS: usize = 2;
    let mut foreign = vec![];
    for setting in &arguments.settings {
        let candidates: Vec<&Role> = match &setting.scope {
            Scope::Process => running.to_vec(),
            Scope::Nodes(pattern) if pattern.ends_with('*') => {
                // A file may be shared with other packages' nodes, whose parameters are under the same wildcard.
                let is_near = |name: &str| strsim::damerau_levenshtein(name, &setting.name) <= MISSPELT_LETTERS;
                if !ROLES.iter().flat_map(Role::parameters).any(|it| is_near(it.name)) {
                    foreign.push(setting.name.as_str());
                    continue;
                }
                ROLES.iter().collect()
            }
            Scope::Nodes(pattern) => {
                let node = pattern.rsplit('/').next().unwrap_or_default();
                let meant = ROLES.iter().find(|role| strsim::damerau_levenshtein(role.name, node) == 1);
                match meant.filter(|role| role.own_parameters.iter().any(|it| it.name == setting.name)) {
                    Some(role) if !arguments.renames_a_node_to(node) => {
                        bail!("{}: `{node}` is no node; did you mean `{}`?", setting.origin, role.name)
                    }
                    _ => continue,
                }
            }
        };
        setting.check_name(candidates.iter().flat_map(|role| role.parameters()).map(|it| it.name))?;
    }
    if !foreign.is_empty() {
        remark(format_args!("warn: gamma has no parameter {}, so that is left to other nodes", foreign.join(", ")));
    }
    Ok(())
}

pub fn usage() -> String {
    let nodes: String = ROLES.iter().map(|role| format!("  {:<10} {}\n", role.name, role.job)).collect();
    format!("Usage: gamma node NAME... [--ros-args ...]\n       gamma node --parameters\n\nNodes:\n{nodes}")
}

/// The nodes' part of `docs/parameters.md`.
pub fn reference() -> String {
    let mut page = String::from(
        "# Node parameters\n\n\
         Set them in a file like `params/gamma.yaml`, or with `-p NAME:=VALUE`. They are read as a node starts, and are\n\
         read-only from then on. A misspelt name or a value out of range stops the node with exit code 2.\n\n\
         A file is read as rcl reads it, so it may repeat a key and hold other packages' parameters. Under a wildcard, a name\n\
         that is over two letters from each of gamma's is left to other nodes, with a warning.\n",
    );
    let sections =
        ROLES.iter().map(|role| (role.name, role.own_parameters)).chain([("Every node", parameters::COMMON)]);
    for (title, parameters) in sections.filter(|(_, parameters)| !parameters.is_empty()) {
        let _ = write!(page, "\n## {title}\n\n| Name | Takes | Default | Meaning |\n|---|---|---|---|\n");
        for Parameter { name, kind, default, description } in parameters {
            let default = if default.is_empty() { "empty".into() } else { format!("`{default}`") };
            let _ = writeln!(page, "| `{name}` | {kind} | {default} | {description} |");
        }
    }
    page
}
