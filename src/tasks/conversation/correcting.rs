//! A correction's new form: what is left of the old one, with one thing or place changed.

use gamma_world::classes::Role;

use crate::{
    form::{Action, Amount, Filter, Form, Node, Part, Position, Thing, ThingId},
    grammar::{self, Amendment, Misreading},
    pack::Pack,
    spec::Hand,
    verbs::PUT_BACK,
};

type Corrected = Result<(), Misreading>;

/// `position` is that of the step under way. `number` is the one that a new instruction would get.
pub fn correct(pack: &Pack, form: &mut Form, position: &Position, words: &str, number: usize) -> Corrected {
    if let Some((action, tracks)) = &position.action {
        form.focus.things = vec![action.thing];
        form.focus.places = action.target.into_iter().filter(|target| *target != action.thing).collect();
        form.focus.is_held = true;
        form.focus.actions.clear();
        // "The other one" is other than the one that the arm is going for, even if no step has settled that.
        for (thing, track) in [Some(action.thing), action.target].into_iter().zip(tracks) {
            if let Some((thing, track)) = thing.zip(*track).filter(|(thing, _)| !form.thing(*thing).amount.is_plural())
            {
                form.carried.bindings.entry(thing).or_insert(vec![track]);
            }
        }
    }
    let amendment = grammar::amend(pack, words, form)?;
    if let Amendment::Instead(nodes) = amendment {
        form.parts = vec![Part { number, nodes, listed: None }];
        return Ok(());
    }
    let Some((action, tracks)) = &position.action else {
        return Err(impossible("this step cannot be corrected by itself"));
    };
    form.parts.drain(..position.part);
    let mut corrected = action.thing;
    match amendment {
        Amendment::Thing(new) if is_for_the_target(pack, form, action, new) => {
            let old =
                pending_put(pack, form, position)?.target.ok_or_else(|| impossible("this step has no such place"))?;
            retarget(form, position, old, new)?;
        }
        Amendment::Thing(new) => {
            replace(form, position, action.thing, new)?;
            corrected = new;
        }
        Amendment::Not(unwanted) => {
            corrected = without(pack, form, action.thing, unwanted, tracks[0])?;
            replace(form, position, action.thing, corrected)?;
        }
        Amendment::Target { verb, target } => {
            let put = pending_put(pack, form, position)?;
            let (thing, old) = (put.thing, put.target);
            put.target = if verb == PUT_BACK { Some(thing) } else { target };
            put.verb = verb;
            forget_the_target(form, thing, old);
            form.parts[0].nodes.drain(..position.node);
        }
        Amendment::Instead(_) => {}
    }
    form.focus.things = vec![corrected];
    form.focus.actions = form
        .parts
        .iter_mut()
        .flat_map(|part| &mut part.nodes)
        .flat_map(Node::actions_mut)
        .map(|it| it.clone())
        .collect();
    check(pack, form)
}

/// "No, the tray" is about the place, and "no, the green one" about the thing.
fn is_for_the_target(pack: &Pack, form: &Form, action: &Action, new: ThingId) -> bool {
    let kind = |class: &String| pack.spec().classes[class].group.clone().unwrap_or(class.clone());
    let is_like = |old: ThingId| {
        form.thing(old).classes.iter().any(|it| form.thing(new).classes.iter().any(|new| kind(new) == kind(it)))
    };
    let is_a_fixture =
        |thing: ThingId| form.thing(thing).classes.iter().all(|it| pack.classes().role(it) == Some(Role::Fixture));
    !is_like(action.thing) && (action.target.is_some_and(is_like) || is_a_fixture(new) && !is_a_fixture(action.thing))
}

/// The first action, from the present one on, that takes the thing somewhere.
fn pending_put<'f>(pack: &Pack, form: &'f mut Form, position: &Position) -> Result<&'f mut Action, Misreading> {
    let present = position.action.as_ref().map(|(action, _)| action);
    let actions = form.parts[0].nodes[position.node..].iter_mut().flat_map(Node::actions_mut);
    let mut pending = actions.skip_while(|action| Some(&**action) != present);
    let put = pending.find(|action| pack.spec().verbs[&action.verb].before == Some(Hand::Full));
    put.ok_or_else(|| impossible("no step is left that puts it anywhere"))
}

fn retarget(form: &mut Form, position: &Position, old: ThingId, new: ThingId) -> Corrected {
    if form.thing(new).amount.is_plural() {
        return Err(Misreading::Ambiguous(format!("which of {} is meant?", form.thing(new).words)));
    }
    form.parts[0].nodes.drain(..position.node);
    let mut things = vec![];
    for action in form.parts[0].nodes.iter_mut().flat_map(Node::actions_mut).filter(|it| it.target == Some(old)) {
        action.target = Some(new);
        things.push(action.thing);
    }
    things.into_iter().for_each(|thing| forget_the_target(form, thing, Some(old)));
    Ok(())
}

/// What "every" has left where it was is to be moved now.
fn forget_the_target(form: &mut Form, thing: ThingId, old: Option<ThingId>) {
    if form.thing(thing).amount == Amount::All {
        form.things[thing.0]
            .filters
            .retain(|filter| !matches!(filter, Filter::Off(it) | Filter::Not(it) if Some(*it) == old));
    }
}

/// What was done with the old thing in this instruction is to be done with the new one.
fn replace(form: &mut Form, position: &Position, old: ThingId, new: ThingId) -> Corrected {
    if form.thing(old).amount.is_plural() != form.thing(new).amount.is_plural() {
        return Err(impossible(&format!("the step is about {}", form.thing(old).words)));
    }
    let (mut index, nodes) = (0, &mut form.parts[0].nodes);
    nodes.retain_mut(|node| {
        index += 1;
        index > position.node || node.actions_mut().iter().any(|action| action.thing == old)
    });
    for node in form.parts.iter_mut().flat_map(|part| &mut part.nodes) {
        node.rename(old, new);
    }
    Ok(())
}

/// The thing, but not the unwanted one. `present` is the track that it is taken to be.
fn without(
    pack: &Pack,
    form: &mut Form,
    old: ThingId,
    unwanted: ThingId,
    present: Option<u32>,
) -> Result<ThingId, Misreading> {
    let mut thing = form.thing(old).clone();
    if matches!(thing.filters.first(), Some(Filter::Among(_))) {
        return Err(impossible(&format!("the step is about {}", thing.words)));
    }
    let (filter, words) = if unwanted == old {
        let that = form.add(Thing { amount: Amount::The, ..thing.clone() });
        form.carried.bindings.insert(that, present.into_iter().collect());
        (Filter::Not(that), "that one".into())
    } else {
        (Filter::Except(unwanted), form.thing(unwanted).words.clone())
    };
    if thing.amount == Amount::The {
        let group = thing.classes.first().and_then(|class| pack.spec().classes[class].group.clone());
        if let Some(group) = group {
            thing.classes = pack.classes().members(&group).map(Into::into).collect();
            thing.noun = group;
        }
        thing.words = format!("the {}", thing.noun);
        thing.filters.clear();
    }
    thing.words += &format!(" other than {words}");
    thing.filters.insert(0, filter);
    Ok(form.add(thing))
}

/// What the grammar refuses in an instruction, a correction must not bring about.
fn check(pack: &Pack, form: &Form) -> Corrected {
    for Action { verb, thing, target } in &form.focus.actions {
        let (spec, described) = (&pack.spec().verbs[verb], form.thing(*thing));
        let is_a_fixture = described.classes.iter().all(|class| pack.classes().role(class) == Some(Role::Fixture));
        if is_a_fixture && [spec.before, spec.after].contains(&Some(Hand::Full)) {
            return Err(Misreading::Impossible(format!(
                "{} is a fixture in this pack, and is never picked up",
                described.words
            )));
        }
        if verb != PUT_BACK
            && target.is_some_and(|target| form.thing(target) == described && described.amount == Amount::The)
        {
            return Err(Misreading::Contradiction(format!("{} would be its own place", described.words)));
        }
    }
    Ok(())
}

fn impossible(why: &str) -> Misreading {
    Misreading::Impossible(format!("{why}; say the whole instruction, and \"instead\""))
}
