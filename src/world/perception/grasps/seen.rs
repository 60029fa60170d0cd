//! Grasps as the pixels alone show them. Distances are in the mean side of the object's box.

use std::time::Duration;

use super::{
    hands::{AT, Hand, Hands, Owner},
    holding::Holding,
};
use crate::{
    geometry::nearest,
    perception::{
        frame::Frame,
        tracklet::{Streak, Tracklet},
    },
    stamp::Stamp,
};

/// The most that may lie between a hand's box and that of what it holds. Fingertips are often left out of the box.
const WITHIN_REACH: f32 = 0.5;
/// A hand and an object are compared over this time, in which the object must have gone `SHORTEST_WAY`.
const TOGETHER: Duration = Duration::from_millis(600);
const SHORTEST_WAY: f32 = 0.15;
/// A slow arm takes a large thing that far only in this time.
const SLOWLY_TOGETHER: Duration = Duration::from_millis(1500);
/// A hand that has gone this much further off while the object stood has let go, even if it still hovers there. So that a large
/// hand's jitter does not count, it must also have gone `HANDS_JITTER` of its own side.
const WITHDRAWN: f32 = 0.3;
const HANDS_JITTER: f32 = 0.12;
/// So has one whose arm has gone this much further from the object.
const ARM_WITHDRAWN: f32 = 0.5;
const FINGERS_REACH: f32 = 0.25;
/// An object that has been let go drops and settles for up to this long.
const DROPPING: Duration = Duration::from_millis(600);
/// A hand may go on for this long after the box of what it holds has stopped.
const ARRIVING: Duration = Duration::from_millis(200);
/// What a hand brings into the picture shows within this time.
const BACK: Duration = Duration::from_millis(1500);
/// For this long, each frame must speak for a release.
const RELEASE_SECONDS: f64 = 0.15;
/// An object that is out of sight for this long has fallen, if it had left the hand or the hand has not moved.
const FALLEN_SECONDS: f64 = 0.35;

/// The nearest hand that moves with an object in view.
pub fn carrier_of<'a>(object: &Tracklet, hands: &'a Hands, stamp: Stamp) -> Option<&'a Hand> {
    if object.id.is_none() || !object.role.is_graspable() || !object.is_seen() {
        return None;
    }
    let carriers = hands.all.iter().filter(|hand| moves_with(hand, object, stamp));
    nearest(carriers, |hand| hand.bounds.centre.distance(object.point()))
}

/// What goes along in a bowl is not in the hand. The bowl is larger, so it may not have surely left its rest yet.
pub fn rides_in(object: &Tracklet, container: &Tracklet, stamp: Stamp) -> bool {
    let [its, containers] = [object, container].map(|it| it.course.shift_since(stamp - TOGETHER));
    container.role.is_graspable() && object.lies_in(container) && containers.dot(its) >= its.dot(its) / 3.0
}

pub fn is_within_reach(hand: &Hand, object: &Tracklet) -> bool {
    hand.bounds.gap(object.course.bounds) <= WITHIN_REACH * object.course.side()
}

/// Whether the hand has gone at least a third as far as the object, and the same way.
pub fn moves_with(hand: &Hand, object: &Tracklet, stamp: Stamp) -> bool {
    let have_gone_together_since = |then: Stamp| {
        let objects = object.course.shift_since(then);
        let hands = hand.bounds.centre - hand.bounds_at(then).centre;
        objects.length() >= SHORTEST_WAY * object.course.side() && hands.dot(objects) >= objects.dot(objects) / 3.0
    };
    let earlier = stamp - SLOWLY_TOGETHER;
    let was_at_it =
        hand.bounds_at(earlier).gap(object.course.bounds_at(earlier)) <= WITHIN_REACH * object.course.side();
    let is_slowly_carried = was_at_it && object.let_go_at.is_none() && have_gone_together_since(earlier);
    is_within_reach(hand, object) && (have_gone_together_since(stamp - TOGETHER) || is_slowly_carried)
}

/// Whether the hand has let go, as of this frame. One hand may take the object over from another.
pub fn has_ended(holding: &mut Holding, object: &Tracklet, hands: &Hands, frame: &Frame) -> bool {
    let holder = holding.hand.and_then(|id| hands.get(id));
    if !object.is_seen() {
        if object.is_out_of_the_picture && holder.is_none() {
            // The robot may bring back what it has lifted out of the picture, until its hand has come back empty.
            let is_back = |hand: &Hand| hand.was_watched(frame.stamp - BACK, frame.stamp);
            return holding.is_a_persons || hands.robots().any(is_back);
        }
        if holding.is_out_of_reach {
            return object.course.still_seconds() >= RELEASE_SECONDS || has_fallen(object, frame);
        }
        return holder.is_some_and(|hand| has_stayed(hand, object, frame.stamp)) && has_fallen(object, frame);
    }
    let has_gone_off = holder.is_some_and(|hand| hand.last_seen == frame.stamp);
    // With the holder in view elsewhere, a hand whose box is the object's own is the detector's mistake.
    let is_false = |other: &Hand| has_gone_off && other.bounds.is_same_box(object.course.bounds);
    let may_hold =
        |hand: &&Hand| is_within_reach(hand, object) && (hand.owner == Owner::Person) == holding.is_a_persons;
    let holder = holder.filter(may_hold).or_else(|| hands.all.iter().filter(may_hold).find(|it| !is_false(it)));
    holding.is_out_of_reach = holder.is_none();
    let has_arm_left = has_arm_left(holding, object, frame);
    let is_loose = match holder {
        Some(hand) => {
            holding.hand = Some(hand.id);
            object.course.has_paused() && (have_parted(hand, object) || has_arm_left)
        }
        None if has_gone_off => object.course.still_seconds() >= RELEASE_SECONDS,
        // What goes on by itself for long is carried by a hand that the detector does not find.
        None => object.course.has_paused(),
    };
    if !is_loose {
        holding.loose_since = None;
        return false;
    }
    frame.stamp.seconds_since(*holding.loose_since.get_or_insert(frame.stamp)) >= RELEASE_SECONDS
}

/// A detector may go on finding fingers on what they have let go, but not the whole arm.
fn has_arm_left(holding: &mut Holding, object: &Tracklet, frame: &Frame) -> bool {
    // The way of an arm's edge counts from a little beyond the object's middle, where its fingertips were.
    let reach = FINGERS_REACH * object.course.side();
    let distances = frame.arms.iter().map(|arm| arm.grown(-reach).distance(object.point()) - reach);
    let Some(distance) = distances.reduce(f32::min) else { return false };
    // The object's box shifts a little as the fingers uncover it, so only a real move starts the measure anew.
    if object.course.shift_since(frame.stamp - TOGETHER).length() > WITHDRAWN * object.course.side() {
        holding.arm_at_pause = None;
    }
    let then = *holding.arm_at_pause.get_or_insert(distance);
    then <= WITHIN_REACH * object.course.side() && distance - then >= ARM_WITHDRAWN * object.course.side()
}

/// Whether the hand has withdrawn from the still object, or the object has dropped from it as it came to a stand. A
/// hand that turns what it holds goes round it, and no further from it.
fn have_parted(hand: &Hand, object: &Tracklet) -> bool {
    let parted_since = |stamp: Stamp| {
        let then = hand.bounds_at(stamp);
        let apart = then.centre - object.course.bounds_at(stamp).centre;
        let objects = object.course.shift_since(stamp);
        // The box of what the fingers half hide follows them, but less far.
        let hands = then.shift_to(hand.bounds);
        if objects.dot(hands) > SHORTEST_WAY * object.course.side() * hands.length()
            && objects.length() < hands.length()
        {
            return 0.0;
        }
        (apart + hands - objects).length() - apart.length()
    };
    let stood = object.course.still_since();
    let parted = parted_since(stood + ARRIVING).max(parted_since(stood - DROPPING));
    parted >= (WITHDRAWN * object.course.side()).max(HANDS_JITTER * hand.bounds.mean_side())
}

/// Whether the hand is where it was as the object was last seen.
fn has_stayed(hand: &Hand, object: &Tracklet, now: Stamp) -> bool {
    hand.last_seen == now && hand.bounds_at(object.last_seen()).centre.distance(hand.bounds.centre) <= AT * object.size
}

fn has_fallen(object: &Tracklet, frame: &Frame) -> bool {
    Streak::lasts(object.unseen, FALLEN_SECONDS, frame.stamp)
        && (!frame.camera.has_pixels() || object.has_left_its_way(frame))
}
