//! The parts of a task form.

use std::{
    collections::{BTreeMap, BTreeSet},
    slice,
};

use gamma_world::side::Side;

use crate::own_task::OwnTask;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Form {
    pub things: Vec<Thing>,
    /// One for each instruction, in the order in which they are to be done.
    pub parts: Vec<Part>,
    /// What "it" and "them" would mean in the next words.
    pub focus: Focus,
    /// What is kept from the steps that were done before the plan last began anew.
    pub carried: Carried,
}

impl Form {
    pub fn thing(&self, id: ThingId) -> &Thing {
        &self.things[id.0]
    }

    /// A thing whose description comes back to itself, by way of those that it names.
    pub fn circular_thing(&self) -> Option<&Thing> {
        let comes_back = |start: &ThingId| {
            let (mut reached, mut next) = (BTreeSet::new(), vec![*start]);
            while let Some(id) = next.pop() {
                next.extend(self.thing(id).filters.iter().flat_map(Filter::things).filter(|it| reached.insert(**it)));
            }
            reached.contains(start)
        };
        (0..self.things.len()).map(ThingId).find(comes_back).map(|id| self.thing(id))
    }

    pub fn add(&mut self, thing: Thing) -> ThingId {
        self.things.push(thing);
        ThingId(self.things.len() - 1)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    /// Counts the episode's instructions from 0. A corrected one keeps its number.
    pub number: usize,
    pub nodes: Vec<Node>,
    /// The index of the pack's task that `means` this, if any.
    pub listed: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Act(Action),
    Repeat {
        times: u32,
        body: Vec<Node>,
    },
    /// Within the body, `group` stands for one member after another.
    ForEach {
        group: ThingId,
        is_reversed: bool,
        body: Vec<Node>,
    },
    /// Each member of the group goes on the one before, and the first on the base, if there is one.
    Stack {
        group: ThingId,
        base: Option<ThingId>,
    },
    /// The group's two members change places.
    Swap(ThingId),
    If {
        condition: Condition,
        then: Vec<Node>,
        otherwise: Vec<Node>,
    },
    Until {
        condition: Condition,
        body: Vec<Node>,
    },
    AsShown(Replay),
    /// A clause whose verb gamma cannot verify, in the user's words.
    Unverified(String),
    /// The pack's own steps, as part of a conversation.
    Own(OwnTask),
}

impl Node {
    /// Itself, and every node within it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        match self {
            Self::Repeat { body, .. } | Self::ForEach { body, .. } | Self::Until { body, .. } => {
                body.iter().for_each(|node| node.visit(visit));
            }
            Self::If { then, otherwise, .. } => then.iter().chain(otherwise).for_each(|node| node.visit(visit)),
            _ => {}
        }
    }

    /// Has it act on another thing.
    pub fn rename(&mut self, old: ThingId, new: ThingId) {
        let rename = |thing: &mut ThingId| *thing = if *thing == old { new } else { *thing };
        match self {
            Self::Act(Action { thing, target, .. }) => [thing].into_iter().chain(target).for_each(rename),
            Self::Stack { group, base } => [group].into_iter().chain(base).for_each(rename),
            Self::Swap(pair) => rename(pair),
            Self::ForEach { group, body, .. } => {
                rename(group);
                body.iter_mut().for_each(|node| node.rename(old, new));
            }
            Self::Repeat { body, .. } | Self::Until { body, .. } => {
                body.iter_mut().for_each(|node| node.rename(old, new))
            }
            Self::If { then, otherwise, .. } => then.iter_mut().chain(otherwise).for_each(|node| node.rename(old, new)),
            Self::AsShown(_) | Self::Unverified(_) | Self::Own(_) => {}
        }
    }

    /// Every action within it, in order.
    pub fn actions_mut(&mut self) -> Vec<&mut Action> {
        match self {
            Self::Act(action) => vec![action],
            Self::Repeat { body, .. } | Self::ForEach { body, .. } | Self::Until { body, .. } => {
                body.iter_mut().flat_map(Self::actions_mut).collect()
            }
            Self::If { then, otherwise, .. } => then.iter_mut().chain(otherwise).flat_map(Self::actions_mut).collect(),
            _ => vec![],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub verb: String,
    pub thing: ThingId,
    /// For a verb whose target is a former place, it is the thing that was there.
    pub target: Option<ThingId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Replay {
    InOrder,
    /// The same steps from the last to the first or, if the things are as the demonstration left them, as `Undone`.
    Reversed,
    /// Each thing goes back to where it was taken from, the last first.
    Undone,
}

/// The index of a thing in its form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ThingId(pub usize);

/// One object or several, as an instruction describes them.
#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    /// As it is read back: "the cube on the plate".
    pub words: String,
    /// Without its article, and what only singles it out: "cube".
    pub noun: String,
    /// In the pack's order. With no pack there are none.
    pub classes: Vec<String>,
    pub amount: Amount,
    /// Each narrows what the ones before it have left.
    pub filters: Vec<Filter>,
}

impl Thing {
    /// For a cover that is described by what it hides: that thing.
    pub fn hidden(&self) -> Option<ThingId> {
        self.filters.iter().find_map(|filter| match filter {
            Filter::Hiding(hidden) => Some(*hidden),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    /// One that the words are meant to single out. If they do not, gamma asks.
    The,
    /// Any one will do.
    Any,
    Count(u32),
    All,
}

impl Amount {
    pub fn is_plural(self) -> bool {
        matches!(self, Self::Count(_) | Self::All)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    /// One of these. Every one of them must be there.
    Among(Vec<ThingId>),
    /// Another than that one.
    Not(ThingId),
    /// None that those words fit. Where they should fit one and do not, the plan waits.
    Except(ThingId),
    /// The `nth` from a side of the picture, counting from 1.
    Ranked {
        from: Side,
        nth: u32,
    },
    Middle,
    /// There must be just two.
    Pair,
    Nearest(ThingId),
    Farthest(ThingId),
    /// On that side of it, in the picture.
    Toward(Side, ThingId),
    On(ThingId),
    Off(ThingId),
    /// A cover that has this under it.
    Hiding(ThingId),
    Under(ThingId),
    Hidden,
    /// A demonstration or an earlier step has done one of these verbs with it.
    Past {
        verbs: Vec<String>,
        is_target: bool,
        turn: Option<Turn>,
    },
    Empty,
    Filled,
}

impl Filter {
    /// Those that it names.
    fn things(&self) -> &[ThingId] {
        match self {
            Self::Among(members) => members,
            Self::Not(it)
            | Self::Except(it)
            | Self::Nearest(it)
            | Self::Farthest(it)
            | Self::Toward(_, it)
            | Self::On(it)
            | Self::Off(it)
            | Self::Hiding(it)
            | Self::Under(it) => slice::from_ref(it),
            Self::Ranked { .. }
            | Self::Middle
            | Self::Pair
            | Self::Hidden
            | Self::Past { .. }
            | Self::Empty
            | Self::Filled => &[],
        }
    }
}

/// Which of several times that something happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    /// Counting from 1.
    Nth(u32),
    Last,
}

/// Whether a thing passes some filters. With a plural, every member must.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// As it is read back, with its "if", "unless" or "until".
    pub words: String,
    pub subject: ThingId,
    pub filters: Vec<Filter>,
    pub is_negated: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// What the last clause acted on.
    pub things: Vec<ThingId>,
    /// Its targets, and what it took its things from.
    pub places: Vec<ThingId>,
    /// Whether that clause left its thing in the hand.
    pub is_held: bool,
    /// Every action so far, oldest first.
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Carried {
    /// The tracks that each thing has turned out to be.
    pub bindings: BTreeMap<ThingId, Vec<u32>>,
    pub departures: Vec<Departure>,
}

/// A step has taken an object from where it stood.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Departure {
    pub track: u32,
    /// The number of the instruction that asked for it.
    pub part: usize,
    pub plan_step: usize,
}
