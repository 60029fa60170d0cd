//! Going through the members of a plural, in whichever order the hand takes them.

use gamma_bank::beliefs::Belief;

use super::{
    cast::{Choice, Player},
    state::{Group, Progress},
};
use crate::form::{
    types::{Amount, Filter, ThingId},
    walk::{Actor, Stage},
};

impl Progress<'_> {
    pub(super) fn next_of_the_group(&mut self, id: ThingId, round: u32, is_reversed: bool) -> Option<Actor> {
        let thing = self.form.thing(id);
        let earlier = self.cast.bindings().get(&id).cloned();
        self.cast.release(id);
        if round == 0 {
            match self.begin_group(id, earlier, is_reversed) {
                Ok(group) => self.groups.insert(id, group),
                Err(lacking) => {
                    self.block(lacking);
                    return None;
                }
            };
        }
        let group = self.groups.get(&id)?;
        let done: Vec<u32> = group.actors.iter().filter_map(|actor| self.cast[*actor].track()).collect();
        let mut left = group.members.clone();
        if !group.is_closed {
            let latecomers = self.selection().candidates(id).unwrap_or_default().into_iter().map(|it| &it.object);
            left.extend(latecomers.filter(|it| !group.members.iter().any(|member| member.is(it))).cloned());
        }
        left.retain(|member| !done.contains(&member.track));

        let is_over = match thing.amount {
            Amount::Count(count) => round >= count,
            _ => left.is_empty(),
        };
        if is_over || left.is_empty() {
            if !is_over {
                self.block(format!("the bank shows only {round} of {}", thing.words));
            }
            let all: Vec<u32> = done.into_iter().chain(self.groups[&id].in_place.iter().map(|it| it.track)).collect();
            if self.open.is_empty() {
                self.cast.carry(id, &all);
            }
            self.cast.bind(id, all);
            return None;
        }
        // What was done in an order is to be done in that order, or in its reverse.
        if is_reversed || thing.filters.iter().any(|filter| matches!(filter, Filter::Past { .. })) {
            left.truncate(1);
        }
        let actor = self.cast.add(Player {
            candidates: Ok(left),
            choice: Choice::Free,
            ..Player::described(thing, Ok(vec![]))
        });
        self.cast.assign(id, actor);
        self.groups.get_mut(&id)?.actors.push(actor);
        Some(actor)
    }

    /// `earlier` has the members of an earlier pass.
    fn begin_group(&self, id: ThingId, earlier: Option<Vec<u32>>, is_reversed: bool) -> Result<Group, String> {
        let (thing, selection) = (self.form.thing(id), self.selection());
        let objects = |found: Vec<&Belief>| found.into_iter().map(|belief| belief.object.clone()).collect::<Vec<_>>();
        let is_relative = |filter: &Filter| {
            matches!(filter, Filter::Ranked { .. } | Filter::Nearest(_) | Filter::Farthest(_) | Filter::Past { .. })
        };
        let is_closed = earlier.is_some() || thing.filters.iter().any(is_relative);
        let (mut members, in_place) = match (earlier, thing.filters.split_last()) {
            (Some(tracks), _) => (objects(tracks.iter().filter_map(|it| self.beliefs.about(*it)).collect()), vec![]),
            (None, Some((off @ Filter::Off(_), others))) => {
                let all = selection.narrowed(thing, selection.of_its_classes(thing), others)?;
                if all.is_empty() {
                    return Err(format!("the bank does not show {}", thing.words));
                }
                let members = objects(selection.narrowed(thing, all.clone(), std::slice::from_ref(off))?);
                let in_place = objects(all).into_iter().filter(|it| !members.contains(it)).collect();
                (members, in_place)
            }
            (None, _) => (objects(selection.candidates(id)?), vec![]),
        };
        if is_reversed {
            members.reverse();
        }
        Ok(Group { members, in_place, actors: vec![], is_closed })
    }
}
