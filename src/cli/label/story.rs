//! From an episode's ticks to its subtasks and its outcome.
//!
//! The live harness lets an arm make up for a mistake. A label must not, as a policy would learn the mistake too. So a
//! success is a finished plan with nothing else done beside it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use gamma_bank::{event::Event, line::Entry, step::Step};
use gamma_evidence::{Evidence, Grip};
use gamma_harness::{decision::Decision, tick::TickRecord};
use gamma_lerobot::{
    Episode,
    copy::{Labels, Outcome, Subtask},
};
use gamma_tasks::pack::Pack;
use gamma_world::{
    stamp::Stamp,
    window::{Grasp, Sense, Window},
};
use regex::Regex;

/// In an object's size: what moves it less is a nudge. A detector's boxes may be half as large again as their object.
const SHORTEST_CARRY: f32 = 0.3;
/// How long after a release the evidence of a placing may still come.
const SETTLING_SECONDS: f64 = 2.0;

pub struct Story<'a> {
    pack: &'a Pack,
    episode: &'a Episode,
    subtasks: Vec<Subtask>,
    completed: Vec<Step>,
    /// Where the next subtask starts.
    since: Stamp,
    /// The first window after that, whose scene the subtask's words describe.
    scene: Option<Window>,
    /// Each grasp of an object, by when it began.
    carries: BTreeMap<Stamp, Grasp>,
    /// Each object's ways from one rest to the next, by its track and when they began. Only while no fingers are sensed.
    trips: BTreeSet<(u32, Stamp)>,
    /// The first line of the bank that tells of a mistake.
    mistake: Option<String>,
    last: Option<(Window, Decision)>,
}

impl<'a> Story<'a> {
    pub fn new(pack: &'a Pack, episode: &'a Episode) -> Self {
        let (subtasks, completed, since) = (vec![], vec![], episode.stamp_of(0));
        Self {
            pack,
            episode,
            subtasks,
            completed,
            since,
            scene: None,
            carries: BTreeMap::new(),
            trips: BTreeSet::new(),
            mistake: None,
            last: None,
        }
    }

    pub fn follow(&mut self, window: Window, TickRecord { bank, decision, .. }: TickRecord) {
        // A budget that is spent ends the episode, as it does live.
        if self.last.as_ref().is_some_and(|(_, last)| last.has_given_up()) {
            return;
        }
        self.note_carries(&window);
        for line in bank.new_lines() {
            self.read(&line.entry, &window);
        }
        self.scene.get_or_insert_with(|| window.clone());
        // The recording may end before its last window has a frame.
        let is_past_the_end = self.episode.frame_at(window.tick.end) >= self.episode.frames;
        if !(is_past_the_end && window.is_blind()) {
            self.last = Some((window, decision));
        }
    }

    fn note_carries(&mut self, window: &Window) {
        for grasp in &window.grasps {
            // The hand may hide what it has lifted and put back, so a grasp counts even if nothing was seen to move.
            match grasp.track.and_then(|id| window.track(id)) {
                Some(track) if !grasp.slipped || grasp.travel >= SHORTEST_CARRY * track.size => {
                    self.carries.insert(grasp.began, *grasp)
                }
                _ => self.carries.remove(&grasp.began),
            };
        }
        if !are_fingers_sensed(window) {
            for track in &window.tracks {
                let long = track.trips.iter().filter(|it| it.from.distance(it.farthest) >= SHORTEST_CARRY * track.size);
                self.trips.extend(long.map(|trip| (track.id, trip.began)));
            }
        }
    }

    fn read(&mut self, Entry { event, text, happened, .. }: &Entry, window: &Window) {
        if let Event::Completed { step, .. } = event {
            let scene = self.scene.take();
            self.add_subtask(step, *happened, scene.as_ref().unwrap_or(window));
            self.completed.push(step.clone());
        } else if event.is_a_surprise() || matches!(event, Event::Dropped { .. }) {
            self.mistake.get_or_insert(text.clone());
            self.scene = None;
        } else {
            return;
        }
        self.since = self.since.max(*happened);
    }

    fn add_subtask(&mut self, step: &Step, ended: Stamp, scene: &Window) {
        let Some(subgoal) = self.pack.subgoal(0, Some(step.clone())) else { return };
        let words = self.pack.in_words(&subgoal, scene).unwrap_or_else(|_| without_points(&subgoal.text));
        let [start_frame, end_frame] = [self.start_of(step, ended), ended].map(|it| self.frame_at(it));
        if start_frame < end_frame {
            self.subtasks.push(Subtask { start_frame, end_frame, subgoal: subgoal.text, words });
        }
    }

    /// A carry that no step asked for is part of no subtask. Only the fingers tell one carry from the next for sure.
    fn start_of(&self, step: &Step, ended: Stamp) -> Stamp {
        let mut before =
            self.carries.range(..ended).map(|(_, carry)| carry).rev().filter(|it| it.sensed_by == Sense::Robot);
        let is_its_own = |carry: &Grasp| step.objects().any(|(_, object)| carry.track == Some(object.track));
        let start = match before.next() {
            Some(own) if is_its_own(own) && self.lets_go(step) => Some(own.began),
            Some(own) if is_its_own(own) => before.next().and_then(|earlier| earlier.ended),
            other => other.and_then(|other| other.ended),
        };
        // Fingers open a moment after what they have put down is at rest.
        let is_later = |start: &Stamp| start.seconds_since(self.since) > self.pack.spec().tick.seconds;
        start.filter(is_later).unwrap_or(self.since)
    }

    fn frame_at(&self, stamp: Stamp) -> u64 {
        self.episode.frame_at(stamp).min(self.episode.frames)
    }

    fn lets_go(&self, step: &Step) -> bool {
        self.pack.predicates(step).iter().any(|predicate| predicate.grip() == Grip::LetsGo)
    }

    pub fn last_decision(&self) -> Result<&Decision> {
        Ok(&self.last.as_ref().context("it has no frame")?.1)
    }

    pub fn labels(mut self, instruction: &str) -> Result<Labels> {
        let (window, decision) = self.last.take().context("it has no frame")?;
        let (outcome, reason) = self.outcome(&window, &decision);
        let (start_frame, frames) = (self.frame_at(self.since), self.episode.frames);
        if outcome == Outcome::Success && start_frame < frames {
            self.subtasks.push(Subtask {
                start_frame,
                end_frame: frames,
                subgoal: reason.clone(),
                words: reason.clone(),
            });
        }
        let (episode_index, instruction) = (self.episode.index, instruction.into());
        Ok(Labels { episode_index, frames, instruction, outcome, reason, subtasks: self.subtasks })
    }

    fn outcome(&self, window: &Window, decision: &Decision) -> (Outcome, String) {
        let (None, Some(attempt)) = (&decision.hold, &decision.state.attempt) else {
            return (Outcome::Unsure, decision.hold.as_ref().map_or("no step is due", |hold| hold.reason()).into());
        };
        let due = &attempt.subgoal.text;
        let Some(step) = &attempt.subgoal.step else {
            return match self.mistake.clone().or_else(|| self.surplus_carry(window)) {
                Some(mistake) => (Outcome::Unsure, format!("every step was completed, but not cleanly: {mistake}")),
                None => (Outcome::Success, due.clone()),
            };
        };
        let reason =
            format!("it ends before \"{due}\" is seen done: {}", attempt.lack().unwrap_or("it is too soon".into()));
        let is_the_last = decision.remaining.iter().all(|later| later.step.is_none());
        let may_be_done = is_the_last && is_still_at_work(window) || self.may_have_missed(step, window);
        let is_refuted = attempt.evidence.iter().any(Evidence::is_false);
        (if is_refuted && !may_be_done { Outcome::Failure } else { Outcome::Unsure }, reason)
    }

    /// Whether the step that is due may have been done unnoticed, as its objects have moved with no line to say how.
    fn may_have_missed(&self, step: &Step, window: &Window) -> bool {
        let mut trips = step.objects().filter_map(|(_, object)| window.track_of(object)).flat_map(|track| &track.trips);
        if are_fingers_sensed(window) {
            return self.mistake.is_none() && trips.any(|trip| trip.began > self.since);
        }
        // Pixels do not show a hand that lets go and takes hold again at once, so any later move may hide steps.
        trips.any(|trip| trip.ended.is_none_or(|ended| ended.seconds_since(self.since) > self.pack.spec().tick.seconds))
    }

    /// An object that was carried more often than the steps asked for. A quick hand leaves no line of that.
    fn surplus_carry(&self, window: &Window) -> Option<String> {
        window.tracks.iter().find_map(|track| {
            let grasps = self.carries.values().filter(|carry| carry.track == Some(track.id)).count();
            let carried = grasps.max(self.trips.iter().filter(|(id, _)| *id == track.id).count());
            let steps = self.completed.iter().filter(|step| step.objects().any(|(_, object)| object.track == track.id));
            let (placings, others): (Vec<_>, Vec<_>) = steps.partition(|step| self.lets_go(step));
            let asked = placings.len().max(others.len());
            (carried > asked)
                .then(|| format!("the {} was taken {carried} times, where the steps need {asked}", track.class))
        })
    }
}

fn are_fingers_sensed(window: &Window) -> bool {
    window.robot.iter().any(|sample| sample.gripper_width.is_some())
}

fn is_still_at_work(window: &Window) -> bool {
    let is_recent =
        |grasp: &Grasp| grasp.ended.is_none_or(|ended| window.tick.end.seconds_since(ended) < SETTLING_SECONDS);
    window.grasps.iter().any(is_recent) || window.tracks.iter().any(|track| track.moving)
}

/// For a step whose object no words tell from its look-alikes.
fn without_points(subgoal: &str) -> String {
    Regex::new(r"( at)? <\d+, \d+>").map_or(subgoal.into(), |point| point.replace_all(subgoal, "").into())
}
