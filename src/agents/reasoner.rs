//! A model as the reasoner.

use std::{mem, sync::Arc};

use gamma_bank::{
    Bank,
    step::{Step, Subgoal},
};
use gamma_harness::{
    agent::{AgentError, Reasoner},
    built_in::PlanReasoner,
    claim::Proposal,
};
use gamma_tasks::{pack::Pack, prompt::Variables, spec::AgentRole};
use gamma_world::window::{Phase, Window};

use crate::{
    legibility::Legibility,
    planning,
    question::{LanguageModel, Question, check_detector},
    reader::Reader,
};

pub struct ModelReasoner {
    pack: Arc<Pack>,
    model: Box<dyn LanguageModel>,
    reader: Reader,
    /// Its subgoal is the draft.
    plan: PlanReasoner,
    /// The only detector whose windows it takes.
    pub detector: Option<String>,
    /// Most ticks write nothing, and the same question would get the same answer.
    last: Option<(Question, String)>,
    /// Whether the model has been asked since it last read ahead.
    has_news: bool,
    legibility: Legibility,
}

impl ModelReasoner {
    pub fn new(pack: &Arc<Pack>, reader: Reader, model: Box<dyn LanguageModel>) -> Self {
        Self {
            pack: Arc::clone(pack),
            model,
            reader,
            plan: PlanReasoner::new(Arc::clone(pack)),
            detector: None,
            last: None,
            has_news: false,
            legibility: Legibility::of(AgentRole::Reasoner),
        }
    }

    fn answer(&mut self, question: Question) -> Result<String, AgentError> {
        if let Some((_, answer)) = self.last.as_ref().filter(|(last, _)| *last == question) {
            return Ok(answer.clone());
        }
        let answer = question.clone().ask(&mut *self.model)?;
        let is_read = self.reader.says(&answer, &self.pack.spec().finished) || self.reader.step(&answer, &[]).is_some();
        self.legibility.note(&question.episode, &answer, is_read);
        self.legibility.check(self.model.name())?;
        self.has_news = true;
        self.last = Some((question, answer.clone()));
        Ok(answer)
    }

    /// What the question will start with, whichever line the bank gains.
    fn next_start(&self, instruction: &str, bank: &Bank) -> Option<Question> {
        let with_line = |line: &str| {
            let variables = Variables::new(self.pack.spec(), instruction, bank.tick().phase, bank).with_line(line);
            Question::new(&self.pack, AgentRole::Reasoner, &variables, &[]).ok()
        };
        let start = with_line("one")?.shared_with(&with_line("another")?)?;
        Some(Question { episode: bank.tick().episode.clone(), ..start })
    }

    fn read(&self, answer: &str, bank: &Bank, planned: Option<&Subgoal>) -> Option<Subgoal> {
        let beliefs = bank.beliefs();
        if self.reader.says(answer, &self.pack.spec().finished) {
            return self.pack.subgoal(beliefs.plan_step(), None);
        }
        // Where words fit several objects, they mean the one that the plan does.
        let due = planned.iter().flat_map(|it| &it.step).flat_map(Step::objects).map(|(_, object)| object);
        let known: Vec<_> = due.chain(beliefs.objects.iter().map(|belief| &belief.object)).cloned().collect();
        self.pack.subgoal(beliefs.plan_step(), Some(self.reader.step(answer, &known)?))
    }
}

impl Reasoner for ModelReasoner {
    fn accepts(&self, window: &Window) -> Result<(), AgentError> {
        check_detector(self.detector.as_deref(), window)
    }

    fn propose(&mut self, instruction: &str, bank: &Bank) -> Result<Proposal, AgentError> {
        let planned = self.plan.propose(instruction, bank)?;
        let tick = bank.tick().clone();
        let reasoner = self.model.name().into();
        // The model has no words for a step of the library's, in a pack that has sentences of its own.
        let step = planned.subgoal.as_ref().and_then(|subgoal| subgoal.step.as_ref());
        let is_unsayable =
            step.is_some_and(|step| self.pack.spec().sentences_for_models().all(|(name, _)| *name != step.sentence));
        if tick.phase == Phase::Demonstration || is_unsayable {
            return Ok(Proposal { reasoner, ..planned });
        }
        let draft = planned.subgoal.as_ref().map_or(String::new(), |subgoal| subgoal.text.clone());
        let raw_answer = self.answer(Question { draft, ..Question::about(&self.pack, instruction, bank)? })?;
        let subgoal = self.read(&raw_answer, bank, planned.subgoal.as_ref());
        Ok(Proposal { tick, reasoner, raw_answer, subgoal, reason: String::new() })
    }

    fn read_ahead(&mut self, instruction: &str, bank: &Bank) {
        if mem::take(&mut self.has_news)
            && self.model.reads_ahead()
            && let Some(start) = self.next_start(instruction, bank)
        {
            self.model.read_ahead(start);
        }
    }

    fn plan(&mut self, request: &str) -> Option<Result<String, AgentError>> {
        Some(planning::plan(&self.pack, &mut *self.model, request))
    }
}
