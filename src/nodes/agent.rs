//! What the writer and the reasoner nodes share: their start-up.

use std::sync::Arc;

use anyhow::Result;
use gamma_back_ends::{Agent, AgentKind, BackEnds};
use gamma_catalog::PackFolder;
use gamma_tasks::{pack::Pack, spec::AgentRole};

use crate::{
    asking::Asking,
    board::Mail,
    models,
    parameters::PACK,
    ros::{Kind, Parameter, Start, Wiring},
};

/// The parameters that differ between the two nodes.
pub struct AgentParameters {
    role: AgentRole,
    back_end: Parameter,
    adapter: Parameter,
}

/// A node whose back end is loaded, and which has yet to name its own topics.
pub struct Started<T, E> {
    pub pack: Arc<Pack>,
    pub back_end: T,
    pub kind: AgentKind,
    pub wiring: Wiring<E>,
    pub asking: Asking,
}

impl AgentParameters {
    /// The back end's parameter has the role's name, and the first of `back_ends` as its default.
    pub const fn new(
        role: AgentRole,
        back_ends: &'static [&'static str],
        description: &'static str,
        adapter: &'static str,
    ) -> Self {
        let back_end =
            Parameter { name: role.name(), kind: Kind::OneOf(back_ends), default: back_ends[0], description };
        Self { role, back_end, adapter: models::adapter(adapter) }
    }

    /// All that the node takes.
    pub const fn all(&'static self) -> [&'static Parameter; 13] {
        models::agent_parameters(&self.back_end, &self.adapter)
    }

    pub fn start<T, E: From<Mail> + Send + 'static>(
        &self,
        start: Start,
        back_ends: BackEnds,
        load: fn(BackEnds, &PackFolder, &Agent) -> Result<T>,
    ) -> Result<Started<T, E>> {
        let pack = gamma_catalog::pack(start.parameters.text(&PACK))?;
        let kind = AgentKind::parse(self.role, start.parameters.text(&self.back_end))?;
        let agent = models::agent(&start.parameters, kind, &self.adapter);
        let back_end = start.load(|| load(back_ends, &pack, &agent))?;

        let mut wiring = start.wire::<E>()?;
        wiring.setup.models = back_ends.agent_models(&agent)?;
        wiring.hear_episodes()?;
        let asking = Asking::new(&mut wiring, self.role, kind, &pack.pack)?;
        Ok(Started { pack: pack.pack, back_end, kind, wiring, asking })
    }
}
