//! The camera's motion as the resting objects show it, for a bench whose background has no texture.

use crate::{
    geometry::{Bounds, Point, Similarity, nearest},
    perception::frame::Frame,
    perception::tracklet::Tracklet,
    window::{Presence, RECALL_SECONDS},
};

/// In an object's mean side: a box that is this near to where a shift puts it agrees with that shift.
const AGREEING: f32 = 0.4;
/// A box whose area has changed by more than this factor is partly hidden, and its centre says nothing.
const SAME_AREA: f32 = 1.3;
/// In pixels: each object must have gone this far, or it may be the boxes' jitter.
const LEAST_SHIFT: f32 = 2.0;
/// A camera that has moved this lately is likely to go on, whatever the hands do.
const WOBBLE_SECONDS: f64 = 1.0;
/// In an object's mean side: how far such a camera takes it from one frame to the next, at most.
const WOBBLE_STEP: f32 = 1.5;
/// The shifts of so many objects are tried, which bounds the time that a crowded bench takes.
const TRIED: usize = 4;
/// Fewer objects say too little of a turn or a zoom.
const ENOUGH_TO_TURN: usize = 3;

/// An object's class and its box.
type Standing<'a> = (&'a str, Bounds);
/// Where an object rests, and where the frame shows it.
type Pair = (Bounds, Point);

pub enum Layout {
    Unchanged,
    /// From where the objects rest to where the frame shows them.
    Shifted(Similarity),
    /// Look-alikes stand in each other's places: all have shifted, or one has gone from one end to the other.
    Ambiguous,
}

/// Whether the resting objects have all gone the same way at once. `is_held` has one for each tracklet.
pub fn of(tracklets: &[Tracklet], is_held: &[bool], frame: &Frame) -> Layout {
    let layout = of_those_in_view(tracklets, frame);
    if !matches!(layout, Layout::Unchanged) {
        return layout;
    }
    // The camera may have moved while they were hidden, and they may show again one by one.
    let left_alone = tracklets.iter().zip(is_held).filter(|(it, is_held)| !**is_held && is_left_alone(it, frame));
    let rests: Vec<Standing> = left_alone.map(|(it, _)| (it.class.as_str(), it.course.rest)).collect();
    match against(&rests, &rests, frame) {
        Layout::Shifted(motion) => Layout::Shifted(motion),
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

/// Whether, for all that is known, it should still be at its rest.
fn is_left_alone(it: &Tracklet, frame: &Frame) -> bool {
    let has_just_gone = it.presence == Presence::Gone && frame.stamp.seconds_since(it.presence_since) < RECALL_SECONDS;
    let is_untouched = it.let_go_at.is_none() && it.touched_at.is_none_or(|at| at <= it.course.rested_at);
    (it.is_in_the_open() || has_just_gone) && is_untouched
}

fn is_wobbling(frame: &Frame) -> bool {
    frame.camera.state().moved_at.is_some_and(|at| frame.stamp.seconds_since(at) <= WOBBLE_SECONDS)
}

/// Something has come in front of all the others as the camera wobbles. The one whole object that is left then shows how
/// it goes on, if no arm is at that, and no look-alike could be taken for it.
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
    let has_a_look_alike = tracklets.iter().filter(|it| it.id.is_some() && it.class == object.class).count() > 1;
    let is_a_witness = object.is_seen() && !has_a_look_alike && !frame.has_arm_at(rest.at(seen));
    if !is_a_witness || whole.next().is_some() || has_stayed(&&(rest, seen)) {
        return None;
    }
    Some(Similarity::shift(seen - rest.centre))
}

fn of_those_in_view(tracklets: &[Tracklet], frame: &Frame) -> Layout {
    let is_resting = |it: &&Tracklet| it.is_in_the_open() && it.is_seen() && !it.is_moving();
    let resting = || tracklets.iter().filter(is_resting);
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

/// `in_view` has those that are on their way too, where they are expected.
fn against(resting: &[Standing], in_view: &[Standing], frame: &Frame) -> Layout {
    let pairs_for = |shift: Point| -> Vec<Pair> { resting.iter().filter_map(|it| pair(*it, shift, frame)).collect() };

    let shifts = resting.iter().take(TRIED).flat_map(|it| boxes_like(*it, frame).map(|found| found - it.1.centre));
    // A box of another size is no measure of the shift, but it does say that a shift has left no object out.
    let support = |shift: Point| in_view.iter().filter(|it| has_a_box(**it, shift, frame)).count();
    let mut guesses: Vec<(Point, Vec<Pair>)> = shifts.map(|shift| (shift, pairs_for(shift))).collect();
    guesses.sort_by(|a, b| b.1.len().cmp(&a.1.len()).then(a.0.length().total_cmp(&b.0.length())));
    let Some((shift, best)) = guesses.first() else { return Layout::Unchanged };
    let unshifted = pairs_for(Point::default());
    // In a row of look-alikes, a shift by one place fits some of them by chance.
    let is_no_better = shift.length() > best.first().map_or(0.0, |it| it.0.mean_side())
        && support(*shift) <= support(Point::default());
    if is_no_better || !is_the_cameras(best, &unshifted, resting.len(), frame) {
        return Layout::Unchanged;
    }
    let is_at_a_new_place = |(_, seen): &&Pair| !unshifted.iter().any(|it| has_stayed(&it) && it.1 == *seen);
    // Two look-alikes are no proof of a long shift, if a much shorter one brings one to the other's box.
    let is_shorter = |(other, _): &(Point, Vec<Pair>)| other.length() < shift.length() - best[0].0.mean_side() / 2.0;
    let takes_its_box = |(_, pairs): &&(Point, Vec<Pair>)| pairs.iter().any(|it| best.iter().any(|own| own.1 == it.1));
    let has_a_rival = best.len() == 2 && guesses.iter().filter(takes_its_box).any(is_shorter);
    let mut others = resting.iter().take(TRIED).flat_map(|(class, rest)| {
        frame.objects.iter().filter(move |it| it.class == *class).map(|it| it.bounds.centre - rest.centre)
    });
    let is_outdone =
        others.any(|other| support(other) > support(*shift) && other.distance(*shift) > best[0].0.mean_side());
    if has_a_rival || is_outdone || best.iter().filter(is_at_a_new_place).count() < 2 {
        return Layout::Ambiguous;
    }
    let pairs: Vec<(Point, Point)> = best.iter().map(|(rest, seen)| (rest.centre, *seen)).collect();
    if pairs.len() < ENOUGH_TO_TURN {
        return Layout::Shifted(Similarity::shift(((pairs[0].1 - pairs[0].0) + (pairs[1].1 - pairs[1].0)) * 0.5));
    }
    Similarity::fit(&pairs).map_or(Layout::Unchanged, Layout::Shifted)
}

fn has_stayed((rest, seen): &&Pair) -> bool {
    rest.centre.distance(*seen) < LEAST_SHIFT
}

/// `shifted` are the pairs of the best shift, and `unshifted` those of none.
fn is_the_cameras(shifted: &[Pair], unshifted: &[Pair], resting: usize, frame: &Frame) -> bool {
    let stayed: Vec<&Pair> = unshifted.iter().filter(has_stayed).collect();
    // With look-alikes in a row, one may well have come to stand where its neighbour stood.
    let are_explained = stayed.iter().all(|(_, there)| shifted.iter().any(|(_, seen)| seen == there));
    if !are_explained || stayed.len() >= shifted.len() || shifted.iter().any(|it| has_stayed(&it)) {
        return false;
    }
    // Two hands may move two things, and one may move what lies on another.
    let is_touched = |(rest, seen): &Pair| frame.hands.iter().any(|hand| hand.bounds.gap(rest.at(*seen)) == 0.0);
    let may_be_by_hand = shifted.iter().any(is_touched) && (frame.hands.len() > 1 || shifted.iter().all(is_touched));
    let is_spread = shifted.iter().any(|(rest, _)| rest.gap(shifted[0].0) > 0.0);
    is_spread && (shifted.len() > 2 || is_wobbling(frame) || !may_be_by_hand) && 2 * shifted.len() > resting
}

fn boxes_like<'a>((class, rest): Standing<'a>, frame: &'a Frame) -> impl Iterator<Item = Point> {
    let areas = rest.area() / SAME_AREA..rest.area() * SAME_AREA;
    let alike = frame.objects.iter().filter(move |it| it.class == class && areas.contains(&it.bounds.area()));
    alike.map(|found| found.bounds.centre)
}

fn has_a_box((class, rest): Standing, shift: Point, frame: &Frame) -> bool {
    let is_there = |centre: Point| centre.distance(rest.centre + shift) <= AGREEING * rest.mean_side();
    frame.objects.iter().any(|it| it.class == class && is_there(it.bounds.centre))
}

fn pair(object: Standing, shift: Point, frame: &Frame) -> Option<Pair> {
    let (_, rest) = object;
    let apart = |seen: &Point| seen.distance(rest.centre + shift);
    let seen = nearest(boxes_like(object, frame), apart)?;
    (apart(&seen) <= AGREEING * rest.mean_side()).then_some((rest, seen))
}
