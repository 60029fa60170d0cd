//! Answering one agent's questions, with all that can be kept from one to the next.

use std::{mem, rc::Rc, sync::Arc};

use anyhow::Result;

use super::{
    Qwen,
    chat::Part,
    choice::Overrule,
    grammar::Grammar,
    pattern::Pattern,
    session::{Generated, Session},
    vision::Picture,
};

/// The user's turn, with each picture as PNG.
pub type Turn = [Part<Arc<[u8]>>];

pub struct Question<'a> {
    pub system: &'a str,
    pub user: &'a Turn,
    /// A guess at the answer. Empty for none.
    pub draft: &'a str,
    pub max_tokens: usize,
    /// A pattern for answers that this question allows beyond the agent's own.
    pub other_answers: Option<&'a str>,
}

pub struct Responder {
    session: Session,
    /// `None` if the agent may answer anything.
    pattern: Option<Rc<Pattern>>,
    /// The last question's, with its `other_answers`.
    grammar: Option<(Option<String>, Grammar)>,
    pinned_system: Option<String>,
    /// The last question's, as a window starts with the frame that the one before ended with.
    pictures: Vec<(Arc<[u8]>, Rc<Picture>)>,
}

impl Responder {
    /// `pattern` is a regular expression that each whole answer must match.
    pub fn new(model: &Qwen, adapter: Option<&str>, pattern: Option<&str>) -> Result<Self> {
        Ok(Self {
            session: model.session(adapter)?,
            pattern: pattern.map(|pattern| model.pattern(pattern)).transpose()?,
            grammar: None,
            pinned_system: None,
            pictures: vec![],
        })
    }

    /// No later answer depends on an earlier question, even by a cache's rounding.
    pub fn forget(&mut self) {
        self.session.forget();
    }

    /// Reads the start of a question that is yet to come. That question may well start otherwise.
    pub fn read_ahead(&mut self, model: &mut Qwen, system: &str, start: &Turn) -> Result<()> {
        let start = self.prepare(model, system, start)?;
        self.session.read_ahead(&model.start_of_prompt(system, start)?);
        Ok(())
    }

    pub fn answer(&mut self, model: &mut Qwen, question: &Question, overrule: Option<Overrule>) -> Result<Generated> {
        let user = self.prepare(model, question.system, question.user)?;
        let (prompt, draft) = (model.prompt(question.system, &user)?, model.chat.encode(question.draft)?);
        self.choose_grammar(model, question.other_answers)?;
        let mut greedy = model.greedy(self.grammar.as_ref().map(|(_, grammar)| grammar));
        if let Some(overrule) = overrule {
            greedy.overrule = Some(overrule);
        }
        self.session.generate(&prompt, &draft, question.max_tokens, greedy)
    }

    fn choose_grammar(&mut self, model: &Qwen, other_answers: Option<&str>) -> Result<()> {
        let Some(own) = &self.pattern else { return Ok(()) };
        if self.grammar.as_ref().is_none_or(|(known, _)| known.as_deref() != other_answers) {
            let other = other_answers.map(|pattern| model.pattern(pattern)).transpose()?;
            let grammar = model.grammar([Rc::clone(own)].into_iter().chain(other).collect());
            self.grammar = Some((other_answers.map(Into::into), grammar));
        }
        Ok(())
    }

    /// Pins the system's turn, and encodes each picture that is new.
    fn prepare(&mut self, model: &mut Qwen, system: &str, user: &Turn) -> Result<Vec<Part<Rc<Picture>>>> {
        if self.pinned_system.as_deref() != Some(system) {
            self.session.pin(&model.start_of_prompt(system, vec![])?);
            self.pinned_system = Some(system.into());
        }
        let (earlier, mut parts) = (mem::take(&mut self.pictures), vec![]);
        for part in user {
            parts.push(match part {
                Part::Text(text) => Part::Text(text.clone()),
                Part::Picture(png) => {
                    let picture = match earlier.iter().chain(&self.pictures).find(|(seen, _)| seen == png) {
                        Some((_, picture)) => Rc::clone(picture),
                        None => model.see(&image::load_from_memory(png)?.into_rgb8())?,
                    };
                    self.pictures.push((Arc::clone(png), Rc::clone(&picture)));
                    Part::Picture(picture)
                }
            });
        }
        Ok(parts)
    }
}
