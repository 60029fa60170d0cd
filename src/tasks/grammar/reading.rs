//! From an instruction's clauses to the nodes of a form.

use super::{
    deed::Deed,
    misreading::Misreading,
    parser,
    reader::{Read, Reader},
    syntax::{Command, GuardKind, Run},
};
use crate::{
    form::{Action, Form, Node, ThingId},
    lexicon::{tokens::Span, words::is_in},
    pack::Pack,
    spec::Hand,
    verbs::{OPEN, PUT_BACK},
};

/// Reads an instruction. `form` has what earlier ones have named, and gains what this one does.
pub fn read_into(pack: Option<&Pack>, text: &str, form: &mut Form) -> Read<Vec<Node>> {
    let mut reader = Reader::new(pack, text, form);
    let runs = reader.parse(parser::instruction)?;
    reader.runs(&runs)
}

/// The nodes so far, and the picks after them that the next clause may yet take over.
#[derive(Default)]
pub struct Sequence {
    pub nodes: Vec<Node>,
    pub picks: Vec<Deed>,
}

impl Reader<'_> {
    pub fn runs(&mut self, runs: &[Run]) -> Read<Vec<Node>> {
        let mut sequence = Sequence::default();
        // Where the last run's nodes begin, for a "repeat that" that follows it.
        let mut last_run = 0;
        for run in runs {
            let Some(guard) = &run.guard else {
                let is_a_repeat = matches!(run.commands.first(), Some(Command::Repeat { .. }));
                last_run = if is_a_repeat { last_run } else { sequence.nodes.len() };
                self.commands(&run.commands, &mut sequence, last_run)?;
                continue;
            };
            self.flush(&mut sequence)?;
            last_run = sequence.nodes.len();
            let is_said_first =
                run.commands.iter().all(|it| span_of(it).is_none_or(|span| span.start > guard.span.start));
            let first = is_said_first.then(|| self.condition(guard, false)).transpose()?;
            let before = self.form.focus.clone();
            let body = self.block(&run.commands)?;
            let after = self.form.focus.clone();
            let condition = first.map_or_else(|| self.condition(guard, true), Ok)?;
            self.form.focus = if guard.otherwise.is_empty() || !is_said_first { after } else { before };
            sequence.nodes.push(match guard.kind {
                GuardKind::Until if guard.otherwise.is_empty() => Node::Until { condition, body },
                GuardKind::Until => return Err(self.misread_word("otherwise", &guard.span)),
                GuardKind::If | GuardKind::Unless => {
                    Node::If { condition, then: body, otherwise: self.block(&guard.otherwise)? }
                }
            });
        }
        self.flush(&mut sequence)?;
        if sequence.nodes.is_empty() {
            return Err(Misreading::Empty);
        }
        Ok(sequence.nodes)
    }

    fn block(&mut self, commands: &[Command]) -> Read<Vec<Node>> {
        let mut sequence = Sequence::default();
        self.commands(commands, &mut sequence, 0)?;
        self.flush(&mut sequence)?;
        Ok(sequence.nodes)
    }

    /// A repeat covers the nodes from `scope` on.
    fn commands(&mut self, commands: &[Command], sequence: &mut Sequence, scope: usize) -> Read<()> {
        for (at, command) in commands.iter().enumerate() {
            match command {
                Command::Clause(clause) => {
                    self.clause(clause, at == 0, sequence)?;
                    self.widen_a_repeat(sequence, scope);
                }
                Command::LeaveOpen(span) => self.leave_open(span, sequence)?,
                Command::Unverified(span) => self.unverified(span.clone(), sequence)?,
                Command::Reversed(later, first) => {
                    self.flush(sequence)?;
                    let (later, first) = (self.block(later)?, self.block(first)?);
                    sequence.nodes.extend(first.into_iter().chain(later));
                }
                Command::Repeat { times, span } => {
                    self.flush(sequence)?;
                    let body = sequence.nodes.split_off(scope.min(sequence.nodes.len()));
                    if body.is_empty() {
                        return Err(Misreading::Ambiguous(format!(
                            "\"{}\": what is to be repeated?",
                            self.tokens.text(span)
                        )));
                    }
                    sequence.nodes.push(Node::Repeat { times: *times, body });
                }
                Command::AsShown(replay) => {
                    self.flush(sequence)?;
                    sequence.nodes.push(Node::AsShown(*replay));
                }
                Command::Watch => {}
            }
        }
        Ok(())
    }

    /// A thing cannot be taken off or put back three times in a row, so in "put it on the plate and take it off three
    /// times" the count is for both.
    fn widen_a_repeat(&self, sequence: &mut Sequence, scope: usize) {
        let Some((Node::Repeat { times, body }, earlier)) = sequence.nodes.get(scope..).and_then(<[_]>::split_last)
        else {
            return;
        };
        let ([.., Node::Act(before)], [Node::Act(repeated), ..]) = (earlier, &body[..]) else { return };
        let undoes = repeated.verb == PUT_BACK || self.verbs()[&repeated.verb].after == Some(Hand::Full);
        if undoes && repeated.thing == before.thing && before.target.is_some() {
            let whole = Node::Repeat { times: *times, body: [earlier, body].concat() };
            sequence.nodes.splice(scope.., [whole]);
        }
    }

    /// The plan closes only what it has opened unasked.
    fn leave_open(&mut self, span: &Span, sequence: &mut Sequence) -> Read<()> {
        let last = self.form.focus.actions.last().filter(|_| sequence.picks.is_empty() && !sequence.nodes.is_empty());
        let shuts = |it: &ThingId| {
            self.pack.is_some_and(|pack| self.form.thing(*it).classes.iter().any(|it| pack.spec().classes[it].shuts()))
        };
        match last.map(|last| (last.verb == OPEN, last.target.filter(shuts))) {
            Some((true, _)) => {}
            Some((false, Some(thing))) => {
                let is_opened = |it: &Action| it.verb == OPEN && it.thing == thing;
                if !self.form.focus.actions.iter().any(is_opened) {
                    let opening = Action { verb: OPEN.into(), thing, target: None };
                    sequence.nodes.insert(sequence.nodes.len() - 1, Node::Act(opening));
                }
            }
            _ => self.unverified(span.clone(), sequence)?,
        }
        Ok(())
    }

    pub fn unverified(&mut self, mut span: Span, sequence: &mut Sequence) -> Read<()> {
        let has = |list: &str| self.tokens.words()[span.clone()].iter().any(|word| is_in(list, word));
        let is_about_the_last = has("it its them their");
        // One hand cannot hold them all, so "pick up the cubes and shake them" is the policy's as a whole.
        if let Some(first) = sequence.picks.first()
            && (sequence.picks.len() > 1 || first.is_of_several(self.form))
            && is_about_the_last
        {
            span.start = first.span.start;
            sequence.picks.clear();
        }
        self.flush(sequence)?;
        sequence.nodes.push(Node::Unverified(self.tokens.text(&span)));
        self.last_clause = None;
        // Its nouns have not been read, so a later "it" may be any of them.
        if !is_about_the_last && !self.form.focus.is_held {
            self.form.focus.things.clear();
            self.form.focus.places.clear();
        }
        Ok(())
    }

    pub fn flush(&mut self, sequence: &mut Sequence) -> Read<()> {
        for pick in std::mem::take(&mut sequence.picks) {
            sequence.nodes.extend(self.nodes_of(pick)?);
        }
        Ok(())
    }
}

fn span_of(command: &Command) -> Option<&Span> {
    match command {
        Command::Clause(clause) => Some(&clause.span),
        Command::Unverified(span) | Command::LeaveOpen(span) | Command::Repeat { span, .. } => Some(span),
        Command::Reversed(first, _) => first.first().and_then(span_of),
        Command::AsShown(_) | Command::Watch => None,
    }
}
