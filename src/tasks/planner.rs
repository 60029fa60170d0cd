//! Running a plan once for each state of the bank. Most ticks write no line, and their agenda is the last tick's.

use std::sync::Arc;

use gamma_bank::beliefs::Beliefs;

use crate::{
    instruction::{InstructionError, Task},
    pack::Pack,
    plan::{Agenda, drafts, open_steps},
    script::{BankView, Draft, PlanError},
};

/// It only saves time: every answer is the one that a new planner would give.
pub struct Planner {
    pack: Arc<Pack>,
    last: Option<Plan>,
}

impl Planner {
    pub fn new(pack: Arc<Pack>) -> Self {
        Self { pack, last: None }
    }

    pub fn pack(&self) -> &Arc<Pack> {
        &self.pack
    }

    pub fn plan(&mut self, instruction: &str) -> Result<&mut Plan, InstructionError> {
        let plan = match self.last.take() {
            Some(plan) if plan.instruction == instruction => plan,
            _ => Plan {
                pack: Arc::clone(&self.pack),
                instruction: instruction.into(),
                task: self.pack.task(instruction)?,
                drafted: None,
                last: None,
            },
        };
        Ok(self.last.insert(plan))
    }
}

/// The plan of one instruction.
pub struct Plan {
    pack: Arc<Pack>,
    instruction: String,
    task: Task,
    /// The steps that the plan last gave, and the bank of which it asked.
    drafted: Option<(Arc<[Draft]>, BankView)>,
    /// The last agenda, and the beliefs that it was made for.
    last: Option<(Arc<Beliefs>, Agenda)>,
}

impl Plan {
    pub fn agenda(&mut self, beliefs: &Arc<Beliefs>) -> Result<Agenda, PlanError> {
        if let Some((known, agenda)) = &self.last
            && Arc::ptr_eq(known, beliefs)
        {
            return Ok(agenda.clone());
        }
        let (drafts, asked) = self.drafts(beliefs)?;
        let agenda = open_steps(&self.pack, &self.task, &drafts, &asked, beliefs)?;
        self.last = Some((Arc::clone(beliefs), agenda.clone()));
        Ok(agenda)
    }

    fn drafts(&mut self, beliefs: &Arc<Beliefs>) -> Result<(Arc<[Draft]>, BankView), PlanError> {
        let bank = BankView::new(self.pack.spec(), self.pack.classes(), beliefs);
        if let Some((drafts, asked)) = &self.drafted
            && asked.answers_as(&bank)
        {
            return Ok((Arc::clone(drafts), asked.clone()));
        }
        let drafts: Arc<[Draft]> = drafts(&self.pack, &self.task, &bank)?.into();
        Ok(self.drafted.insert((drafts, bank)).clone())
    }
}
