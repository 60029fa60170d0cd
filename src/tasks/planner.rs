//! Running a plan once for each state of the bank. Most ticks write no line, and their agenda is the last tick's.

use std::sync::Arc;

use gamma_bank::beliefs::{Beliefs, Told};

use crate::{
    conversation,
    form::Watch,
    instruction::{InstructionError, Task},
    own_task::{self, OwnTask},
    pack::Pack,
    plan::{Agenda, agenda, agenda_of},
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
                first: self.pack.task(instruction)?,
                amended: vec![],
                drafted: None,
                last: None,
            },
        };
        Ok(self.last.insert(plan))
    }
}

/// The plan of one instruction, and of all that the operator has said since.
pub struct Plan {
    pack: Arc<Pack>,
    instruction: String,
    first: Task,
    /// Each of the operator's later words, and the task that they have made.
    amended: Vec<(Told, Task)>,
    /// The steps that a script last gave, and the bank of which it asked.
    drafted: Option<(Arc<[Draft]>, BankView)>,
    /// The last agenda, and the beliefs that it was made for.
    last: Option<(Arc<Beliefs>, Agenda)>,
}

impl Plan {
    /// As the bank's lines have amended it.
    pub fn task(&mut self, beliefs: &Beliefs) -> Result<&Task, PlanError> {
        let is_known =
            |((known, _), told): &(&(Told, Task), &Told)| Arc::ptr_eq(&known.before, &told.before) || known == *told;
        let known = self.amended.iter().zip(&beliefs.told).take_while(is_known).count();
        self.amended.truncate(known);
        for told in &beliefs.told[known..] {
            let task = self.amended.last().map_or(&self.first, |(_, task)| task);
            let amended = conversation::amended(&self.pack, task, told);
            let amended = amended.map_err(|why| PlanError(format!("\"{}\" is not understood: {why}", told.words)))?;
            self.amended.push((told.clone(), amended));
        }
        Ok(self.amended.last().map_or(&self.first, |(_, task)| task))
    }

    /// The lines that the task needs, beyond those that every task gets.
    pub fn watch(&mut self, beliefs: &Beliefs) -> Watch {
        let pack = Arc::clone(&self.pack);
        self.task(beliefs).map(|task| Watch::of(&pack, &task.0)).unwrap_or_default()
    }

    pub fn agenda(&mut self, beliefs: &Arc<Beliefs>) -> Result<Agenda, PlanError> {
        if let Some((known, agenda)) = &self.last
            && Arc::ptr_eq(known, beliefs)
        {
            return Ok(agenda.clone());
        }
        let pack = Arc::clone(&self.pack);
        let task = self.task(beliefs)?;
        let agenda = match task.own().cloned() {
            Some(own) => {
                let (drafts, asked) = self.drafts(&own, beliefs)?;
                agenda_of(&pack, &own_task::open(&pack, &own, &drafts, &asked, beliefs), beliefs)?
            }
            None => agenda(&pack, task, beliefs)?,
        };
        self.last = Some((Arc::clone(beliefs), agenda.clone()));
        Ok(agenda)
    }

    fn drafts(&mut self, task: &OwnTask, beliefs: &Arc<Beliefs>) -> Result<(Arc<[Draft]>, BankView), PlanError> {
        let bank = BankView::new(self.pack.spec(), self.pack.classes(), beliefs);
        if let Some((drafts, asked)) = &self.drafted
            && asked.answers_as(&bank)
        {
            return Ok((Arc::clone(drafts), asked.clone()));
        }
        let drafts: Arc<[Draft]> = own_task::drafts(&self.pack, task, &bank)?.into();
        Ok(self.drafted.insert((drafts, bank)).clone())
    }
}
