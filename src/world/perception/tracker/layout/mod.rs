//! The camera's motion as the resting objects show it, for a bench whose background has no texture.

mod shift;

pub use shift::Layout;
use shift::{ENOUGH_TO_TURN, Standing, against, boxes_like, has_a_box, has_stayed, is_wobbling, pair};

use crate::{
    geometry::{Point, Similarity},
    perception::frame::Frame,
    perception::tracklet::Tracklet,
    window::{Presence, RECALL_SECONDS},
};

/// In an object's mean side: how far such a camera takes it from one frame to the next, at most.
const WOBBLE_STEP: f32 = 1.5;

/// Whether the resting objects have all gone the same way at once. `is_held` has one for each tracklet, and
/// `follows_a_gap` says that no frame has come for as long as a swap takes.
pub fn of(tracklets: &[Tracklet], is_held: &[bool], frame: &Frame, follows_a_gap: bool) -> Layout {
    match of_those_in_view(tracklets, frame) {
        Layout::Shifted(motion) if follows_a_gap && may_be_a_shuffle(tracklets, motion) => return Layout::Ambiguous,
        Layout::Unchanged => {}
        layout => return layout,
    }
    // The camera may have moved while they were hidden, and they may show again one by one. Look-alikes say nothing
    // then, as each may have another's box.
    let left_alone = tracklets.iter().zip(is_held).filter(|(it, is_held)| !**is_held && is_left_alone(it, frame));
    let unique = left_alone.map(|(it, _)| it).filter(|it| !has_a_look_alike(it, tracklets));
    let rests: Vec<Standing> = unique.map(|it| (it.class.as_str(), it.course.rest)).collect();
    let is_at_its_rest = |it: &Tracklet| it.is_in_the_open() && stands_at_its_rest(it, frame);
    match against(&rests, &rests, frame) {
        Layout::Shifted(motion) if !tracklets.iter().any(is_at_its_rest) => Layout::Shifted(motion),
        _ => wobble_by_one_object(tracklets, frame).map_or(Layout::Unchanged, Layout::Shifted),
    }
}

/// An object that showed the camera's motion before the others did has seemed to set off.
pub fn take_back_seeming_ways(tracklets: &mut [Tracklet], is_held: &[bool], motion: Similarity, frame: &Frame) {
    for (it, is_held) in tracklets.iter_mut().zip(is_held) {
        let rest = it.course.rest;
        let is_at_its_rest = has_a_box((&it.class, rest), motion.point(rest.centre) - rest.centre, frame);
        if it.course.is_astir() && !is_held && is_left_alone(it, frame) && is_at_its_rest {
            it.course.stay();
        }
    }
}

/// Whether the only witnesses are two look-alikes, each of which has gone by a whole place.
fn may_be_a_shuffle(tracklets: &[Tracklet], motion: Similarity) -> bool {
    let witnesses: Vec<&Tracklet> = tracklets.iter().filter(|it| rests_in_view(it)).collect();
    let [first, second] = witnesses[..] else { return false };
    first.class == second.class && motion.point(first.point()).distance(first.point()) > first.course.side()
}

fn rests_in_view(it: &Tracklet) -> bool {
    it.is_in_the_open() && it.is_seen() && !it.is_moving()
}

/// Whether, for all that is known, it should still be at its rest.
fn is_left_alone(it: &Tracklet, frame: &Frame) -> bool {
    let has_just_gone = it.presence == Presence::Gone && frame.stamp.seconds_since(it.presence_since) < RECALL_SECONDS;
    let is_untouched = it.let_go_at.is_none() && it.touched_at.is_none_or(|at| at <= it.course.rested_at);
    (it.is_in_the_open() || has_just_gone) && is_untouched
}

fn has_a_look_alike(object: &Tracklet, tracklets: &[Tracklet]) -> bool {
    tracklets.iter().any(|it| it.id.is_some() && it.id != object.id && it.class == object.class)
}

fn stands_at_its_rest(it: &Tracklet, frame: &Frame) -> bool {
    pair((&it.class, it.course.rest), Point::default(), frame).is_some_and(|it| has_stayed(&it))
}

/// Something has come in front of all the others as the camera wobbles. The one whole object that is left then shows how
/// it goes on, if no arm is at that. If a look-alike could be taken for it, the part that shows of another must go along.
fn wobble_by_one_object(tracklets: &[Tracklet], frame: &Frame) -> Option<Similarity> {
    if !is_wobbling(frame) {
        return None;
    }
    let resting = tracklets.iter().filter(|it| it.is_in_the_open() && !it.is_moving());
    let mut whole = resting.filter_map(|it| {
        let rest = it.course.rest;
        let is_near = |seen: &Point| seen.distance(rest.centre) <= WOBBLE_STEP * rest.mean_side();
        Some((it, boxes_like((&it.class, rest), frame).find(is_near)?))
    });
    let (object, seen) = whole.next()?;
    let rest = object.course.rest;
    let is_with_it =
        |it: &Tracklet| it.class != object.class && rests_in_view(it) && goes_along(it, seen - rest.centre, frame);
    let is_itself = !has_a_look_alike(object, tracklets) || tracklets.iter().any(is_with_it);
    let is_a_witness = object.is_seen() && is_itself && !frame.has_arm_at(rest.at(seen));
    if !is_a_witness || whole.next().is_some() || has_stayed(&(rest, seen)) {
        return None;
    }
    Some(Similarity::shift(seen - rest.centre))
}

/// Whether it has a box, of any size, that fits the shift better than it fits none.
fn goes_along(it: &Tracklet, shift: Point, frame: &Frame) -> bool {
    let (_, last) = it.course.last_sighting();
    let has_gone = |centre: Point| centre.distance(last.centre + shift) < centre.distance(last.centre);
    let mut boxes = frame.objects.iter().filter(|found| found.class == it.class);
    has_a_box((&it.class, last), shift, frame) && boxes.all(|found| has_gone(found.bounds.centre))
}

fn of_those_in_view(tracklets: &[Tracklet], frame: &Frame) -> Layout {
    let resting = || tracklets.iter().filter(|it| rests_in_view(it));
    // A slow drift adds up only against the rests. What is half hidden fits only its last box.
    let rests: Vec<Standing> = resting().map(|it| (it.class.as_str(), it.course.rest)).collect();
    let last_boxes: Vec<Standing> = resting().map(|it| (it.class.as_str(), it.course.last_sighting().1)).collect();
    let in_view = tracklets.iter().filter(|it| it.is_in_the_open() && it.is_seen());
    let in_view: Vec<Standing> = in_view.map(|it| (it.class.as_str(), it.expected(frame.stamp))).collect();
    match against(&rests, &in_view, frame) {
        Layout::Unchanged if last_boxes.len() >= ENOUGH_TO_TURN => against(&last_boxes, &in_view, frame),
        layout => layout,
    }
}
