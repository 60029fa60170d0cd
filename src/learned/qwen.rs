//! Qwen3.5 as an agent's language model. Agents in one process that name the same model share it.

use std::{
    rc::Rc,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Instant,
};

use anyhow::{Context, Result};
use gamma_agents as language;
use gamma_agents::{LanguageModel, Png, Question};
use gamma_back_ends::{Agent, Model, ModelRequest};
use gamma_harness::agent::AgentError;
use gamma_models::{
    Worker,
    qwen::{Generated, Grammar, Greedy, Part, Picture, Qwen, Session},
};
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
}

/// What the base keeps for one agent.
struct Desk {
    session: Session,
    grammar: Option<Grammar>,
    checks_drafts: bool,
    episode: String,
    /// The last question's, as a window starts with the frame that the one before ended with.
    pictures: Vec<(Png, Rc<Picture>)>,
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
        Ok(Base { model: Qwen::load(&compute_for(&model)?, &expand_home(&model.name), context)?, desks: vec![] })
    };
    let base = Arc::new(Worker::start(load)?);
    loaded.push((key, Arc::downgrade(&base)));
    Ok(base)
}

impl LanguageModel for QwenAgent {
    fn name(&self) -> &str {
        &self.name
    }

    fn answer(&mut self, question: Question) -> Result<String, AgentError> {
        let desk = self.desk;
        self.base.call(move |base| base.desks[desk].answer(&mut base.model, question)).map_err(AgentError::failed)
    }
}

impl Base {
    fn add_desk(&mut self, agent: &Agent, pattern: &str, frame: Option<[u32; 2]>) -> Result<usize> {
        frame.map(|[height, width]| self.model.see(&Frame::new(width, height))).transpose()?;
        let adapter = Some(expand_home(&agent.adapter)).filter(|name| !name.is_empty());
        self.desks.push(Desk {
            session: self.model.session(adapter.as_deref())?,
            grammar: agent.is_constrained.then(|| self.model.grammar(pattern)).transpose()?,
            checks_drafts: agent.checks_drafts,
            episode: String::new(),
            pictures: vec![],
        });
        Ok(self.desks.len() - 1)
    }
}

impl Desk {
    fn answer(&mut self, model: &mut Qwen, question: Question) -> Result<String> {
        if self.episode != question.episode {
            self.episode = question.episode;
            self.session.forget();
        }
        let (began, user) = (Instant::now(), self.parts(model, question.user)?);
        let prompt = model.prompt(&question.system, &user)?;
        let draft = if self.checks_drafts { model.chat.encode(&question.draft)? } else { vec![] };
        let mut greedy = Greedy::new(&model.chat.stops, self.grammar.as_ref());
        let Generated { tokens, passes, cached } =
            self.session.generate(&prompt, &draft, question.max_tokens, |logits| greedy.choose(logits))?;
        let (asked, answered) = (prompt.tokens().len(), tokens.len());
        log::debug!(
            "{asked} tokens in, {cached} of them cached; {answered} out, in {passes} passes and {:.0?}",
            began.elapsed()
        );
        model.chat.decode(&tokens)
    }

    fn parts(&mut self, model: &mut Qwen, user: Vec<language::Part>) -> Result<Vec<Part<Rc<Picture>>>> {
        let (earlier, mut parts) = (std::mem::take(&mut self.pictures), vec![]);
        for part in user {
            parts.push(match part {
                language::Part::Text(text) => Part::Text(text),
                language::Part::Frame(png) => {
                    let picture = match earlier.iter().chain(&self.pictures).find(|(seen, _)| *seen == png) {
                        Some((_, picture)) => Rc::clone(picture),
                        None => model.see(&gamma_vision::decode::compressed("png", &png)?)?,
                    };
                    self.pictures.push((png, Rc::clone(&picture)));
                    Part::Picture(picture)
                }
            });
        }
        Ok(parts)
    }
}
