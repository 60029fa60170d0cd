//! Qwen's answers, and the logits behind them. Questions with the same adapter share a session, and so its cache.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::PathBuf,
    rc::Rc,
};

use anyhow::Result;
use gamma_models::{
    Compute,
    qwen::{Part, Picture, Qwen, Session},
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
    /// Starts of the user's turn, right or wrong, that are read before it. With any, the system's turn is pinned.
    read_ahead: Vec<Vec<Given>>,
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
        let (mut sessions, mut pictures, mut replies) = (HashMap::new(), HashMap::new(), vec![]);
        for (index, question) in self.questions.iter().enumerate() {
            let session = match sessions.entry(&question.adapter) {
                Entry::Occupied(open) => open.into_mut(),
                Entry::Vacant(new) => new.insert(model.session(question.adapter.as_deref())?),
            };
            for start in &question.read_ahead {
                session.pin(&model.start_of_prompt(&question.system, vec![])?);
                let start = parts(start, &mut model, &mut pictures, tensors)?;
                session.read_ahead(&model.start_of_prompt(&question.system, start)?);
            }
            let user = parts(&question.user, &mut model, &mut pictures, tensors)?;
            let (reply, logits) = question.answer(&model, session, &user)?;
            replies.push(reply);
            tensors.push((index.to_string(), logits));
        }
        Ok(replies.into())
    }
}

/// Each picture is encoded once, and its patches go among the tensors.
fn parts<'a>(
    turn: &'a [Given],
    model: &mut Qwen,
    pictures: &mut HashMap<&'a PathBuf, Rc<Picture>>,
    tensors: &mut Tensors,
) -> Result<Vec<Part<Rc<Picture>>>> {
    let mut parts = vec![];
    for given in turn {
        parts.push(match given {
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
    Ok(parts)
}

impl Question {
    fn answer(&self, model: &Qwen, session: &mut Session, user: &[Part<Rc<Picture>>]) -> Result<(Value, Tensor)> {
        let pattern = self.pattern.as_deref().map(|pattern| model.pattern(pattern)).transpose()?;
        let grammar = pattern.map(|pattern| model.grammar(vec![pattern]));
        let (prompt, mut forced, mut rows) = (model.prompt(&self.system, user)?, self.forced.iter(), vec![]);
        let mut overrule = |hidden: &Tensor, chosen: u32| {
            rows.push(model.logits(hidden));
            forced.next().copied().unwrap_or(chosen)
        };
        let mut greedy = model.greedy(grammar.as_ref());
        greedy.overrule = Some(&mut overrule);
        if grammar.is_none() {
            greedy.stops = &[];
        }
        let answer = session.generate(&prompt, &self.draft, self.max_tokens, greedy)?;
        let reply = json!({
            "prompt": prompt.tokens().collect::<Vec<_>>(),
            "text": model.chat.decode(&answer.tokens)?,
            "tokens": answer.tokens,
            "passes": answer.passes,
            "cached": answer.cached,
        });
        Ok((reply, Tensor::cat(&rows, 0)))
    }
}
