//! Plans: from a task and the bank to the steps that are still to do.

use std::sync::Arc;

use gamma_bank::{
    beliefs::Beliefs,
    doubt::Doubt,
    step::{Argument, Step, Subgoal},
};

use crate::{
    form::{self, Form},
    grounding::{Grounded, ground},
    own_task,
    pack::Pack,
    script::{Draft, MAX_STEPS, PlanError},
    spec::Budget,
    task::Task,
};

/// The steps that the bank does not show completed.
#[derive(Clone, Debug)]
pub struct Agenda {
    /// The first of them, or what the bank lacks to ground it.
    pub due: Result<Subgoal, String>,
    /// Each object that would do as well in a slot of that step, the one that it has included.
    pub stand_ins: Vec<Argument>,
    /// Which object one of its names means, if that is not clear. The step has the best guess.
    pub doubt: Option<Doubt>,
    /// That step's, even while it cannot be grounded.
    pub budget: Budget,
    /// The later ones, as far as the bank grounds them.
    pub remaining: Arc<[Subgoal]>,
}

pub fn agenda(pack: &Pack, task: &Task, beliefs: &Arc<Beliefs>) -> Result<Agenda, PlanError> {
    agenda_of(pack, &form::evaluate(pack, &task.0, beliefs)?.open, beliefs)
}

/// Each of the `open` steps is a draft, or what the bank lacks for one.
pub(crate) fn agenda_of(pack: &Pack, open: &[Result<Draft, String>], beliefs: &Beliefs) -> Result<Agenda, PlanError> {
    let sentence = open.first().and_then(|draft| pack.spec().sentences.get(&draft.as_ref().ok()?.sentence));
    let budget = sentence.map(|it| it.budget).unwrap_or_default();
    let grounded = (beliefs.plan_step()..).zip(open).map(|(plan_step, draft)| match draft {
        Ok(draft) => ground(pack, beliefs, plan_step, draft),
        Err(lacking) => Ok(Grounded::lacking(lacking.clone())),
    });
    let mut grounded = grounded.collect::<Result<Vec<_>, _>>()?.into_iter();

    let Grounded { subgoal: due, stand_ins, doubt } = grounded.next().unwrap_or_else(|| {
        let finished = Subgoal { plan_step: beliefs.plan_step(), step: None, text: pack.spec().finished.clone() };
        Grounded { subgoal: Ok(finished), stand_ins: vec![], doubt: None }
    });
    Ok(Agenda { due, stand_ins, doubt, budget, remaining: grounded.map_while(|it| it.subgoal.ok()).collect() })
}

/// Runs the plan of each instruction pattern with no scene, to find its mistakes early.
pub fn rehearse(pack: &Pack) -> Result<(), PlanError> {
    pack.examples().try_for_each(|(index, slots)| {
        let mut form = Form::default();
        let unread = |why| PlanError(format!("what task {} `means` is refused: {why}", index + 1));
        pack.add_listed(index, slots, &mut form, 0).map_err(unread)?;
        agenda(pack, &Task(form), &own_task::one_of_each(pack)).map(drop)
    })
}

/// A task's steps with no scene. Where the bank would choose an object, one stands in for it.
pub fn outline(pack: &Pack, task: &Task) -> Result<Vec<Step>, PlanError> {
    let mut beliefs = own_task::one_of_each(pack);
    while let Some(step) = agenda(pack, task, &beliefs)?.due.map_err(PlanError)?.step {
        if beliefs.completed.len() == MAX_STEPS {
            return Err(PlanError(format!("it does not end within {MAX_STEPS} steps")));
        }
        Arc::make_mut(&mut beliefs).completed.push(step);
    }
    Ok(Arc::unwrap_or_clone(beliefs).completed)
}
