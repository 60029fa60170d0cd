//! From detections and the robot's state to windows.

mod fingers;
mod grasps;
mod grid;
mod handling;
mod passes;
mod series;
mod sight;
mod tracker;
mod tracklet;

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

pub use fingers::{FingerEvent, Fingers};
pub use grid::{ClockError, ExecutionStart, Grid, LONGEST_GAP, Sampled, WindowEnd};
pub use handling::TILTED;
use series::Series;
use tracker::Tracker;

use crate::{
    classes::ClassTable,
    geometry::Pose,
    stamp::Stamp,
    window::{Gap, Input, Notice, Phase, RobotSample, Tick, View, Window},
};

/// The robot's state is resampled to this, so that a 1 kHz driver and a 20 Hz one give the same evidence.
const CONTROL_STEP: Duration = Duration::from_millis(50);

/// What every window of an episode repeats.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    pub episode: String,
    pub instruction: String,
    pub detector: String,
}

/// A window that has its frames, and may wait for the robot's state.
struct Framed {
    end: WindowEnd,
    views: Vec<Option<View>>,
    waiting_since: Option<Duration>,
}

/// Builds windows. Tracks advance only as a window closes, so the order in which inputs arrive changes nothing.
pub struct Perception {
    classes: Arc<ClassTable>,
    pack_digest: String,
    heading: Heading,
    tracker: Tracker,
    open: Vec<Option<View>>,
    framed: VecDeque<Framed>,
    hand: Series<Pose>,
    gripper: Series<f64>,
    /// A recorded notice has the end of its window, and waits for that window. Any other goes into the next.
    notices: Vec<(Option<Stamp>, Notice)>,
    previous: Option<Tick>,
    last_view: Option<View>,
}

impl Perception {
    pub fn new(classes: Arc<ClassTable>, pack_digest: &str, heading: Heading) -> Self {
        Self {
            tracker: Tracker::new(Arc::clone(&classes)),
            classes,
            pack_digest: pack_digest.into(),
            heading,
            open: vec![],
            framed: VecDeque::new(),
            hand: Series::default(),
            gripper: Series::default(),
            notices: vec![],
            previous: None,
            last_view: None,
        }
    }

    /// Makes windows wait for an input that has not spoken yet.
    pub fn expect(&mut self, input: Input) {
        self.hand.expected |= input == Input::Hand;
        self.gripper.expected |= input == Input::Gripper;
    }

    /// `None` for a slot that no frame filled.
    pub fn handle_view(&mut self, view: Option<View>) {
        self.open.push(view);
    }

    pub fn handle_window_end(&mut self, end: WindowEnd) {
        self.framed.push_back(Framed { end, views: mem::take(&mut self.open), waiting_since: None });
    }

    pub fn handle_hand(&mut self, stamp: Stamp, pose: Pose) {
        if pose.is_finite() {
            self.hand.push(stamp, Some(pose));
        }
    }

    pub fn handle_gripper(&mut self, stamp: Stamp, width: f64) {
        if width.is_finite() {
            self.gripper.push(stamp, Some(width));
        }
    }

    /// The robot's state and the notices, just as an earlier run's window had them.
    pub fn handle_recorded(&mut self, window: Window) {
        window.gaps.iter().for_each(|gap| self.expect(gap.input));
        for RobotSample { stamp, hand, gripper_width } in window.robot {
            self.hand.push(stamp, hand.filter(Pose::is_finite));
            self.gripper.push(stamp, gripper_width.filter(|width| width.is_finite()));
        }
        self.notices.extend(window.notices.into_iter().map(|notice| (Some(window.tick.end), notice)));
    }

    /// The notice goes into the next window.
    pub fn handle_notice(&mut self, notice: Notice) {
        self.notices.push((None, notice));
    }

    pub fn newest_state(&self) -> Option<Stamp> {
        self.hand.newest().max(self.gripper.newest())
    }

    /// The next window, once the robot's state has passed its end or `timeout` has. `now` is on any steady clock.
    pub fn poll(&mut self, now: Duration, timeout: Duration) -> Option<Window> {
        let next = self.framed.front_mut()?;
        let lags = reads_state(next.end) && (self.hand.lags(next.end.stamp) || self.gripper.lags(next.end.stamp));
        if lags && now.saturating_sub(*next.waiting_since.get_or_insert(now)) < timeout {
            return None;
        }
        let framed = self.framed.pop_front()?;
        Some(self.close(framed))
    }

    fn close(&mut self, Framed { end, views, .. }: Framed) -> Window {
        let start = self.previous.as_ref().map_or(end.stamp, |previous| previous.end);
        let robot = if reads_state(end) { self.resample(start, end.stamp) } else { vec![] };
        let new_samples = robot.get(1..).unwrap_or_default();
        let gaps = self.gaps(&views, new_samples);

        let new_views: Vec<View> = views.into_iter().flatten().collect();
        let mut samples = new_samples.iter().peekable();
        for view in &new_views {
            while let Some(sample) = samples.next_if(|sample| sample.stamp < view.stamp) {
                self.tracker.handle_sample(sample);
            }
            self.tracker.handle_view(view, end.number == 0);
        }
        samples.for_each(|sample| self.tracker.handle_sample(sample));

        let mut views = new_views;
        if end.number > 0
            && let Some(last) = self.last_view.take()
        {
            views.insert(0, last);
        }
        self.last_view = self.carried_over(&views);
        let seq = self.previous.as_ref().map_or(0, |previous| previous.seq + 1);
        let tick =
            Tick { episode: self.heading.episode.clone(), seq, phase: end.phase, number: end.number, end: end.stamp };
        self.previous = Some(tick.clone());
        let notices = self.notices.extract_if(.., |(due, _)| due.is_none_or(|due| due <= end.stamp));
        let notices = notices.map(|(_, notice)| notice).collect();
        let window = Window {
            tick,
            start,
            instruction: self.heading.instruction.clone(),
            pack_digest: self.pack_digest.clone(),
            detector: self.heading.detector.clone(),
            views,
            tracks: self.tracker.tracks(),
            grasps: self.tracker.grasps(),
            passes: self.tracker.passes(),
            robot,
            gaps,
            notices,
            grip_motions: self.tracker.handling().grip_motions.clone(),
            tilts: self.tracker.handling().tilts.clone(),
        };
        // The tracks change after this window, as the bank does.
        for (subject, chosen) in window.notices.iter().filter_map(Notice::answer) {
            self.tracker.handle_answer(subject.track, chosen.track);
        }
        window
    }

    /// The last view. If it has lost the hand, it keeps the last one seen, so that the next window sees the whole stroke.
    fn carried_over(&self, views: &[View]) -> Option<View> {
        let mut last = views.last()?.clone();
        if last.hand(&self.classes).is_none() {
            last.detections
                .extend(views[1..].iter().rev().find_map(|view| view.likeliest_hand(&self.classes)).cloned());
        }
        Some(last)
    }

    /// From `start` to `end`, both included.
    fn resample(&mut self, start: Stamp, end: Stamp) -> Vec<RobotSample> {
        if !self.hand.expected && !self.gripper.expected {
            return vec![];
        }
        let stamps = (0..).map(|step| start + CONTROL_STEP * step).take_while(|stamp| *stamp < end).chain([end]);
        let sample = |stamp| RobotSample { stamp, hand: self.hand.at(stamp), gripper_width: self.gripper.at(stamp) };
        let samples = stamps.map(sample).collect();
        self.hand.close(end);
        self.gripper.close(end);
        samples
    }

    fn gaps(&self, views: &[Option<View>], samples: &[RobotSample]) -> Vec<Gap> {
        let gap =
            |input, missing: usize, expected: usize| Gap { input, missing: missing as u32, expected: expected as u32 };
        let lacking = |lacks: &dyn Fn(&RobotSample) -> bool| samples.iter().filter(|sample| lacks(sample)).count();
        let gaps = [
            gap(Input::Camera, views.iter().filter(|view| view.is_none()).count(), views.len()),
            gap(Input::Hand, lacking(&|sample| self.hand.expected && sample.hand.is_none()), samples.len()),
            gap(
                Input::Gripper,
                lacking(&|sample| self.gripper.expected && sample.gripper_width.is_none()),
                samples.len(),
            ),
        ];
        gaps.into_iter().filter(|gap| gap.missing > 0).collect()
    }
}

/// A demonstration is read from pixels alone, and a phase's first window is a single frame.
fn reads_state(end: WindowEnd) -> bool {
    end.phase == Phase::Execution && end.number > 0
}
