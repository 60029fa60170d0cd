//! Where a thing is to be set down. The bank has no sizes, so it is the harness that finds a spot with room for it.
//!
//! The harness chooses, and not the plan: the bank has points, and only the window has sizes.

use gamma_bank::step::{Argument, Step, Subgoal, Value};
use gamma_evidence::{Context, Predicate};
use gamma_tasks::{
    pack::Pack,
    plan::Agenda,
    spec::{Sentence, SlotType},
    verbs::{PUT_IN, PUT_ON, PUT_ON_TOP, PUT_TO},
};
use gamma_world::{
    classes::Role,
    geometry::{Bounds, Pixel, Point, nearest},
    stamp::Stamp,
    window::{Presence, Track, Window},
};

use crate::{attempt::Attempt, verdict::SAME_POINT_PX, witness::Witness};

/// In the thing's sizes: the gap that leaves room for the fingers. A wider one is no better.
const ROOM: f32 = 1.0;
/// In its sizes: how far apart the points are that are tried, and how far inside a target's outline they stay, so that
/// the fingers clear its walls.
const SPACING: f32 = 0.25;
const INSET: f32 = 0.9;
/// How many pixels further off a spot may be, for each pixel of room that it gains.
const LACK_OF_ROOM_WEIGHT: f32 = 4.0;
/// The most points that are tried along each side.
const MAX_POINTS: usize = 64;
/// A remembered place is taken by what rests this near to it, in that thing's sizes.
const TAKEN: f32 = 0.5;

/// The subgoal with its free spot chosen, and its remembered place as the bank has it now. The error says why the step
/// cannot be asked for.
pub fn settled(witness: &Witness, due: Subgoal, agenda: &Agenda, running: Option<&Attempt>) -> Result<Subgoal, String> {
    let Some(mut step) = due.step.clone().filter(|_| running.is_none_or(|it| it.evidenced_seq.is_none())) else {
        return Ok(due);
    };
    let Some(thing) = step.objects().next().and_then(|(_, it)| witness.window.track_of(it)) else { return Ok(due) };
    let Some(sentence) = witness.pack.spec().sentences.get(&step.sentence) else { return Ok(due) };
    let like_it = |subgoal: &Subgoal| subgoal.step.clone().filter(|other| other.is_same_action(&step));
    let (planned, earlier) = (agenda.due.as_ref().ok().and_then(like_it), running.and_then(|it| like_it(&it.subgoal)));
    let search = Search { witness, step: &step.clone(), thing, agenda };

    for argument in step.arguments.iter_mut().skip(1) {
        let earlier = earlier.as_ref().and_then(|step| step.point(&argument.slot));
        match (&mut argument.value, sentence.slots.get(&argument.slot)) {
            (Value::Spot(spot), Some(SlotType::FreeSpot)) => {
                spot.point = search.on_the_bench(earlier).unwrap_or(spot.point)
            }
            (Value::Spot(spot), _) => {
                spot.point = planned.as_ref().and_then(|step| step.point(&argument.slot)).unwrap_or(spot.point);
                search.check_remembered(spot.point)?;
            }
            (Value::Object(target), _) if puts_on_a_thing(sentence) => {
                let track = witness.window.track_of(target);
                target.point = track.and_then(|it| search.on_a_target(it, earlier)).unwrap_or(target.point);
            }
            _ => {}
        }
    }
    Ok(witness.pack.subgoal(due.plan_step, Some(step)).unwrap_or(due))
}

fn puts_on_a_thing(sentence: &Sentence) -> bool {
    sentence.verbs.iter().any(|verb| [PUT_ON, PUT_ON_TOP, PUT_IN, PUT_TO].contains(&verb.as_str()))
}

/// Whether a proposal is right about every object and remembered place, and lacks only the free spot that the harness
/// has chosen. No reasoner can know that spot, so this is no mistake of the reasoner's.
pub fn lacks_only_the_spot(pack: &Pack, window: &Window, proposed: &Step, due: &Step) -> bool {
    let Some(sentence) = pack.spec().sentences.get(&due.sentence) else { return false };
    let is_the_thing = |slot: &str| due.objects().next().is_some_and(|(thing, _)| thing == slot);
    let is_right = |Argument { slot, value }: &Argument| {
        let Some((ours, theirs)) = proposed.point(slot).zip(due.point(slot)) else { return true };
        let is_at = |point: Pixel| ours.distance(point) <= SAME_POINT_PX;
        match value {
            _ if is_at(theirs) => true,
            Value::Object(target) if puts_on_a_thing(sentence) && !is_the_thing(slot) => {
                window.track_of(target).is_some_and(|track| is_at(track.point))
            }
            _ => matches!(sentence.slots.get(slot), Some(SlotType::FreeSpot)),
        }
    };
    proposed.is_same_action(due) && proposed.arguments.iter().all(is_right)
}

struct Search<'a> {
    witness: &'a Witness<'a>,
    step: &'a Step,
    thing: &'a Track,
    agenda: &'a Agenda,
}

impl Search<'_> {
    fn others(&self) -> impl Iterator<Item = &Track> {
        let stands = |it: &&Track| matches!(it.presence, Presence::Seen | Presence::Occluded);
        self.witness.window.tracks.iter().filter(stands).filter(|it| it.id != self.thing.id)
    }

    fn box_at(&self, point: Point) -> Bounds {
        self.thing.rest_bounds().at(point)
    }

    /// The narrowest gap between the thing, at a point, and any of the obstacles. It is negative where they overlap.
    fn clearance(&self, point: Point, obstacles: &[Bounds]) -> f32 {
        let own = self.box_at(point);
        let gap = |it: &Bounds| {
            let offset = it.centre - own.centre;
            (offset.row.abs() - (it.height + own.height) / 2.0).max(offset.col.abs() - (it.width + own.width) / 2.0)
        };
        obstacles.iter().map(gap).fold(f32::INFINITY, f32::min)
    }

    fn points_in(&self, area: Bounds) -> Vec<Point> {
        let offsets = |side: f32| {
            let half = ((side / 2.0 / (SPACING * self.thing.size).max(1.0)).ceil() as usize).clamp(1, MAX_POINTS / 2);
            (0..=2 * half).map(move |at| (at as f32 / half as f32 - 1.0) * side.max(0.0) / 2.0)
        };
        offsets(area.height)
            .flat_map(|row| offsets(area.width).map(move |col| area.centre + Point { row, col }))
            .collect()
    }

    /// A point of the bare bench at which the step's evidence would hold: with room, and else among the other things,
    /// where the bench is known to be.
    fn on_the_bench(&self, earlier: Option<Pixel>) -> Option<Pixel> {
        let later_places = self.agenda.remaining.iter().flat_map(|it| &it.step).flat_map(|step| &step.arguments);
        let reserved = later_places.filter_map(|it| match &it.value {
            Value::Spot(spot) => Some(spot.point),
            _ => None,
        });
        let own_place = self.witness.beliefs.about(self.thing.id).map(|belief| belief.object.point);
        let reserved = reserved.chain(own_place).map(|point| self.box_at(point.into()));
        let obstacles: Vec<Bounds> = self.others().map(Track::rest_bounds).chain(reserved).collect();
        let context = self.witness.context(self.step, None, Stamp::default());
        let will_do = |point: &Point| self.clearance(*point, &obstacles) > 0.0 && self.fits(&context, *point);
        if let Some(earlier) = earlier.filter(|it| will_do(&(*it).into())) {
            return Some(earlier);
        }
        let among =
            obstacles.iter().fold(Point::default(), |sum, it| sum + it.centre) * (1.0 / obstacles.len().max(1) as f32);
        let points = self.points_in(self.witness.bench().grown(-self.thing.size)).into_iter().filter(will_do);
        let cost = |point: &Point| {
            let lack_of_room = (ROOM * self.thing.size - self.clearance(*point, &obstacles)).max(0.0);
            LACK_OF_ROOM_WEIGHT * lack_of_room + point.distance(among)
        };
        nearest(points, cost).map(Pixel::from)
    }

    /// With some slack, as no policy is exact.
    fn fits(&self, context: &Context, point: Point) -> bool {
        let would_hold = |it: &Predicate| it.would_hold_at(context, self.box_at(point));
        self.witness.pack.classes().is_in_work_area(point)
            && self.witness.pack.predicates(self.step).iter().all(would_hold)
    }

    /// `None` if the target's own point will do, as the thing is the only one to go there, or no other has room.
    fn on_a_target(&self, target: &Track, earlier: Option<Pixel>) -> Option<Pixel> {
        let outline = target.rest_bounds();
        let is_movable = |it: &&Track| self.witness.pack.classes().role(&it.class) != Some(Role::Fixture);
        let occupants =
            self.others().filter(is_movable).filter(|it| it.id != target.id && outline.contains(it.rest.into()));
        let obstacles: Vec<Bounds> = occupants.map(Track::rest_bounds).collect();
        let brings_another = |step: &Step| {
            let mut tracks = step.objects().map(|(_, it)| it.track);
            tracks.next().is_some_and(|it| it != self.thing.id) && tracks.next() == Some(target.id)
        };
        let is_shared =
            !obstacles.is_empty() || self.agenda.remaining.iter().flat_map(|it| &it.step).any(brings_another);
        let area = outline.grown(-INSET * self.thing.size);
        if !is_shared || target.moving || area.longer_side() <= 0.0 {
            return None;
        }
        let has_room = |point: &Point| self.clearance(*point, &obstacles) >= 0.0;
        let is_within = |point: &Point| outline.grown(-self.thing.size / 2.0).contains(*point);
        if let Some(earlier) = earlier.filter(|it| has_room(&(*it).into()) && is_within(&(*it).into())) {
            return Some(earlier);
        }
        // A round target has no corners, so the points lie on the two lines through its middle.
        let lines = [Bounds { height: 0.0, ..area }, Bounds { width: 0.0, ..area }];
        let points = lines.into_iter().flat_map(|line| self.points_in(line)).filter(has_room);
        // Each goes as far from the others as it can, and the first as far from the middle.
        let room = |point: &Point| {
            if obstacles.is_empty() { point.distance(outline.centre) } else { self.clearance(*point, &obstacles) }
        };
        nearest(points, |point| -room(point)).map(Pixel::from)
    }

    fn check_remembered(&self, place: Pixel) -> Result<(), String> {
        let Witness { pack, window, beliefs } = self.witness;
        // The bank follows the camera by the things that have stayed where they were.
        let has_a_landmark = self
            .others()
            .any(|it| !it.moving && it.trips.last().is_none_or(|trip| trip.ended < window.camera.moved_at));
        let taken_at = beliefs.about(self.thing.id).map(|belief| belief.as_of);
        if window.camera.moved_at > taken_at && !has_a_landmark {
            return Err("the camera has moved, and no other thing shows where that place is now".into());
        }
        let is_movable = |it: &&Track| pack.classes().role(&it.class) != Some(Role::Fixture);
        match self
            .others()
            .filter(is_movable)
            .find(|it| !it.moving && it.rest.distance(place) <= TAKEN * it.size.min(self.thing.size))
        {
            Some(other) => Err(format!("the {} is in that place; clear it", other.at_rest())),
            None => Ok(()),
        }
    }
}
