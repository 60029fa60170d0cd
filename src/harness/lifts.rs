//! The covers that a step lifts, and what they have yet to show.

use gamma_bank::step::Step;
use gamma_world::{
    classes::Role,
    object::Object,
    window::{Presence, Track},
};

use crate::witness::{Witness, lets_go};

/// Whether the step takes a cover away, and what the bank has under that has not shown yet.
pub fn awaits_a_reveal(witness: &Witness, step: &Step) -> bool {
    covers_lifted_by(witness, step).any(|cover| !not_shown(witness, cover).is_empty())
}

pub fn covers_lifted_by<'a>(witness: &'a Witness, step: &'a Step) -> impl Iterator<Item = &'a Track> {
    let is_lifted = |it: &&Track| {
        witness.pack.classes().role(&it.class) == Some(Role::Cover)
            && (!it.trips.is_empty() || witness.window.is_held(it))
            && !lets_go(witness.pack, step)
    };
    step.objects().filter_map(|(_, object)| witness.window.track_of(object)).filter(is_lifted)
}

/// What the bank has right under the cover, and is not in view.
pub fn not_shown<'a>(Witness { window, beliefs, .. }: &'a Witness, cover: &Track) -> Vec<&'a Object> {
    let under = beliefs.objects.iter().filter(|it| beliefs.cover_of(it).is_some_and(|over| over.track == cover.id));
    let is_hidden = |it: &&Object| window.track(it.track).is_some_and(|track| track.presence != Presence::Seen);
    under.map(|belief| &belief.object).filter(is_hidden).collect()
}
