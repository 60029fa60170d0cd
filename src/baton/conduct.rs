//! Where Baton joins GAMMA: the verified subgoal picks the skill, and the bank says what came before it.

use std::sync::Arc;

use gamma_arm::primitive::{Fault, Primitive};
use gamma_bank::step::Step;
use gamma_harness::verdict::{
    Subject, Verdict,
    VerdictKind::{Admit, Reject},
};
use gamma_tasks::pack::Pack;

use crate::{
    Brief, Goal, Model, Report, Rig, SkillMemory, Subtask, contract::Entry, places::Places, posture::Posture,
    runner::Runner, subtask::taker,
};

/// Which of the three transitions are checked. An ablation switches some off.
#[derive(Clone, Copy, Debug)]
pub struct Transitions {
    pub invocation: bool,
    pub handoff: bool,
    pub lookahead: bool,
}

impl Default for Transitions {
    fn default() -> Self {
        Self { invocation: true, handoff: true, lookahead: true }
    }
}

/// Where a step's skill comes from.
pub enum Source {
    Memory(SkillMemory),
    /// A trial's, one for each step of the plan.
    Briefs(Vec<Brief>),
}

pub struct Baton {
    pack: Arc<Pack>,
    pub transitions: Transitions,
    /// The judge of the wrist view. With none, geometry judges.
    model: Option<Box<dyn Model>>,
    places: Places,
}

impl Baton {
    pub fn new(pack: Arc<Pack>, transitions: Transitions, model: Option<Box<dyn Model>>) -> Self {
        Self { pack, transitions, model, places: Places::default() }
    }

    /// An error says why the skill was not tried, or was cut short.
    pub fn execute(&mut self, rig: &mut dyn Rig, source: &Source, goal: &Goal) -> Result<Report, String> {
        let outcome = self.attempt(rig, source, goal);
        let claim = format!("skill: {}", goal.subgoal.text);
        rig.publish(match outcome.as_ref().and_then(|report| report.outcome.as_ref()) {
            Ok(_) => Verdict::new(Admit, Subject::Skill, &claim, "it has run, and the bank shows the step completed"),
            Err(why) => Verdict::new(Reject, Subject::Skill, &claim, why),
        });
        outcome
    }

    fn attempt(&mut self, rig: &mut dyn Rig, source: &Source, goal: &Goal) -> Result<Report, String> {
        let subtask_of = |step: &Step| Subtask::of(&self.pack, step).map_err(|error| error.to_string());
        let step = goal.subgoal.step.as_ref().ok_or("no step is left")?;
        let later = goal.remaining.iter().flat_map(|it| &it.step).map(subtask_of).collect::<Result<Vec<_>, _>>()?;
        let done = rig.scene().1.completed.iter().map(subtask_of).collect::<Result<Vec<_>, _>>()?;
        let (subtask, previous, taker) = (subtask_of(step)?, done.last(), taker(&done).map(|at| &done[at]));

        let effect = rig.perform(Primitive::Check(vec![])).map_err(|fault| fault.to_string())?;
        let began = Posture::of(&effect);
        let brief = match source {
            Source::Briefs(briefs) => briefs.get(done.len()).cloned().ok_or("the trial has no such step".into()),
            Source::Memory(memory) => {
                let later = if self.transitions.lookahead { &later[..] } else { &[] };
                let fitting = memory.schedule(&subtask, later, taker.map(|_| began.attitude.pointing));
                let entry = match previous {
                    Some(previous) if self.transitions.handoff => memory.entry(&previous.kind, &subtask.kind),
                    _ => Entry::default(),
                };
                // The grasp cannot be changed now, so a rival that was learnt with another is still tried.
                let chosen = fitting.or_else(|_| memory.schedule(&subtask, later, None));
                chosen.map(|(rival, reason)| Brief { entry, skill: rival.skill.clone(), reason })
            }
        };
        let brief = brief.map_err(|why| {
            rig.publish(Verdict::new(Reject, Subject::Lookahead, &format!("lookahead: {}", subtask.words), &why));
            format!("{why}; run `gamma baton explore`")
        })?;
        rig.publish(Verdict::new(Admit, Subject::Lookahead, &format!("lookahead: {}", brief.skill), &brief.reason));

        let (pack, places, model) = (&*self.pack, &mut self.places, self.model.as_deref());
        let (has_gate, is_carrying) = (self.transitions.invocation, taker.is_some());
        let mut runner =
            Runner { rig, pack, places, model, has_gate, goal, step, subtask: &subtask, is_carrying, effect };
        let outcome = match runner.run(&brief) {
            Ok(worked) => Ok(worked),
            Err(Fault::Failed(why)) => Err(why),
            Err(Fault::Refused(why)) => return Err(why),
        };
        let [previous, taker] = [previous, taker].map(|it| it.map(|it| it.kind.clone()));
        Ok(Report { subtask: subtask.kind, previous, taker, began, skill: brief.skill, outcome })
    }
}
