//! Whether one shift takes the objects from their places to a frame's boxes, and only the camera can have done that.

use crate::{
    geometry::{Bounds, Point, Similarity, nearest},
    perception::frame::Frame,
};

/// In an object's mean side: a box that is this near to where a shift puts it agrees with that shift.
const AGREEING: f32 = 0.4;
/// A box whose area has changed by more than this factor is partly hidden, and its centre says nothing.
const SAME_AREA: f32 = 1.3;
/// In pixels: each object must have gone this far, or it may be the boxes' jitter.
const LEAST_SHIFT: f32 = 2.0;
/// In its mean side: the rest of an object may be this far off, if it was taken with a hand at it.
const REST_ERROR: f32 = 0.25;
/// A camera that has moved this lately is likely to go on, whatever the hands do.
const WOBBLE_SECONDS: f64 = 1.0;
/// The shifts of so many objects are tried, which bounds the time that a crowded bench takes.
const TRIED: usize = 4;
/// Fewer objects say too little of a turn or a zoom.
pub const ENOUGH_TO_TURN: usize = 3;

/// An object's class and its box.
pub type Standing<'a> = (&'a str, Bounds);
/// Where an object rests, and where the frame shows it.
pub type Pair = (Bounds, Point);

pub enum Layout {
    Unchanged,
    /// From where the objects rest to where the frame shows them.
    Shifted(Similarity),
    /// Look-alikes stand in each other's places: all have shifted, or one has gone from one end to the other.
    Ambiguous,
}

/// `in_view` has those that are on their way too, where they are expected.
pub fn against(resting: &[Standing], in_view: &[Standing], frame: &Frame) -> Layout {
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
    let is_at_a_new_place = |(_, seen): &&Pair| !unshifted.iter().any(|it| has_stayed(it) && it.1 == *seen);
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
    Layout::Shifted(motion_of(best, frame))
}

/// Of two pairs at least. An object that a hand has begun to move would skew it, and is left out if it can be.
fn motion_of(pairs: &[Pair], frame: &Frame) -> Similarity {
    let untouched: Vec<Pair> = pairs.iter().filter(|it| !is_touched(it, frame)).copied().collect();
    let telling = if untouched.len() >= 2 { &untouched } else { pairs };
    let pairs: Vec<(Point, Point)> = telling.iter().map(|(rest, seen)| (rest.centre, *seen)).collect();
    let mean_shift =
        pairs.iter().fold(Point::default(), |sum, (from, to)| sum + (*to - *from)) * (1.0 / pairs.len() as f32);
    match Similarity::fit(&pairs) {
        Some(motion) if pairs.len() >= ENOUGH_TO_TURN => motion,
        _ => Similarity::shift(mean_shift),
    }
}

fn is_touched((rest, seen): &Pair, frame: &Frame) -> bool {
    frame.hands.iter().any(|hand| hand.bounds.gap(rest.at(*seen)) == 0.0)
}

pub fn has_stayed((rest, seen): &Pair) -> bool {
    rest.centre.distance(*seen) < LEAST_SHIFT
}

/// `shifted` are the pairs of the best shift, and `unshifted` those of none.
fn is_the_cameras(shifted: &[Pair], unshifted: &[Pair], resting: usize, frame: &Frame) -> bool {
    let stayed: Vec<&Pair> = unshifted.iter().filter(|it| has_stayed(it)).collect();
    // With look-alikes in a row, one may well have come to stand where its neighbour stood.
    let are_explained = stayed.iter().all(|(_, there)| shifted.iter().any(|(_, seen)| seen == there));
    if !are_explained || stayed.len() >= shifted.len() || shifted.iter().any(has_stayed) {
        return false;
    }
    // Two hands may move two things, and one may move what lies on another.
    let touched = shifted.iter().filter(|it| is_touched(it, frame)).count();
    let has_surely_gone =
        |it: &Pair| !is_touched(it, frame) && it.0.centre.distance(it.1) > REST_ERROR * it.0.mean_side();
    let may_be_by_hand = touched > 0 && (frame.hands.len() > 1 || !shifted.iter().any(has_surely_gone));
    let is_spread = shifted.iter().any(|(rest, _)| rest.gap(shifted[0].0) > 0.0);
    is_spread && (shifted.len() > 2 || is_wobbling(frame) || !may_be_by_hand) && 2 * shifted.len() > resting
}

pub fn boxes_like<'a>((class, rest): Standing<'a>, frame: &'a Frame) -> impl Iterator<Item = Point> {
    let areas = rest.area() / SAME_AREA..rest.area() * SAME_AREA;
    let alike = frame.objects.iter().filter(move |it| it.class == class && areas.contains(&it.bounds.area()));
    alike.map(|found| found.bounds.centre)
}

pub fn has_a_box((class, rest): Standing, shift: Point, frame: &Frame) -> bool {
    let is_there = |centre: Point| centre.distance(rest.centre + shift) <= AGREEING * rest.mean_side();
    frame.objects.iter().any(|it| it.class == class && is_there(it.bounds.centre))
}

pub fn pair(object: Standing, shift: Point, frame: &Frame) -> Option<Pair> {
    let (_, rest) = object;
    let apart = |seen: &Point| seen.distance(rest.centre + shift);
    let seen = nearest(boxes_like(object, frame), apart)?;
    (apart(&seen) <= AGREEING * rest.mean_side()).then_some((rest, seen))
}

pub fn is_wobbling(frame: &Frame) -> bool {
    frame.camera.state().moved_at.is_some_and(|at| frame.stamp.seconds_since(at) <= WOBBLE_SECONDS)
}
