//! Going through a form, with the steps that its verbs imply: a pick before a put, a put between two picks, and the
//! opening and closing of a drawer that something goes into.

use indexmap::IndexMap;

use super::types::{Action, Amount, Condition, Form, Node, Replay, ThingId};
use crate::{
    own_task::OwnTask,
    script::{MAX_STEPS, PlanError},
    spec::{Hand, Verb},
    verbs::{CLOSE, LIFT_COVER, OPEN, PICK_UP, PUT_ASIDE, PUT_AT, PUT_BACK, PUT_DOWN, PUT_IN, PUT_ON, STACK, is_like},
};

/// One object or place that takes part in steps. What it stands for is the stage's to know.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Actor(pub usize);

/// One step.
#[derive(Clone, Debug)]
pub struct Call {
    pub verb: String,
    pub thing: Actor,
    pub target: Option<Actor>,
}

/// What a form is played on.
pub trait Stage {
    fn begin_part(&mut self, index: usize);
    /// An action of the form begins, with all that it implies. A step that only the walk has added begins none.
    fn begin_action(&mut self, node: usize, action: Option<&Action>);
    fn actor(&mut self, thing: ThingId) -> Actor;
    fn is_same(&self, a: Actor, b: Actor) -> bool;
    /// Whether it is a drawer or the like, and is taken to be shut unless this plan has opened it.
    fn is_shut(&self, actor: Actor) -> bool;
    fn is_a_cover(&self, actor: Actor) -> bool;
    /// Has `group` stand for its next member, if it has another. Rounds count from 0.
    fn next_member(&mut self, group: ThingId, round: u32, is_reversed: bool) -> Option<Actor>;
    /// Has an indefinite thing stand for another object from now on, if there is one.
    fn choose_anew(&mut self, thing: ThingId);
    /// Whether to walk the branch for a condition that holds, and the one for one that does not.
    fn branches(&mut self, condition: &Condition) -> [bool; 2];
    /// Whether a loop has another round before its condition holds.
    fn goes_on(&mut self, condition: &Condition, round: u32) -> bool;
    /// The steps from here on depend on this, until it is `None` again.
    fn qualify(&mut self, words: Option<&str>);
    fn shown(&mut self, replay: Replay) -> Vec<Call>;
    /// Whether it has taken a stack as one step, since it cannot tell how high that is.
    fn sums_up_a_stack(&mut self, group: ThingId, base: Option<ThingId>) -> bool;
    fn act(&mut self, call: &Call);
    fn hand_over(&mut self, words: &str);
    fn own(&mut self, task: &OwnTask) -> Result<(), PlanError>;
    /// The plan cannot go on from here, for now.
    fn block(&mut self, why: String);
}

pub struct Walk<'a, S> {
    form: &'a Form,
    verbs: &'a IndexMap<String, Verb>,
    pub stage: S,
    /// Whether each node must leave the hand as the next one needs it.
    pub is_strict: bool,
    held: Option<Actor>,
    /// The node that last filled the hand.
    filled_by: usize,
    /// Whether what the hand holds is from before the plan began anew, and no step has used it since.
    is_unwanted: bool,
    /// What the plan has opened and not closed, and whether it did so unasked.
    open: Vec<(Actor, bool)>,
    /// The index of the part's node that is being walked.
    node: usize,
    steps: usize,
}

type Walked = Result<(), PlanError>;

impl<'a, S: Stage> Walk<'a, S> {
    /// `held` is what the hand holds at first.
    pub fn new(form: &'a Form, verbs: &'a IndexMap<String, Verb>, stage: S, held: Option<Actor>) -> Self {
        let is_unwanted = held.is_some();
        Self { form, verbs, stage, is_strict: false, held, filled_by: 0, is_unwanted, open: vec![], node: 0, steps: 0 }
    }

    pub fn all(&mut self) -> Walked {
        for (index, part) in self.form.parts.iter().enumerate() {
            self.stage.begin_part(index);
            for (index, node) in part.nodes.iter().enumerate() {
                self.node = index;
                self.node(node)?;
            }
            self.close_all_but(None)?;
        }
        Ok(())
    }

    fn nodes(&mut self, nodes: &[Node]) -> Walked {
        nodes.iter().try_for_each(|node| self.node(node))
    }

    fn node(&mut self, node: &Node) -> Walked {
        self.stage.begin_action(self.node, None);
        match node {
            Node::Act(action) => {
                let thing = self.stage.actor(action.thing);
                let target = action.target.map(|target| self.stage.actor(target));
                self.stage.begin_action(self.node, Some(action));
                self.perform(Call { verb: action.verb.clone(), thing, target })
            }
            Node::Repeat { times, body } => (0..*times).try_for_each(|round| self.round(round, body)),
            Node::ForEach { group, is_reversed, body } => {
                let mut round = 0;
                while self.stage.next_member(*group, round, *is_reversed).is_some() {
                    self.round(round, body)?;
                    round += 1;
                }
                Ok(())
            }
            Node::Stack { group, base } if self.stage.sums_up_a_stack(*group, *base) => self.count_a_step(),
            Node::Stack { group, base } => self.stack(*group, *base),
            Node::Swap(pair) => self.swap(*pair),
            Node::If { condition, then, otherwise } => self.choose(condition, then, otherwise),
            Node::Until { condition, body } => {
                self.stage.qualify(Some(&condition.words));
                let mut round = 0;
                while self.stage.goes_on(condition, round) {
                    self.round(round, body)?;
                    round += 1;
                }
                self.stage.qualify(None);
                Ok(())
            }
            Node::AsShown(replay) => self.stage.shown(*replay).into_iter().try_for_each(|call| {
                self.stage.begin_action(self.node, None);
                self.perform(call)
            }),
            Node::Unverified(words) => {
                self.count_a_step()?;
                self.stage.hand_over(words);
                Ok(())
            }
            Node::Own(task) => {
                self.empty_the_hand()?;
                self.stage.own(task)
            }
        }
    }

    /// "Put a cube in the tray three times" takes three cubes.
    fn round(&mut self, round: u32, body: &[Node]) -> Walked {
        // A round whose branches are all empty has no step, so the rounds themselves are bounded too.
        if round as usize > MAX_STEPS {
            return Err(too_many_steps());
        }
        for node in body.iter().filter(|_| round > 0) {
            if let Node::Act(action) = node
                && self.form.thing(action.thing).amount == Amount::Any
                && action.target.is_some()
                && self.held.is_none_or(|_| self.verbs[&action.verb].before == Some(Hand::Empty))
            {
                self.stage.choose_anew(action.thing);
            }
        }
        self.nodes(body)
    }

    fn choose(&mut self, condition: &Condition, then: &[Node], otherwise: &[Node]) -> Walked {
        let [holds, fails] = self.stage.branches(condition);
        let before = (self.held, self.open.clone());
        if holds {
            self.stage.qualify(Some(&condition.words));
            self.nodes(then)?;
        }
        if fails && !otherwise.is_empty() {
            (self.held, self.open) = before;
            self.stage.qualify(Some("otherwise"));
            self.nodes(otherwise)?;
        }
        self.stage.qualify(None);
        Ok(())
    }

    fn stack(&mut self, group: ThingId, base: Option<ThingId>) -> Walked {
        let Some(mut below) = self.stage.next_member(group, 0, false) else { return Ok(()) };
        if let Some(base) = base {
            let target = Some(self.stage.actor(base));
            self.perform(Call { verb: PUT_ON.into(), thing: below, target })?;
        }
        let mut round = 1;
        while let Some(thing) = self.stage.next_member(group, round, false) {
            self.perform(Call { verb: STACK.into(), thing, target: Some(below) })?;
            below = thing;
            round += 1;
        }
        if round == 1 && base.is_none() {
            self.stage.block(format!("the bank shows only one of {}", self.form.thing(group).words));
        }
        Ok(())
    }

    /// One hand needs a third place to swap two things.
    fn swap(&mut self, pair: ThingId) -> Walked {
        let Some(first) = self.stage.next_member(pair, 0, false) else { return Ok(()) };
        self.perform(Call { verb: PUT_ASIDE.into(), thing: first, target: None })?;
        let Some(second) = self.stage.next_member(pair, 1, false) else {
            self.stage.block(format!("the bank shows only one of {}", self.form.thing(pair).words));
            return Ok(());
        };
        self.perform(Call { verb: PUT_AT.into(), thing: second, target: Some(first) })?;
        self.perform(Call { verb: PUT_AT.into(), thing: first, target: Some(second) })
    }

    /// The call, after what its verb needs.
    fn perform(&mut self, call: Call) -> Walked {
        let container =
            call.target.filter(|target| is_like(self.verbs, &call.verb, PUT_IN) && self.stage.is_shut(*target));
        self.close_all_but(container.or((call.verb == CLOSE).then_some(call.thing)))?;
        if let Some(container) = container
            && !self.open.iter().any(|(open, _)| self.stage.is_same(*open, container))
        {
            self.empty_the_hand()?;
            self.step(OPEN, container)?;
            self.open.push((container, true));
        }
        let is_held = self.held.is_some_and(|held| self.stage.is_same(held, call.thing));
        let verb = &self.verbs[&call.verb];
        match verb.before {
            Some(Hand::Empty) => self.empty_the_hand()?,
            Some(Hand::Full) if !is_held && self.is_strict && call.verb == PUT_DOWN => {
                return Err(PlanError("it puts down what the hand has not picked up".into()));
            }
            Some(Hand::Full) if !is_held => {
                self.empty_the_hand()?;
                let take = if self.stage.is_a_cover(call.thing) { LIFT_COVER } else { PICK_UP };
                self.step(take, call.thing)?;
            }
            None if !is_held && (verb.after.is_some() || self.is_unwanted) => self.empty_the_hand()?,
            Some(Hand::Full) | None => {}
        }
        self.call(&call)?;
        if call.verb == OPEN || call.verb == CLOSE {
            self.open.retain(|(open, _)| !self.stage.is_same(*open, call.thing));
        }
        if call.verb == OPEN {
            self.open.push((call.thing, false));
        }
        Ok(())
    }

    fn close_all_but(&mut self, kept: Option<Actor>) -> Walked {
        let is_done_with = |stage: &S, (open, is_unasked): &(Actor, bool)| {
            *is_unasked && kept.is_none_or(|kept| !stage.is_same(kept, *open))
        };
        while let Some(at) = self.open.iter().position(|open| is_done_with(&self.stage, open)) {
            let (container, _) = self.open.remove(at);
            self.empty_the_hand()?;
            self.step(CLOSE, container)?;
        }
        Ok(())
    }

    /// What was taken by mistake goes back to where it was.
    fn empty_the_hand(&mut self) -> Walked {
        match self.held {
            Some(held) if self.is_unwanted => {
                self.call(&Call { verb: PUT_BACK.into(), thing: held, target: Some(held) })
            }
            Some(_) if self.is_strict && self.filled_by != self.node => {
                Err(PlanError("the hand is full, and the next step needs it empty".into()))
            }
            Some(held) => self.step(PUT_DOWN, held),
            None => Ok(()),
        }
    }

    fn step(&mut self, verb: &str, thing: Actor) -> Walked {
        self.call(&Call { verb: verb.into(), thing, target: None })
    }

    fn call(&mut self, call: &Call) -> Walked {
        self.count_a_step()?;
        self.stage.act(call);
        self.is_unwanted = false;
        match self.verbs[&call.verb].after {
            Some(Hand::Full) => {
                self.held = Some(call.thing);
                self.filled_by = self.node;
            }
            Some(Hand::Empty) => self.held = None,
            None => {}
        }
        Ok(())
    }

    fn count_a_step(&mut self) -> Walked {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(too_many_steps()) } else { Ok(()) }
    }
}

fn too_many_steps() -> PlanError {
    PlanError(format!("it has more steps than the limit of {MAX_STEPS}"))
}
