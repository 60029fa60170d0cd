//! Reading a question about the bank.

use super::{
    misreading::Misreading,
    parser,
    reader::{Described, Read, Reader},
    syntax::{Determiner, Noun, Phrase, Question},
};
use crate::{
    form::{Form, ThingId},
    pack::Pack,
    verbs::PICK_UP,
};

pub enum Query {
    Where(ThingId),
    Under(ThingId),
    HowOften { verbs: Vec<String>, thing: Option<ThingId>, target: Option<ThingId> },
    Which(ThingId),
    HowMany(ThingId),
    Done,
    Left,
}

pub fn query(pack: &Pack, text: &str, form: &mut Form) -> Read<Query> {
    let mut reader = Reader::new(Some(pack), text, form);
    let question = reader.parse(parser::question).map_err(|why| {
        Misreading::Impossible(format!(
            "{why}. You can ask where a thing is, what hides it or is under it, which was touched or moved, how many \
             there are, how many times something was done, what is done, and what is left"
        ))
    })?;
    Ok(match question {
        Question::Where(noun) => Query::Where(reader.asked_about(&noun, &[])?),
        Question::Under(noun, phrases) => Query::Under(reader.asked_about(&noun, &phrases)?),
        Question::Which(noun) => Query::Which(reader.asked_about(&noun, &[])?),
        Question::HowMany(noun) => {
            Query::HowMany(reader.asked_about(&Noun { determiner: Determiner::All, ..noun }, &[])?)
        }
        Question::HowOften { verb, thing, phrases } => {
            let verbs = reader
                .verbs_said(&verb, false)
                .ok_or_else(|| reader.misread_word(&verb, &(0..reader.tokens.words().len())))?;
            let thing = thing.map(|noun| reader.asked_about(&noun, &[])).transpose()?;
            let target = match phrases.split_first() {
                Some((Phrase { noun: Some(noun), .. }, phrases)) => Some(reader.asked_about(noun, phrases)?),
                Some((phrase, _)) => return Err(reader.misread_word(&phrase.link, &phrase.span)),
                None => None,
            };
            Query::HowOften { verbs, thing, target }
        }
        Question::Done => Query::Done,
        Question::Left => Query::Left,
    })
}

impl Reader<'_> {
    fn asked_about(&mut self, noun: &Noun, phrases: &[Phrase]) -> Read<ThingId> {
        if noun.determiner.is_a_pronoun() {
            return Ok(self.things_meant(noun, PICK_UP)?[0]);
        }
        self.thing(Described { noun, phrases }, &[], None, 0)
    }
}
