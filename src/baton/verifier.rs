//! The invocation transition's judge: is the hand ready, by the wrist view, and if not, which way is it off?

use gamma_arm::{
    primitive::{Fault, Primitive},
    space::{self, Vector},
};
use gamma_world::{
    geometry::{Point, nearest},
    window::Detection,
};
use serde::Deserialize;

use gamma_text::unfenced;

use crate::{Model, Rig, posture::cm, skill::Readiness};

const SYSTEM: &str = "You verify a robot's readiness from its wrist camera. \
    Answer with JSON alone: {\"ready\": true or false, \"reason\": \"what you see, in a few words\"}.";
const MAX_CANDIDATES: usize = 8;
/// In metres. From close up a detector mixes up a group's classes, and the fixed camera has said what stands this near.
const KIN_WITHIN: f64 = 0.03;
/// In metres. A box that is further from where the fixed camera puts the object is of another, which that camera may have missed.
const SAME_OBJECT_WITHIN: f64 = 0.15;
const MAX_REASON_CHARS: usize = 300;

pub struct Finding {
    pub is_ready: bool,
    pub reason: String,
    /// The shift of the hand that would put the object straight ahead, if it is seen.
    pub shift: Option<Vector>,
}

/// The object that a condition is about.
pub struct Sought<'a> {
    pub class: &'a str,
    /// The other classes of its group.
    pub kin: Vec<&'a str>,
    /// Where the fixed camera puts it. That gives the distance ahead, which the wrist camera cannot.
    pub place: Vector,
    /// Whether it is the only one of its class. Then all boxes at its place are parts of it, cut apart by the fingers.
    pub is_unique: bool,
}

/// A model, if there is one, says whether the hand is ready. Geometry always says which way to shift.
pub fn judge(
    rig: &mut dyn Rig,
    model: Option<&dyn Model>,
    ready: &Readiness,
    sought: &Sought,
) -> Result<Finding, Fault> {
    let (view, class) = (rig.wrist_view()?, sought.class);
    let mut at_its_place = vec![];
    for found in view.detections.iter().filter(|it| it.class == class).take(MAX_CANDIDATES) {
        let sighting = Sighting::of(rig, found.centre(), sought.place)?;
        let is_there = |it: &Sighting| it.point.metric_distance(&sought.place) <= SAME_OBJECT_WITHIN;
        at_its_place.extend(sighting.filter(is_there).map(|it| (found, it.aside)));
    }
    let (boxes, shifts): (Vec<&Detection>, Vec<Vector>) = at_its_place.into_iter().unzip();
    let mut shift = if sought.is_unique && boxes.len() > 1 {
        least_shift(rig, joint_centre(&boxes).into_iter().collect(), sought.place)?
    } else {
        nearest(shifts, |shift| shift.norm() as f32)
    };
    if shift.is_none_or(|it| it.norm() > 1.5 * KIN_WITHIN) {
        let kin = view.detections.iter().filter(|it| sought.kin.contains(&&*it.class)).take(MAX_CANDIDATES);
        let to_kin = least_shift(rig, kin.map(Detection::centre).collect(), sought.place)?;
        shift = to_kin.filter(|it| it.norm() <= KIN_WITHIN).or(shift);
    }

    let (is_ready, reason) = match (model, shift.map(|shift| shift.norm())) {
        (Some(model), _) => {
            let answer =
                model.ask(SYSTEM, &format!("The object is the {class}. Is this so: {ready}?"), Some(&view.png));
            read(&answer.map_err(|error| Fault::Refused(format!("{error:#}")))?)
        }
        (None, Some(off)) => {
            (off <= ready.within, format!("the {class} is {} aside; needs {}", cm(off), cm(ready.within)))
        }
        (None, None) => (false, format!("the wrist view shows no {class} ahead")),
    };
    Ok(Finding { is_ready, reason, shift })
}

fn least_shift(rig: &mut dyn Rig, centres: Vec<Point>, place: Vector) -> Result<Option<Vector>, Fault> {
    let sightings = centres.into_iter().map(|it| Sighting::of(rig, it, place)).collect::<Result<Vec<_>, _>>()?;
    Ok(nearest(sightings.into_iter().flatten().map(|it| it.aside), |shift| shift.norm() as f32))
}

fn read(answer: &str) -> (bool, String) {
    #[derive(Deserialize)]
    struct Answer {
        ready: bool,
        #[serde(default)]
        reason: String,
    }
    let brief = |text: &str| text.chars().take(MAX_REASON_CHARS).collect::<String>();
    match serde_json::from_str(unfenced(answer)) {
        Ok(Answer { ready, reason }) => (ready, format!("the model says {:?}", brief(&reason))),
        Err(_) => (false, format!("the model's answer is no verdict: {:?}", brief(answer))),
    }
}

fn joint_centre(boxes: &[&Detection]) -> Option<Point> {
    let middle = |span: fn(&Detection) -> (f32, f32)| {
        let ends = boxes.iter().map(|it| span(it)).map(|(centre, side)| (centre - side / 2.0, centre + side / 2.0));
        ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(low, high)| (low + high) / 2.0)
    };
    Some(Point { row: middle(|it| (it.row, it.height))?, col: middle(|it| (it.col, it.width))? })
}

/// Where a pixel's ray is as far ahead of the hand as the object's place.
struct Sighting {
    point: Vector,
    /// From the hand's axis to that point.
    aside: Vector,
}

impl Sighting {
    /// `None` if that is behind the camera.
    fn of(rig: &mut dyn Rig, pixel: Point, place: Vector) -> Result<Option<Self>, Fault> {
        let sight = rig.perform(Primitive::Sight(pixel.into()))?;
        let (hand, eye) = (space::isometry(sight.hand), space::vector(sight.eye));
        let (axis, ray) = (hand.rotation * Vector::z(), space::vector(sight.point) - eye);
        let metres = (place - eye).dot(&axis) / ray.dot(&axis);
        let point = eye + ray * metres;
        let from_the_hand = point - hand.translation.vector;
        let aside = from_the_hand - axis * from_the_hand.dot(&axis);
        Ok((metres > 0.0 && metres.is_finite()).then_some(Self { point, aside }))
    }
}
