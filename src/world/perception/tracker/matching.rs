//! Which of a frame's boxes is which object's.

use pathfinding::{kuhn_munkres::kuhn_munkres_min, matrix::Matrix};

use super::pieces;
use crate::{
    classes::ClassTable,
    geometry::{Bounds, Point},
    perception::frame::{Frame, Sighting},
    perception::tracklet::Tracklet,
    stamp::Stamp,
    window::Presence,
};

/// A box that takes in a touching neighbour is over 1.4 times the object's own, and a still one's varies by 0.1.
const MERGED_AREA: f32 = 1.25;
/// So much of a look-alike's expected box must lie in a larger box, for that to be the box of both.
const MERGED_SHARE: f32 = 0.7;
/// In squares of its usual longer side. No turn of an object makes its box this large.
const CROWDED_AREA: f32 = 1.5;
/// The surprise below which a detection of another class may be the same object.
const MISTAKEN: f32 = 0.45;

/// The surprise below which a faint box continues a track.
const FAINT_SURPRISE: f32 = 0.6;
/// Its area is within this factor of the object's.
const FAINT_AREA: f32 = 2.5;
/// In its mean side: a faint box that is this near another of its class is of the same object.
const SAME_OBJECT: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Match {
    pub bounds: Bounds,
    pub is_sure: bool,
    /// Whether the detector's box is that of several look-alikes. `bounds` is this one's part, if that can be told.
    pub is_shared: bool,
}

pub struct Matching<'a> {
    /// One for each tracklet.
    pub matches: Vec<Option<Match>>,
    /// The boxes that are of no known object.
    pub strangers: Vec<Sighting<'a>>,
}

/// `carried` has, for each tracklet, where the hand that holds it would have taken it.
pub fn match_boxes<'a>(
    table: &ClassTable,
    tracklets: &[Tracklet],
    carried: &[Option<Point>],
    frame: &Frame<'a>,
) -> Matching<'a> {
    let surprise = |at: usize, found: &Sighting| {
        let it = &tracklets[at];
        // One box away from its rest may be a slip of the detector's, which must not lead it onto a neighbour.
        let is_only_stirring = it.course.is_astir() && !it.is_moving();
        if is_only_stirring && tracklets.iter().any(|other| stands_in(other, found)) {
            return f32::INFINITY;
        }
        it.surprise(found, frame.stamp, carried[at])
    };
    let of_class = |boxes: &[Sighting<'a>], class: &str| -> Vec<Sighting<'a>> {
        boxes.iter().copied().filter(|found| found.class == class && !is_a_mimic(found, tracklets, frame)).collect()
    };
    let mut matches: Vec<Option<Match>> = vec![None; tracklets.len()];
    let mut unmatched = vec![];
    for (class, spec) in &table.classes {
        let mut found = of_class(&frame.objects, class);
        if spec.count.is_some() {
            // Of more newcomers than there are things, the first get the tracks.
            found.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        let known: Vec<usize> = (0..tracklets.len()).filter(|&at| tracklets[at].class == *class).collect();
        let chosen = assign(found.len(), known.len(), |row, column| surprise(known[column], &found[row]));
        for (found, column) in found.into_iter().zip(chosen) {
            match column {
                Some(column) => matches[known[column]] = Some(Match::of(&found)),
                None => unmatched.push(found),
            }
        }
        continue_on_faint_boxes(tracklets, &known, &of_class(&frame.faint, class), &mut matches, surprise);
        share_merged_boxes(tracklets, &known, carried, &mut matches, frame.stamp);
        mark_crowded_boxes(tracklets, &known, carried, &mut matches);
    }

    let mut strangers = vec![];
    for found in unmatched {
        // An object that was seen a moment ago, just there, may now have been given another class of its group.
        let group = table.classes.get(found.class).and_then(|class| class.group.as_ref());
        let is_mistaken = |&at: &usize| {
            let it = &tracklets[at];
            let is_missed = matches[at].is_none() && it.id.is_some() && it.presence == Presence::Seen;
            is_missed
                && group.is_some_and(|group| table.is_a(&it.class, group))
                && surprise(at, &Sighting { is_sure: true, ..found }) < MISTAKEN
        };
        let is_twice_boxed = |(it, matched): (&Tracklet, &Option<Match>)| {
            it.class == found.class
                && it.id.is_some()
                && matched.is_some_and(|it| it.bounds.contains(found.bounds.centre))
        };
        if let Some(at) = (0..tracklets.len()).find(is_mistaken) {
            matches[at] = Some(Match::of(&found));
        } else if !tracklets.iter().zip(&matches).any(is_twice_boxed)
            && !join_as_a_piece(tracklets, &mut matches, &found, frame)
        {
            strangers.push(found);
        }
    }
    Matching { matches, strangers }
}

/// Whether a box that no object has got is a piece of a known one, whose match then takes it in.
fn join_as_a_piece(tracklets: &[Tracklet], matches: &mut [Option<Match>], found: &Sighting, frame: &Frame) -> bool {
    for (object, matched) in tracklets.iter().zip(matches).filter(|(it, _)| it.id.is_some() && it.class == found.class)
    {
        if let Some(matched) = matched
            && let Some(whole) = pieces::joined(object, matched.bounds, found.bounds, frame)
        {
            matched.bounds = whole;
            return true;
        }
    }
    false
}

/// Whether a box is where an object of its class stood in the last frame.
fn stands_in(object: &Tracklet, found: &Sighting) -> bool {
    let is_standing = object.id.is_some() && object.is_seen() && !object.course.is_astir();
    let is_there = object.point().distance(found.bounds.centre) <= SAME_OBJECT * object.course.side();
    is_standing && is_there && object.class == found.class
}

/// Whether a box at the arm has the colours of none of the known objects of its class. There must be one.
fn is_a_mimic(found: &Sighting, tracklets: &[Tracklet], frame: &Frame) -> bool {
    let mut alike = tracklets.iter().filter(|it| it.id.is_some() && it.class == found.class).peekable();
    alike.peek().is_some() && alike.all(|it| it.is_mimicked_by(found.bounds, frame))
}

impl Match {
    fn of(found: &Sighting) -> Self {
        Self { bounds: found.bounds, is_sure: found.is_sure, is_shared: false }
    }
}

/// As in ByteTrack (Zhang et al., 2022). Only what is on its way gets one, as the pixels say whether the rest stands.
fn continue_on_faint_boxes(
    tracklets: &[Tracklet],
    alike: &[usize],
    faint: &[Sighting],
    matches: &mut [Option<Match>],
    surprise: impl Fn(usize, &Sighting) -> f32,
) {
    let taken: Vec<Bounds> = alike.iter().filter_map(|&at| Some(matches[at]?.bounds)).collect();
    let is_free = |found: &&Sighting| {
        taken.iter().all(|it| it.centre.distance(found.bounds.centre) > SAME_OBJECT * it.mean_side())
            && !alike.iter().any(|&at| stands_in(&tracklets[at], found))
    };
    let free: Vec<&Sighting> = faint.iter().filter(is_free).collect();
    let is_missed =
        |at: &usize| matches[*at].is_none() && tracklets[*at].is_in_the_open() && tracklets[*at].course.is_astir();
    let missed: Vec<usize> = alike.iter().copied().filter(is_missed).collect();
    let cost = |row: usize, column: usize| {
        let factor = free[column].bounds.area() / tracklets[missed[row]].course.rest.area();
        let has_its_size = (1.0 / FAINT_AREA..FAINT_AREA).contains(&factor);
        if has_its_size { surprise(missed[row], free[column]) / FAINT_SURPRISE } else { f32::INFINITY }
    };
    for (&at, column) in missed.iter().zip(assign(missed.len(), free.len(), cost)) {
        matches[at] = column.map(|column| Match::of(free[column]));
    }
}

/// Two objects of one class that touch in the picture may be detected as one. Each then gets its part of that box.
fn share_merged_boxes(
    tracklets: &[Tracklet],
    alike: &[usize],
    carried: &[Option<Point>],
    matches: &mut [Option<Match>],
    stamp: Stamp,
) {
    for (&owner, &other) in alike.iter().flat_map(|owner| alike.iter().map(move |other| (owner, other))) {
        let (Some(merged), None) = (matches[owner], matches[other]) else { continue };
        let two = [&tracklets[owner], &tracklets[other]];
        let expected = [owner, other].map(|at| {
            let (rest, last) = (tracklets[at].course.rest, tracklets[at].expected(stamp));
            // What a hand lifts towards the camera grows.
            if carried[at].is_some() && last.area() > rest.area() { last } else { rest.at(last.centre) }
        });
        let is_in_it = |at: usize| {
            two[at].is_in_the_open()
                && merged.bounds.area() > MERGED_AREA * expected[at].area()
                && expected[at].share_within(merged.bounds) >= MERGED_SHARE
        };
        if merged.is_shared || !is_in_it(0) || !is_in_it(1) {
            continue;
        }
        let [first, second] = parts(merged.bounds, expected);
        let part = |it: &Tracklet, expected: Bounds, part: Bounds| {
            let stands = !it.course.is_astir() && merged.bounds.grown(0.15 * it.size).encloses(expected);
            Some(Match { bounds: if stands { expected } else { part }, is_shared: true, ..merged })
        };
        matches[owner] = part(two[0], expected[0], first);
        matches[other] = part(two[1], expected[1], second);
    }
}

/// A box that is far too large for its object, while a look-alike has none, has most likely taken that in.
fn mark_crowded_boxes(
    tracklets: &[Tracklet],
    alike: &[usize],
    carried: &[Option<Point>],
    matches: &mut [Option<Match>],
) {
    let is_missing = |&at: &usize| matches[at].is_none() && tracklets[at].id.is_some() && tracklets[at].cover.is_none();
    if !alike.iter().any(is_missing) {
        return;
    }
    for &at in alike.iter().filter(|&&at| carried[at].is_none() && tracklets[at].role.is_graspable()) {
        if let Some(found) = &mut matches[at] {
            found.is_shared |= found.bounds.area() > CROWDED_AREA * tracklets[at].size.powi(2);
        }
    }
}

/// Along each axis, the two boxes go to opposite ends of the merged one, in the order in which they are expected.
fn parts(merged: Bounds, [first, second]: [Bounds; 2]) -> [Bounds; 2] {
    let apart = first.centre - second.centre;
    let towards = |part: Bounds, sign: f32| {
        let row = (merged.height - part.height).max(0.0).copysign(sign * apart.row);
        let col = (merged.width - part.width).max(0.0).copysign(sign * apart.col);
        part.at(merged.centre + Point { row, col } * 0.5)
    };
    [towards(first, 1.0), towards(second, -1.0)]
}

/// For each of `rows`, its column in the matching of least total cost. A cost of 1 or more is no match.
pub fn assign(rows: usize, columns: usize, cost: impl Fn(usize, usize) -> f32) -> Vec<Option<usize>> {
    const NO_MATCH: i64 = 1_000_000;
    if rows == 0 {
        return vec![];
    }
    // Squared, so that two objects that both move a little beat one that stays and one that jumps.
    let weight =
        |(row, column)| if column < columns { (cost(row, column).min(2.0).powi(2) * 1e6) as i64 } else { NO_MATCH };
    let (_, chosen) = kuhn_munkres_min(&Matrix::from_fn(rows, columns + rows, weight));
    chosen.into_iter().map(|column| (column < columns).then_some(column)).collect()
}
