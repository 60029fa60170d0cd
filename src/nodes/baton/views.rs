//! For rqt: the last gates, and the memory.

use std::collections::VecDeque;

use anyhow::Result;
use gamma_baton::SkillMemory;
use gamma_harness::verdict::Verdict;
use gamma_storage::{messages::Text, topics};

use crate::ros::{Delivery, Publisher, Wiring};

const GATES_SHOWN: usize = 20;

pub struct Views {
    gates: Publisher<Text>,
    skills: Publisher<Text>,
    shown: VecDeque<String>,
}

impl Views {
    pub fn new<E: Send + 'static>(wiring: &mut Wiring<E>) -> Result<Self> {
        Ok(Self {
            gates: wiring.advertise(&topics::VIEW_GATES, Delivery::Latched)?,
            skills: wiring.advertise(&topics::VIEW_SKILLS, Delivery::Latched)?,
            shown: VecDeque::new(),
        })
    }

    pub fn add_gate(&mut self, verdict: &Verdict) -> Result<()> {
        self.shown.push_back(verdict.to_string());
        self.shown.drain(..self.shown.len().saturating_sub(GATES_SHOWN));
        self.gates.send(&Text { data: self.shown.make_contiguous().join("\n") })
    }

    pub fn show_memory(&self, memory: &SkillMemory) -> Result<()> {
        self.skills.send(&Text { data: memory.to_string().replace('\0', "") })
    }
}
