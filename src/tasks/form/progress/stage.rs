//! What each move of the walk means for the bank's objects and completed steps.

use gamma_bank::{beliefs::Beliefs, step::Step};

use super::{
    cast::Player,
    state::{Position, Progress},
};
use crate::{
    form::{
        demonstration::{self, Destination},
        types::{Action, Condition, Departure, Replay, ThingId},
        walk::{Actor, Call, Stage},
    },
    own_task::{self, OwnTask},
    script::{Draft, Given, PlanError},
    spec::{Filler, Hand, TargetKind},
    verbs::{CLOSE, OPEN, UNVERIFIED},
};

impl Stage for Progress<'_> {
    fn begin_part(&mut self, index: usize) {
        self.part = Some(&self.form.parts[index]);
        self.here = Position { part: index, ..Position::default() };
        self.uses.clear();
    }

    fn begin_action(&mut self, node: usize, action: Option<&Action>) {
        self.action_began = self.plan_step;
        self.here.node = node;
        self.here.action = action.map(|action| {
            let track = |thing: Option<ThingId>| self.cast[self.cast.actor_of(thing?)?].track();
            (action.clone(), [track(Some(action.thing)), track(action.target)])
        });
    }

    fn actor(&mut self, id: ThingId) -> Actor {
        if let Some(actor) = self.cast.actor_of(id) {
            return actor;
        }
        let player = Player::described(self.form.thing(id), self.selection().meant(id));
        let actor = self.cast.add(player);
        self.cast.assign(id, actor);
        actor
    }

    fn is_same(&self, a: Actor, b: Actor) -> bool {
        a == b || self.cast[a].track().is_some_and(|track| self.cast[b].track() == Some(track))
    }

    fn is_shut(&self, actor: Actor) -> bool {
        let spec = self.pack.spec();
        let Some((name, class)) = self.cast[actor].class().and_then(|class| spec.classes.get_key_value(class)) else {
            return false;
        };
        let handle = class.handle.as_ref().unwrap_or(name);
        let works_it = |step: &&Step| {
            step.objects().next().is_some_and(|(_, it)| it.class == *handle)
                && (spec.serves(&step.sentence, OPEN) || spec.serves(&step.sentence, CLOSE))
        };
        let earlier = &self.beliefs.completed[..self.beliefs.restart.min(self.beliefs.completed.len())];
        class.shuts() && earlier.iter().rfind(works_it).is_none_or(|last| spec.serves(&last.sentence, CLOSE))
    }

    fn is_a_cover(&self, actor: Actor) -> bool {
        self.cast[actor].hidden.is_some()
    }

    fn next_member(&mut self, group: ThingId, round: u32, is_reversed: bool) -> Option<Actor> {
        self.next_of_the_group(group, round, is_reversed)
    }

    fn choose_anew(&mut self, id: ThingId) {
        let used = self.cast.release(id);
        let mut found = self.selection().candidates(id);
        if let Ok(found) = &mut found
            && found.iter().any(|it| !used.contains(&it.object.track))
        {
            found.retain(|it| !used.contains(&it.object.track));
        }
        let player = Player::described(self.form.thing(id), found);
        let actor = self.cast.add(player);
        self.cast.assign(id, actor);
    }

    fn branches(&mut self, condition: &Condition) -> [bool; 2] {
        match self.holds(condition) {
            Ok(holds) => [holds, !holds],
            Err(lacking) => {
                self.block(lacking);
                [false, false]
            }
        }
    }

    fn goes_on(&mut self, condition: &Condition, round: u32) -> bool {
        // Whether a round follows one that is still open cannot be told yet.
        let is_ahead = round > 0 && !self.open.is_empty();
        !is_ahead && self.branches(condition)[1]
    }

    fn qualify(&mut self, _: Option<&str>) {}

    fn shown(&mut self, replay: Replay) -> Vec<Call> {
        let shown = demonstration::steps(self.pack, self.beliefs, self.scene_before(self.plan_step), replay);
        if shown.is_empty() {
            let what = if replay == Replay::Undone { "thing that is still to be put back" } else { "step" };
            self.block(format!("the bank shows no {what} in a demonstration"));
        }
        let call = |shown: demonstration::Shown| {
            let target = shown.destination.map(|destination| match destination {
                Destination::On(target) => self.cast.add(Player::of(&target)),
                Destination::At(spot) => self.cast.add(Player::at(spot)),
            });
            Call { verb: shown.verb.into(), thing: self.cast.add(Player::of(&shown.thing)), target }
        };
        shown.into_iter().map(call).collect()
    }

    fn sums_up_a_stack(&mut self, _: ThingId, _: Option<ThingId>) -> bool {
        false
    }

    fn act(&mut self, call: &Call) {
        let verb = &self.pack.spec().verbs[&call.verb];
        let is_a_stroke = call.verb == OPEN || call.verb == CLOSE;
        let thing = if is_a_stroke { self.proxy(call.thing, |class| &class.handle) } else { call.thing };
        let target = match call.target {
            Some(target) if verb.before == Some(Hand::Full) => Some(self.proxy(target, |class| &class.inside)),
            target => target,
        };
        let worked = Call { verb: call.verb.clone(), thing, target };
        if self.claim(&worked, verb.target == Some(TargetKind::Thing)).is_none() {
            let draft = self.draft(&worked, call.target);
            self.leave_open(draft);
        }
        if let Some(track) = self.cast[call.thing].track() {
            if is_a_stroke {
                self.looks.push((track, self.plan_step));
            } else if verb.after.is_some() && verb.before != Some(Hand::Full) {
                let part = self.part.map_or(0, |part| part.number);
                self.departures.push(Departure { track, part, plan_step: self.plan_step });
            }
        }
        self.plan_step += 1;
    }

    fn hand_over(&mut self, words: &str) {
        let claimed = self.unclaimed.iter().position(|step| step.sentence == UNVERIFIED);
        if claimed.and_then(|at| self.unclaimed.remove(at)).is_none() {
            let fillers = [("words".into(), Given::Filler(Filler::Name(words.into())))].into();
            self.leave_open(Ok(Draft { sentence: UNVERIFIED.into(), fillers }));
        }
        self.plan_step += 1;
    }

    fn own(&mut self, task: &OwnTask) -> Result<(), PlanError> {
        let completed = self.unclaimed.iter().copied().cloned().collect();
        let (all, open) = own_task::progress(self.pack, task, Beliefs { completed, ..self.beliefs.clone() })?;
        self.unclaimed.drain(..all.saturating_sub(open.len()).min(self.unclaimed.len()));
        open.into_iter().for_each(|draft| self.leave_open(draft));
        self.plan_step += all;
        Ok(())
    }

    fn block(&mut self, why: String) {
        self.leave_open(Err(why));
    }
}
