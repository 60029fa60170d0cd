//! Qwen3.5 as an agent's language model. Agents in one process that name the same model share it.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Instant,
};

use anyhow::{Context, Result};
use gamma_agents as language;
use gamma_agents::{Allowed, LanguageModel, Png, Question, Reply};
use gamma_back_ends::{Agent, Model, ModelRequest};
use gamma_harness::agent::AgentError;
use gamma_models::{
    Worker,
    qwen::{self, Generated, Part, Qwen, Responder},
};
use gamma_tasks::patterns::any_of;
use gamma_vision::Frame;

use crate::{compute_for, expand_home};

/// Each with its context.
type Loaded = Vec<((Model, usize), Weak<Worker<Base>>)>;

static LOADED: Mutex<Loaded> = Mutex::new(vec![]);

pub struct QwenAgent {
    name: String,
    base: Arc<Worker<Base>>,
    desk: usize,
}

struct Base {
    model: Qwen,
    desks: Vec<Desk>,
    /// It has no adapter, and is made once a plan is first asked for.
    planner: Option<Responder>,
}

/// What the base keeps for one agent.
struct Desk {
    responder: Responder,
    checks_drafts: bool,
    episode: String,
}

impl QwenAgent {
    pub fn load(ModelRequest { role, agent, pattern, frame, .. }: ModelRequest) -> Result<Self> {
        let Agent { model, adapter, .. } = agent;
        let base = shared_base(agent).with_context(|| format!("cannot use {} as Qwen3.5", model.name))?;
        let name = if adapter.is_empty() {
            log::warn!(
                "the {role} has no adapter, so it runs on the base model, which was not trained for this. Expect the \
                 harness to overrule it often; see docs/models.md"
            );
            format!("qwen: {}, with no adapter", model.name)
        } else {
            format!("qwen: {}, with {adapter}", model.name)
        };
        let agent = agent.clone();
        let desk = base.call(move |base| base.add_desk(&agent, &pattern, frame))?;
        Ok(Self { name, base, desk })
    }
}

fn shared_base(agent: &Agent) -> Result<Arc<Worker<Base>>> {
    // Held while it loads, so that the second agent waits for the first one's.
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (agent.model.clone(), agent.context);
    if let Some(base) = loaded.iter().filter(|(theirs, _)| *theirs == key).find_map(|(_, base)| base.upgrade()) {
        return Ok(base);
    }
    let (model, context) = key.clone();
    let load = move || {
        let model = Qwen::load(&compute_for(&model)?, &expand_home(&model.name), context)?;
        Ok(Base { model, desks: vec![], planner: None })
    };
    let base = Arc::new(Worker::start(load)?);
    loaded.push((key, Arc::downgrade(&base)));
    Ok(base)
}

impl LanguageModel for QwenAgent {
    fn name(&self) -> &str {
        &self.name
    }

    fn answer(&mut self, question: Question) -> Result<Reply, AgentError> {
        let desk = self.desk;
        self.base.call(move |base| base.answer(desk, question)).map_err(AgentError::failed)
    }

    fn reads_ahead(&self) -> bool {
        true
    }

    fn read_ahead(&mut self, start: Question) {
        let desk = self.desk;
        let read = self.base.call(move |base| {
            base.desks[desk].responder_for(&start.episode).read_ahead(&mut base.model, &start.system, &turn(&start))
        });
        read.unwrap_or_else(|error| log::debug!("cannot read ahead: {error:#}"));
    }
}

impl Base {
    fn add_desk(&mut self, agent: &Agent, pattern: &str, frame: Option<[u32; 2]>) -> Result<usize> {
        frame.map(|[height, width]| self.model.see(&Frame::new(width, height))).transpose()?;
        let adapter = Some(expand_home(&agent.adapter)).filter(|name| !name.is_empty());
        self.desks.push(Desk {
            responder: Responder::new(&self.model, adapter.as_deref(), agent.is_constrained.then_some(pattern))?,
            checks_drafts: agent.checks_drafts,
            episode: String::new(),
        });
        Ok(self.desks.len() - 1)
    }

    fn answer(&mut self, desk: usize, question: Question) -> Result<Reply> {
        let (began, desk) = (Instant::now(), &mut self.desks[desk]);
        let draft = if desk.checks_drafts { &question.draft } else { "" };
        let (responder, other_answers) = match &question.allowed {
            Allowed::Sentences => (desk.responder_for(&question.episode), None),
            Allowed::SentencesOr(line) => (desk.responder_for(&question.episode), Some(any_of([line]))),
            Allowed::Plan => {
                let planner = self.planner.take().map_or_else(|| Responder::new(&self.model, None, None), Ok)?;
                let planner = self.planner.insert(planner);
                planner.forget();
                (planner, None)
            }
        };
        let asked = qwen::Question {
            system: &question.system,
            user: &turn(&question),
            draft,
            max_tokens: question.max_tokens,
            other_answers: other_answers.as_deref(),
        };
        let Generated { tokens, is_cut, passes, cached } = responder.answer(&mut self.model, &asked, None)?;
        log::debug!(
            "{cached} tokens were cached; {} out, in {passes} passes and {:.0?}",
            tokens.len(),
            began.elapsed()
        );
        Ok(Reply { text: self.model.chat.decode(&tokens)?, is_cut })
    }
}

impl Desk {
    fn responder_for(&mut self, episode: &str) -> &mut Responder {
        if self.episode != episode {
            self.episode = episode.into();
            self.responder.forget();
        }
        &mut self.responder
    }
}

fn turn(question: &Question) -> Vec<Part<Png>> {
    let part = |part: &language::Part| match part {
        language::Part::Text(text) => Part::Text(text.clone()),
        language::Part::Frame(png) => Part::Picture(Arc::clone(png)),
    };
    question.user.iter().map(part).collect()
}
