//! Which object the robot's fingers have closed on. It is a guess until an object moves with the hand.

use super::{
    hands::{Hand, Hands, LEFT},
    holding::Holding,
    seen::{is_within_reach, moves_with},
};
use crate::{geometry::nearest, perception::tracklet::Tracklet, stamp::Stamp, window::Presence};

/// How long before the fingers stall the hand may have hidden the object.
const APPROACH_SECONDS: f64 = 3.0;

pub fn bind(holding: &mut Holding, hands: &Hands, tracklets: &[Tracklet], stamp: Stamp) {
    let graspable = || tracklets.iter().filter(|it| it.id.is_some() && it.role.is_graspable());
    let bound = graspable().find(|it| holding.is_of(it));
    if hands.robots().next().is_none() {
        let has_left = |it: &&Tracklet| {
            let was_there = holding.grasp.began.seconds_since(it.last_seen()) < APPROACH_SECONDS;
            was_there && (it.is_moving() || it.presence == Presence::Gone)
        };
        return rebind(holding, bound, outermost(graspable().filter(has_left)).map(|it| (it, None)));
    }

    let carrier = |it: &Tracklet| hands.robots().find(|hand| moves_with(hand, it, stamp));
    let left_since_the_grasp = |it: &Tracklet| it.course.way().is_some_and(|way| way.began >= holding.grasp.began);
    let carried = graspable().filter(|it| it.is_seen() && left_since_the_grasp(it) && carrier(it).is_some());
    if let Some(carried) = outermost(carried) {
        return rebind(holding, bound, Some((carried, carrier(carried))));
    }
    match bound {
        Some(bound) => {
            let is_at_it =
                |hand: &Hand| is_within_reach(hand, bound) || hand.bounds.distance(bound.point()) <= bound.size;
            if bound.is_seen() && !bound.course.is_astir() && !hands.robots().any(is_at_it) {
                // The hand has gone without it.
                holding.grasp.track = None;
            } else if holding.hand.is_none_or(|id| hands.get(id).is_none()) {
                let apart = |hand: &&Hand| hand.bounds.centre.distance(bound.point());
                holding.hand = nearest(hands.robots(), apart).map(|hand| hand.id);
            }
        }
        // A hand that has left with something unknown does not take what it passes.
        None if holding.taken.is_some() => {}
        None => {
            if let Some((object, hand)) = at_the_hand(hands, tracklets, holding.grasp.began) {
                holding.take(object, Some(hand));
            }
        }
    }
}

/// What moves outranks a guess that does not, and what carries the guess along outranks it too.
fn rebind(holding: &mut Holding, bound: Option<&Tracklet>, moving: Option<(&Tracklet, Option<&Hand>)>) {
    let Some((object, hand)) = moving else { return };
    let is_outranked = |bound: &Tracklet| bound.is_seen() && !bound.course.is_astir() || bound.lies_in(object);
    if bound.is_none_or(is_outranked) {
        holding.take(object, hand);
    }
}

/// A bowl, and not what lies in it.
fn outermost<'a>(moving: impl Iterator<Item = &'a Tracklet>) -> Option<&'a Tracklet> {
    moving.reduce(|first, other| if first.lies_in(other) { other } else { first })
}

/// `None` where the picture cannot tell: for one object in another, and for two hands that are each at one.
fn at_the_hand<'a>(hands: &'a Hands, tracklets: &'a [Tracklet], stalled_at: Stamp) -> Option<(&'a Tracklet, &'a Hand)> {
    let in_the_open = || tracklets.iter().filter(|it| it.is_in_the_open() && it.role.is_graspable());
    let graspable = || in_the_open().filter(|it| !in_the_open().any(|other| has_long_hidden(other, it, stalled_at)));
    let mut found = hands.robots().filter_map(|hand| {
        let within = graspable().filter(|it| hand.bounds.distance(it.point()) <= LEFT * it.size);
        Some((nearest(within, |it| hand.bounds.centre.distance(it.point()))?, hand))
    });
    let (object, hand) = found.next()?;
    let is_nested = graspable()
        .any(|other| other.is_seen() && object.is_seen() && (object.lies_in(other) || other.lies_in(object)));
    (!is_nested && found.all(|(other, _)| other.id == object.id)).then_some((object, hand))
}

/// Whether `front` stands in view over the place of `behind`, which was out of sight before the hand came.
fn has_long_hidden(front: &Tracklet, behind: &Tracklet, stalled_at: Stamp) -> bool {
    front.is_seen()
        && front.course.bounds.contains(behind.point())
        && stalled_at.seconds_since(behind.last_seen()) > APPROACH_SECONDS
}
