//! Facts that get a line only if the task asks about them: what rests on what, and what a demonstration has carried where.

use gamma_bank::{
    beliefs::Place,
    event::Event,
    step::{Argument, Spot, Step, Value},
};
use gamma_evidence::supports_of;
use gamma_tasks::{
    form::Watch,
    verbs::{self, COVER, PUT_AT, PUT_ON},
};
use gamma_world::{
    geometry::nearest,
    object::Object,
    window::{Phase, Presence, Track, Trip},
};

use super::{demonstration::shown_of, fact::Fact};
use crate::witness::Witness;

/// In its sizes: a thing that comes to rest nearer than this to where it was has only been nudged.
const CARRIED: f32 = 0.8;

/// The bank has this tick's other lines already.
pub fn watched(witness: &Witness, watch: &Watch) -> Vec<Fact> {
    let mut facts = shown_of(witness, |name, _| watch.sentences.contains(name));
    let movable = || {
        witness
            .window
            .tracks
            .iter()
            .filter(|it| witness.pack.classes().role(&it.class).is_some_and(|it| it.is_graspable()))
    };
    if watch.carries {
        facts.extend(movable().flat_map(|track| carries(witness, track)));
        facts.sort_by_key(|fact| fact.happened);
    }
    if watch.supports {
        facts.extend(movable().flat_map(|track| supports(witness, track)));
    }
    facts
}

fn supports(Witness { pack, window, beliefs }: &Witness, track: &Track) -> Vec<Fact> {
    let is_at_rest = track.presence == Presence::Seen && !track.moving && !window.is_held(track);
    let belief =
        beliefs.about(track.id).filter(|it| it.place == Place::Open && !track.rests_away_from(it.object.point));
    let Some(object) = belief.filter(|_| is_at_rest).map(|belief| &belief.object) else { return vec![] };
    let new =
        supports_of(pack.classes(), window, track, track.rest_bounds()).filter(|it| !beliefs.past.is_on(object, it.id));
    let fact = |support: &Track| {
        let event = Event::Resting { object: object.clone(), support: support.at_rest() };
        Fact::seen(event, window.tick.end, "resting_on", format!("its foot is on the {}", support.class))
    };
    new.map(fact).collect()
}

/// Each of the track's trips in the demonstration that has no line yet.
fn carries(witness: &Witness, track: &Track) -> Vec<Fact> {
    let Witness { window, beliefs, .. } = witness;
    if window.tick.phase == Phase::Execution && !window.tick.ends_a_demonstration() {
        return vec![];
    }
    let is_a_carry =
        |step: &Step| step.arguments.len() == 2 && step.objects().next().is_some_and(|(_, it)| it.track == track.id);
    let last_shown = beliefs.demonstrated.iter().rfind(|(_, step)| is_a_carry(step)).map(|(stamp, _)| *stamp);
    let carry = |trip: &Trip| {
        // A jump of the picture at the execution's start shows nothing.
        let ended = trip.ended.filter(|ended| {
            Some(*ended) > last_shown && (window.tick.phase == Phase::Demonstration || *ended < window.tick.end)
        })?;
        let distance = trip.from.distance(trip.to);
        let detail = format!("it was followed to a rest {distance:.0} px away");
        (distance >= CARRIED * track.size)
            .then(|| Fact::seen(Event::Demonstrated(step_of(witness, track, trip)), ended, "moved", detail))
    };
    track.trips.iter().filter_map(carry).collect()
}

fn step_of(Witness { pack, window, .. }: &Witness, track: &Track, trip: &Trip) -> Step {
    let is_newly_covered = |it: &&Track| it.cover == Some(track.id) && it.presence_since > trip.began;
    let supports = supports_of(pack.classes(), window, track, track.rest_bounds().at(trip.to.into()));
    // Of a cube on a plate, it is the cube that bears what is stacked there.
    let support = nearest(supports, |it| it.rest_bounds().area());
    let (verb, place) = match (window.tracks.iter().find(is_newly_covered), support) {
        (Some(covered), _) => (COVER, Value::Object(Object { point: trip.to, ..covered.at_rest() })),
        (None, Some(support)) => (PUT_ON, Value::Object(support.at_rest())),
        (None, None) => (PUT_AT, Value::Spot(Spot { class: track.class.clone(), point: trip.to })),
    };
    let thing = Value::Object(Object { point: trip.from, ..track.at_rest() });
    let arguments = [("thing", thing), ("place", place)].map(|(slot, value)| Argument { slot: slot.into(), value });
    Step { sentence: verbs::sentence_name(verb), arguments: arguments.into() }
}
