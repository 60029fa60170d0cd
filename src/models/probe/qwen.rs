//! Qwen's answers, and the logits behind them. Questions with the same adapter share a session, and so its cache.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::PathBuf,
    rc::Rc,
};

use anyhow::Result;
use gamma_models::{
    Compute,
    qwen::{Greedy, Part, Picture, Qwen, Session},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tch::Tensor;

use crate::Tensors;

#[derive(Deserialize)]
pub struct Job {
    model: String,
    context: usize,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    adapter: Option<String>,
    system: String,
    user: Vec<Given>,
    max_tokens: usize,
    draft: Vec<u32>,
    /// Tokens to take, whatever the logits say.
    forced: Vec<u32>,
    /// Without one, nothing ends the answer early.
    pattern: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Given {
    Text(String),
    Picture(PathBuf),
}

impl Job {
    pub fn run(self, compute: &Rc<Compute>, tensors: &mut Tensors) -> Result<Value> {
        let mut model = Qwen::load(compute, &self.model, self.context)?;
        let (mut sessions, mut pictures, mut replies) = (HashMap::new(), HashMap::<_, Rc<Picture>>::new(), vec![]);
        for (index, question) in self.questions.iter().enumerate() {
            let mut user = vec![];
            for given in &question.user {
                user.push(match given {
                    Given::Text(text) => Part::Text(text.clone()),
                    Given::Picture(path) => Part::Picture(Rc::clone(match pictures.entry(path) {
                        Entry::Occupied(seen) => seen.into_mut(),
                        Entry::Vacant(unseen) => {
                            let picture = model.see(&image::open(path)?.into_rgb8())?;
                            tensors.extend(model.last_patches().map(|patches| (path.display().to_string(), patches)));
                            unseen.insert(picture)
                        }
                    })),
                });
            }
            let session = match sessions.entry(&question.adapter) {
                Entry::Occupied(open) => open.into_mut(),
                Entry::Vacant(new) => new.insert(model.session(question.adapter.as_deref())?),
            };
            let (reply, logits) = question.answer(&model, session, &user)?;
            replies.push(reply);
            tensors.push((index.to_string(), logits));
        }
        Ok(replies.into())
    }
}

impl Question {
    fn answer(&self, model: &Qwen, session: &mut Session, user: &[Part<Rc<Picture>>]) -> Result<(Value, Tensor)> {
        let grammar = self.pattern.as_deref().map(|pattern| model.grammar(pattern)).transpose()?;
        let mut greedy = Greedy::new(if grammar.is_some() { &model.chat.stops } else { &[] }, grammar.as_ref());
        let (prompt, mut forced, mut rows) = (model.prompt(&self.system, user)?, self.forced.iter(), vec![]);
        let answer = session.generate(&prompt, &self.draft, self.max_tokens, |logits| {
            rows.push(logits.copy());
            forced.next().map_or_else(|| greedy.choose(logits), |&token| Ok(Some(token)))
        })?;
        let reply = json!({
            "prompt": prompt.tokens().collect::<Vec<_>>(),
            "text": model.chat.decode(&answer.tokens)?,
            "tokens": answer.tokens,
            "passes": answer.passes,
            "cached": answer.cached,
        });
        Ok((reply, Tensor::stack(&rows, 0)))
    }
}
