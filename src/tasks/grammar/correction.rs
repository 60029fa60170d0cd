//! Reading a correction: "no, the green one", "no, in the tray", or a whole instruction "instead".

use super::{
    clause::phrases_of,
    misreading::Misreading,
    parser,
    reader::{Described, Read, Reader},
    reading::Sequence,
    syntax::{Clause, Correction, Determiner, Noun},
};
use crate::{
    form::{Action, Form, Node, ThingId},
    pack::Pack,
};

pub enum Amendment {
    /// This is meant, in place of the present step's thing or its target.
    Thing(ThingId),
    /// This is not meant.
    Not(ThingId),
    /// The thing is to go elsewhere.
    Target {
        verb: String,
        target: Option<ThingId>,
    },
    Instead(Vec<Node>),
}

/// `form`'s focus is the step that is being corrected.
pub fn amend(pack: &Pack, text: &str, form: &mut Form) -> Read<Amendment> {
    let mut reader = Reader::new(Some(pack), text, form);
    Ok(match reader.parse(parser::correction)? {
        Correction::Instead(runs) => Amendment::Instead(reader.runs(&runs)?),
        Correction::Not(noun) if noun.determiner == Determiner::It => Amendment::Not(reader.things_meant_now(&noun)?),
        Correction::Not(noun) => Amendment::Not(reader.thing(Described { noun: &noun, phrases: &[] }, &[], None, 0)?),
        Correction::Thing(noun, phrases) => {
            let others = reader.form.focus.things.clone();
            Amendment::Thing(reader.thing(Described { noun: &noun, phrases: &phrases }, &others, None, 0)?)
        }
        Correction::Target(complements) => {
            let span = 0..reader.tokens.words().len();
            let is_directed = phrases_of(&complements).iter().any(|phrase| phrase.link == "to");
            let verbs = vec![if is_directed { "move" } else { "put" }.into()];
            let it = Noun { span: 0..0, determiner: Determiner::It, words: vec![], relative: None };
            let is_several = reader.form.focus.things.iter().any(|it| reader.form.thing(*it).amount.is_plural());
            let things = vec![if is_several { Noun { determiner: Determiner::Them, ..it } } else { it }];
            let mut sequence = Sequence::default();
            reader.form.focus.is_held = true;
            reader.clause(&Clause { span, verbs, things, complements }, true, &mut sequence)?;
            match sequence.nodes.iter_mut().flat_map(Node::actions_mut).last() {
                Some(Action { verb, target, .. }) => Amendment::Target { verb: verb.clone(), target: *target },
                None => {
                    return Err(Misreading::Impossible(
                        "gamma cannot verify that place; say the whole instruction".into(),
                    ));
                }
            }
        }
    })
}

impl Reader<'_> {
    fn things_meant_now(&self, pronoun: &Noun) -> Read<ThingId> {
        self.form.focus.things.first().copied().map_or_else(|| self.place_meant(pronoun, &[]), Ok)
    }
}
