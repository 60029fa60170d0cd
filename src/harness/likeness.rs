//! How near a claimed event is to a fact.

use gamma_bank::event::Event;
use gamma_world::object::Object;

/// The distances between the points of two events that say the same, in pixels. A wrong detail counts as infinite.
#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    pub best: f32,
    pub worst: f32,
}

impl Likeness {
    /// `None` if they say different things, points aside.
    pub fn of(claim: &Event, fact: &Event) -> Option<Self> {
        let offsets = offsets(claim, fact)?;
        Some(Self { best: offsets.iter().copied().reduce(f32::min)?, worst: offsets.into_iter().reduce(f32::max)? })
    }
}

fn offsets(claim: &Event, fact: &Event) -> Option<Vec<f32>> {
    Some(match (claim, fact) {
        (Event::InitialScene(ours), Event::InitialScene(theirs))
        | (Event::ExecutionBegins(ours), Event::ExecutionBegins(theirs)) => {
            let nearest = |theirs| ours.iter().filter_map(|ours| apart(ours, theirs)).fold(f32::INFINITY, f32::min);
            let miscount = if ours.len() == theirs.len() { 0.0 } else { f32::INFINITY };
            theirs.iter().map(nearest).chain([0.0, miscount]).collect()
        }
        // Only one step is under way, so its words alone say which is meant.
        (Event::Completed { step: ours, .. }, Event::Completed { step: theirs, .. }) if ours.reads_as(theirs) => {
            vec![0.0, ours.offset_from(theirs)]
        }
        (Event::Demonstrated(ours), Event::Demonstrated(theirs)) if ours.reads_as(theirs) => {
            vec![ours.offset_from(theirs)]
        }
        (Event::Covered { cover, hidden }, Event::Covered { cover: their_cover, hidden: their_hidden })
            if hidden.class == their_hidden.class =>
        {
            vec![apart(cover, their_cover)?]
        }
        (
            Event::Moved { object, origin, hiding },
            Event::Moved { object: theirs, origin: their_origin, hiding: their_hiding },
        ) => {
            let mut offsets = vec![apart(object, theirs)?, origin.distance(*their_origin)];
            if hiding.iter().map(|it| &it.class).ne(their_hiding.iter().map(|it| &it.class)) {
                offsets.push(f32::INFINITY);
            }
            offsets
        }
        (Event::Appeared(ours), Event::Appeared(theirs)) | (Event::Vanished(ours), Event::Vanished(theirs)) => {
            vec![apart(ours, theirs)?]
        }
        _ => return None,
    })
}

/// `None` for objects of two classes.
fn apart(ours: &Object, theirs: &Object) -> Option<f32> {
    (ours.class == theirs.class).then(|| ours.point.distance(theirs.point))
}
