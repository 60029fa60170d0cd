//! How a clause joins the picks before it, and what it leaves in focus for the next.

use super::{
    deed::{Deed, Order},
    reader::{Read, Reader},
    reading::Sequence,
};
use crate::{
    form::Action,
    spec::Hand,
    verbs::{PICK_UP, PUT_AT, STACK, SWAP},
};

impl Reader<'_> {
    pub fn bring_into_focus(&mut self, deed: &Deed, sequence: &Sequence) {
        let last = deed.verbs.last().map(|(verb, _)| &self.verbs()[verb]);
        let is_held = last.is_some_and(|verb| verb.after.or(verb.before) == Some(Hand::Full));
        let focus = &mut self.form.focus;
        // "Pick up the cup from the shelf and the spoon from the tray, and put them away".
        let earlier = sequence.picks.iter().filter(|_| is_held && self.last_clause.is_some()).flat_map(|it| &it.things);
        focus.things = earlier.filter(|it| !deed.things.contains(it)).chain(&deed.things).copied().collect();
        focus.places = deed.verbs.iter().filter(|(verb, _)| verb != PUT_AT).filter_map(|(_, target)| *target).collect();
        focus.is_held = is_held;
        for (verb, target) in &deed.verbs {
            focus.actions.extend(deed.things.iter().map(|thing| Action {
                verb: verb.clone(),
                thing: *thing,
                target: *target,
            }));
        }
    }

    /// "Pick up the cubes and put them in the tray" takes them one by one.
    pub fn join(&mut self, mut deed: Deed, sequence: &mut Sequence) -> Read<()> {
        let is_a_take = |verb: &str| self.verbs()[verb].after == Some(Hand::Full);
        if deed.times == 1 && deed.verbs.iter().all(|(verb, _)| is_a_take(verb)) {
            sequence.picks.push(deed);
            return Ok(());
        }
        // The pick that a verb implies is then added again, after the drawer that it needs has been opened.
        let verbs = self.verbs();
        let takes_it_anyway = |verb: &str| verbs[verb].before == Some(Hand::Full) || verb == SWAP || verb == STACK;
        if let [(take, _), (next, _), ..] = &deed.verbs[..]
            && take == PICK_UP
            && takes_it_anyway(next)
        {
            deed.verbs.remove(0);
        }
        let is_taken_over = |pick: &Deed| pick.things.iter().all(|it| deed.things.contains(it));
        let first = sequence.picks.len() - sequence.picks.iter().rev().take_while(|pick| is_taken_over(pick)).count();
        let picks = sequence.picks.split_off(first);
        self.flush(sequence)?;
        if deed.order == Order::Any {
            deed.order = picks.last().map_or(Order::Any, |pick| pick.order);
        }
        let says_no_more = |pick: &Deed| pick.source.is_some() || pick.verbs.iter().all(|(_, source)| source.is_none());
        match &picks[..] {
            picks if picks.iter().all(says_no_more) && takes_it_anyway(&deed.verbs[0].0) => {
                for (pick, source) in picks.iter().filter_map(|pick| Some((pick, pick.source.as_ref()?))) {
                    pick.things.iter().for_each(|thing| self.form.things[thing.0].words += &format!(" {source}"));
                }
            }
            [pick] if pick.things == deed.things && deed.times == 1 => drop(deed.verbs.splice(..0, pick.verbs.clone())),
            _ => {
                sequence.picks = picks;
                self.flush(sequence)?;
            }
        }
        sequence.nodes.extend(self.nodes_of(deed)?);
        Ok(())
    }
}
