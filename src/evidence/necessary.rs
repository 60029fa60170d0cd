//! What must be so if a step with no predicate is done: the hand has been there, something has changed, and the hand has
//! left. None of it shows that the step is done, but each can show that it is not.

use gamma_world::{
    classes::Role,
    geometry::{Bounds, Point},
    window::{Presence, Sight, Track, View},
};

use crate::{
    context::Context,
    evidence::{Evidence, Finding, Unmet},
};

const HAND_CAME: &str = "hand_came";
/// In a thing's sizes: a hand that came this near may have worked on it with a tool.
const TOOLS_REACH: f32 = 0.5;
/// In its sizes: a hand that is this near has not left it.
const STILL_THERE: f32 = 0.15;
/// The hand must have been away in every frame for this long.
const AWAY_SECONDS: f64 = 0.3;
/// A hand that covers this share of the bench's longer side within a window is moving.
const MOVING_SHARE: f32 = 0.03;

/// The necessary conditions of one step.
pub struct Necessary<'a> {
    pub context: Context<'a>,
    /// For each thing that the step's words name, the classes that it may be. Its own objects count instead, if it has any.
    pub mentions: &'a [Vec<String>],
    pub is_the_hand_measured: bool,
    pub must_change_something: bool,
}

impl<'a> Necessary<'a> {
    /// Those that this bench can measure. `earlier` is the step's evidence on the last tick.
    pub fn conditions(&self, earlier: &[Evidence]) -> Vec<Evidence> {
        let named = self.named();
        let (things, subject) = (named.concat(), named.first().map_or(&[][..], Vec::as_slice));
        let mut conditions = vec![Evidence::of("in_view", self.in_view(&things))];
        if self.is_the_hand_measured {
            let caught = earlier.iter().find(|it| it.predicate == HAND_CAME && it.held_at.is_some());
            conditions.push(caught.cloned().unwrap_or_else(|| Evidence::of(HAND_CAME, self.hand_came(subject))));
        }
        if self.must_change_something && !things.is_empty() {
            conditions.push(Evidence::of("changed", self.changed(&things, subject)));
        }
        if self.is_the_hand_measured {
            conditions.push(Evidence::of("hand_left", self.hand_left(&things)));
        }
        conditions
    }

    /// For each thing that the step is about, the tracks that it may be. The first is its *subject*. A tool that the
    /// hand has held from before the step is left out, as it may stay there.
    fn named(&self) -> Vec<Vec<&'a Track>> {
        let Context { window, step, since, .. } = self.context;
        let of_classes =
            |classes: &Vec<String>| window.tracks.iter().filter(|it| classes.contains(&it.class)).collect();
        let mut named: Vec<Vec<&Track>> = match step.objects().next() {
            Some(_) => step.objects().map(|(_, object)| window.track_of(object).into_iter().collect()).collect(),
            None => self.mentions.iter().map(of_classes).collect(),
        };
        let is_a_tool = |track: &&Track| {
            window.grasps.iter().any(|it| it.track == Some(track.id) && it.began <= since && it.ended.is_none())
        };
        named.retain(|tracks| !tracks.is_empty() && !tracks.iter().any(is_a_tool));
        named
    }

    /// A model can judge only a result that the picture shows, and that has come to rest.
    fn in_view(&self, things: &[&Track]) -> Finding {
        let window = self.context.window;
        if window.is_blind() || window.camera.sight != Sight::Clear {
            return Err(Unmet::Unknown("the camera does not show the bench".into()));
        }
        if let Some(classes) = self.mentions.first()
            && !window.tracks.iter().any(|track| classes.contains(&track.class))
        {
            return Err(Unmet::Unknown(format!("no {} has been seen", classes[0])));
        }
        if let Some(moving) = things.iter().find(|it| it.moving && it.presence == Presence::Seen) {
            return Err(Unmet::False(format!("the {} has not come to rest", moving.class)));
        }
        if let Some(hidden) = things.iter().find(|it| it.presence == Presence::Occluded && self.has_an_arm_at(it)) {
            return Err(Unmet::Unknown(format!("the arm hides the {}", hidden.class)));
        }
        Ok((window.tick.end, "the bench is in view".into()))
    }

    fn hand_came(&self, things: &[&Track]) -> Finding {
        let Context { window, since, .. } = self.context;
        if things.is_empty() {
            if self.is_the_hand_moving() {
                return Ok((window.tick.end, "the hand has moved".into()));
            }
            return Err(self.context.by_the_hand("the hand has not moved".into()));
        }
        let was_there = |track: &&&Track| {
            let is_near = |view: &View| view.stamp > since && self.is_the_hand_within(TOOLS_REACH, track, view);
            let has_held_it = window.grasps.iter().any(|it| it.track == Some(track.id) && it.began > since);
            has_held_it || track.touched_at > Some(since) || self.context.views().any(is_near)
        };
        match things.iter().find(was_there) {
            Some(track) => Ok((window.tick.end, format!("the hand has been at the {}", track.class))),
            None => Err(self.context.by_the_hand(format!("the hand has not been at the {}", in_words(things)))),
        }
    }

    /// Only the subject's look counts. A basket looks otherwise once anything at all has been put in it.
    fn changed(&self, things: &[&Track], subject: &[&Track]) -> Finding {
        let Context { window, since, .. } = self.context;
        let change = |track: &&Track| {
            let has_left_the_view = matches!(track.presence, Presence::Covered | Presence::Gone);
            let what = if track.trips.iter().any(|trip| trip.ended.is_none_or(|ended| ended > since)) {
                "has moved".into()
            } else if has_left_the_view && track.presence_since > since {
                format!("is {}", track.presence)
            } else if track.first_seen > since {
                "has appeared".into()
            } else if track.changed_at > Some(since) && subject.iter().any(|it| it.id == track.id) {
                "looks otherwise than before".into()
            } else {
                return None;
            };
            Some((window.tick.end, format!("the {} {what}", track.class)))
        };
        let unchanged = || Unmet::False(format!("no change of the {} has been seen", in_words(subject)));
        things.iter().find_map(change).ok_or_else(unchanged)
    }

    fn hand_left(&self, things: &[&Track]) -> Finding {
        let window = self.context.window;
        if things.is_empty() && self.is_the_hand_moving() {
            return Err(Unmet::False("the hand is still moving".into()));
        }
        let last_views =
            || self.context.views().filter(|view| window.tick.end.seconds_since(view.stamp) <= AWAY_SECONDS);
        let has_the_hand = |track: &&&Track| {
            window.is_held(track) || last_views().any(|view| self.is_the_hand_within(STILL_THERE, track, view))
        };
        match things.iter().filter(|track| track.presence != Presence::Gone).find(has_the_hand) {
            Some(track) => Err(Unmet::False(format!("the hand is still at the {}", track.class))),
            None => Ok((window.tick.end, "the hand has left".into())),
        }
    }

    /// `reach` is in the thing's sizes.
    fn is_the_hand_within(&self, reach: f32, track: &Track, view: &View) -> bool {
        let place = place_of(track);
        self.context.hand_near(view, place.centre).is_some_and(|hand| hand.gap(place) <= reach * track.size)
    }

    fn is_the_hand_moving(&self) -> bool {
        let Context { bench, since, .. } = self.context;
        let views = self.context.views().filter(|view| view.stamp >= since);
        let points: Vec<Point> =
            views.filter_map(|it| Some(self.context.hand_near(it, bench.centre)?.centre)).collect();
        points.iter().any(|point| point.distance(points[0]) >= MOVING_SHARE * bench.longer_side())
    }

    fn has_an_arm_at(&self, track: &Track) -> bool {
        let mut found = self.context.views().last().into_iter().flat_map(|view| &view.detections);
        found.any(|it| {
            self.context.classes.role(&it.class) == Some(Role::Arm) && it.bounds().gap(place_of(track)) == 0.0
        })
    }
}

fn place_of(track: &Track) -> Bounds {
    track.rest_bounds().at(track.point.into())
}

/// "plate or the sponge".
fn in_words(things: &[&Track]) -> String {
    let mut classes: Vec<&str> = things.iter().map(|track| track.class.as_str()).collect();
    classes.sort_unstable();
    classes.dedup();
    classes.join(" or the ")
}
