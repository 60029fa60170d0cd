//! From detections and the robot's state to windows.

mod calibration;
mod camera;
mod clock;
mod course;
mod frame;
mod grasps;
mod grid;
mod look;
mod palette;
mod series;
mod tracker;
mod tracklet;

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

use calibration::CalibrationCheck;
pub use camera::Thumbnail;
use camera::{CameraWatch, Found, Use};
pub use clock::{CameraClock, ClockError, LONGEST_GAP};
use frame::Frame;
pub use grasps::{FingerEvent, Fingers, TILTED};
pub use grid::{ExecutionStart, Grid, Sampled, WindowEnd};
use series::Series;
use tracker::Tracker;

use crate::{
    classes::{ClassTable, Role},
    geometry::{Pixel, Pose, nearest},
    sampling::TickSpec,
    stamp::Stamp,
    window::{Detection, Gap, Input, Notice, Phase, RobotSample, Sight, Tick, Tilt, View, Window},
};

/// A frame with more boxes than this is refused, as it would make each frame's matching slow.
pub const MAX_BOXES: usize = 100;

/// The robot's state is resampled to this, so that a 1 kHz driver and a 20 Hz one give the same evidence.
const CONTROL_STEP: Duration = Duration::from_millis(50);

/// A hand that has been out of sight for longer is not joined to where it was last seen.
const STROKE_SECONDS: f64 = 1.2;

/// What every window of an episode repeats.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    pub episode: String,
    pub instruction: String,
    pub detector: String,
}

/// A frame's boxes, and its pixels if there are any.
pub struct Shot {
    pub view: View,
    /// Boxes that score under the pack's `min_score`. They may continue a track, and never begin one.
    pub faint: Vec<Detection>,
    pub picture: Option<Thumbnail>,
}

/// The frames of one window.
#[derive(Default)]
struct Shots {
    all: Vec<Shot>,
    slots: u32,
    missing: u32,
}

/// How far the next window has been tracked.
#[derive(Default)]
struct Progress {
    views: Vec<View>,
    /// From the window's start on.
    robot: Vec<RobotSample>,
    /// How many of those after the first the tracker has had.
    samples_tracked: usize,
}

/// A window that has its frames, and may wait for the robot's state.
struct Framed {
    end: WindowEnd,
    shots: Shots,
    waiting_since: Option<Duration>,
}

/// Builds windows. A frame is tracked only once the robot's state around it is known, so the order in which inputs
/// arrive changes nothing.
pub struct Perception {
    classes: Arc<ClassTable>,
    pack_digest: String,
    heading: Heading,
    tick_length: Duration,
    tracker: Tracker,
    camera: CameraWatch,
    open: Shots,
    framed: VecDeque<Framed>,
    progress: Progress,
    hand: Series<Pose>,
    gripper: Series<f64>,
    hand_point: Series<Pixel>,
    calibration: CalibrationCheck,
    /// As the last window has left it.
    is_calibration_refuted: bool,
    /// A recorded notice has the end of its window, and waits for that window. Any other goes into the next.
    notices: Vec<(Option<Stamp>, Notice)>,
    previous: Option<Tick>,
    last_view: Option<View>,
    last_hand: Option<(Stamp, Detection)>,
}

impl Perception {
    pub fn new(classes: Arc<ClassTable>, tick: TickSpec, pack_digest: &str, heading: Heading) -> Self {
        Self {
            tracker: Tracker::new(Arc::clone(&classes), tick),
            classes,
            pack_digest: pack_digest.into(),
            heading,
            tick_length: tick.stride() * tick.frames(),
            camera: CameraWatch::default(),
            open: Shots::default(),
            framed: VecDeque::new(),
            progress: Progress::default(),
            hand: Series::default(),
            gripper: Series::default(),
            hand_point: Series::default(),
            calibration: CalibrationCheck::default(),
            is_calibration_refuted: false,
            notices: vec![],
            previous: None,
            last_view: None,
            last_hand: None,
        }
    }

    /// Makes windows wait for an input that has not spoken yet.
    pub fn expect(&mut self, input: Input) {
        self.hand.expected |= input == Input::Hand;
        self.gripper.expected |= input == Input::Gripper;
    }

    /// An input has nothing to tell, so its lack is no gap. It is expected again once it gives a value.
    pub fn do_without(&mut self, input: Input) {
        self.hand.expected &= input != Input::Hand;
        self.gripper.expected &= input != Input::Gripper;
    }

    /// `None` for a slot that no frame filled.
    pub fn handle_slot(&mut self, shot: Option<Shot>) {
        self.open.slots += 1;
        self.open.missing += u32::from(shot.is_none());
        self.open.all.extend(shot);
    }

    pub fn handle_between(&mut self, shot: Shot) {
        self.open.all.push(shot);
    }

    pub fn handle_window_end(&mut self, end: WindowEnd) {
        self.framed.push_back(Framed { end, shots: mem::take(&mut self.open), waiting_since: None });
    }

    /// Where a calibrated camera shows the hand, if it does. Give it before the pose of the same stamp.
    pub fn handle_hand_point(&mut self, stamp: Stamp, point: Option<Pixel>) {
        self.hand_point.push(stamp, point);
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
        for RobotSample { stamp, hand, gripper_width, hand_point } in window.robot {
            self.hand_point.push(stamp, hand_point);
            self.hand.push(stamp, hand.filter(Pose::is_finite));
            self.gripper.push(stamp, gripper_width.filter(|width| width.is_finite()));
        }
        self.notices.extend(window.notices.into_iter().map(|notice| (Some(window.tick.end), notice)));
    }

    /// The notice goes into the next window.
    pub fn handle_notice(&mut self, notice: Notice) {
        self.notices.push((None, notice));
    }

    /// Whether the picture shows the hand elsewhere than its calibration does, which is then no longer used.
    pub fn is_calibration_refuted(&self) -> bool {
        self.is_calibration_refuted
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

    /// Tracks the open window's frames so far, so that little is left to do when its last one comes. The window is the same.
    pub fn track_ahead(&mut self) {
        let Some(Tick { phase, end: start, .. }) = self.previous else { return };
        while self.framed.is_empty()
            && let Some(stamp) = self.open.all.first().map(|shot| shot.view.stamp)
        {
            if phase == Phase::Execution && self.has_state() {
                let Some(next_step) = control_steps(start).find(|step| *step > stamp) else { return };
                let is_known = self.hand.is_known_at(next_step) && self.gripper.is_known_at(next_step);
                if !is_known || next_step >= start + self.tick_length {
                    return;
                }
                self.resample(start, next_step);
            }
            let shot = self.open.all.remove(0);
            self.track_in_turn(shot, false);
        }
    }

    /// The tick that is being filled, which has no end yet, and its start. `None` unless it is the next to close.
    pub fn open_tick(&self) -> Option<(Tick, Stamp)> {
        let previous = self.previous.as_ref()?;
        if !self.framed.is_empty() {
            return None;
        }
        let tick =
            Tick { seq: previous.seq + 1, number: previous.number + 1, end: Stamp::default(), ..previous.clone() };
        Some((tick, previous.end))
    }

    /// That tick's window, with its views so far and nothing that is tracked.
    pub fn open_window(&self) -> Option<Window> {
        let (tick, start) = self.open_tick()?;
        let new_views = self.progress.views.iter().chain(self.open.all.iter().map(|shot| &shot.view));
        Some(Window {
            tick,
            start,
            instruction: self.heading.instruction.clone(),
            pack_digest: self.pack_digest.clone(),
            detector: self.heading.detector.clone(),
            views: self.last_view.iter().chain(new_views).cloned().collect(),
            ..Window::default()
        })
    }

    fn close(&mut self, Framed { end, shots, .. }: Framed) -> Window {
        let start = self.previous.as_ref().map_or(end.stamp, |previous| previous.end);
        if reads_state(end) && self.has_state() {
            self.resample(start, end.stamp);
            self.hand.close(end.stamp);
            self.gripper.close(end.stamp);
            self.hand_point.close(end.stamp);
        }
        let gaps = self.gaps(&shots, self.progress.robot.get(1..).unwrap_or_default());

        if end.phase == Phase::Execution && end.number == 0 {
            self.tracker.grasps.execution_start = Some(end.stamp);
            self.last_hand = None;
        }

        shots.all.into_iter().for_each(|shot| self.track_in_turn(shot, end.number == 0));
        let Progress { mut views, robot, samples_tracked } = mem::take(&mut self.progress);
        robot.iter().skip(1 + samples_tracked).for_each(|sample| self.tracker.handle_sample(sample));
        self.is_calibration_refuted = self.calibration.is_refuted();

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
        let to_picture = self.camera.pose();
        let handling = &self.tracker.grasps.handling;
        let in_picture = |tilt: &Tilt| Tilt { over: tilt.over.map(|it| to_picture.point(it.into()).into()), ..*tilt };
        Window {
            tick,
            start,
            instruction: self.heading.instruction.clone(),
            pack_digest: self.pack_digest.clone(),
            detector: self.heading.detector.clone(),
            views,
            tracks: self.tracker.tracks(to_picture),
            grasps: self.tracker.grasps.recent(to_picture),
            passes: self.tracker.passes(),
            robot,
            gaps,
            notices,
            grip_motions: handling.grip_motions.clone(),
            tilts: handling.tilts.iter().map(in_picture).collect(),
            camera: self.camera.state(),
        }
    }

    /// The robot's samples that are no later than the frame go first.
    fn track_in_turn(&mut self, shot: Shot, opens_phase: bool) {
        let Progress { robot, samples_tracked, .. } = &mut self.progress;
        while let Some(sample) = robot.get(1 + *samples_tracked).filter(|sample| sample.stamp <= shot.view.stamp) {
            self.tracker.handle_sample(sample);
            *samples_tracked += 1;
        }
        let view = self.track(shot, opens_phase);
        let new_samples = self.progress.robot.get(1..).unwrap_or_default();
        if let Some(sample) = nearest(new_samples, |it| it.stamp.seconds_since(view.stamp).abs() as f32)
            && let Some(point) = sample.hand_point
        {
            self.calibration.handle(self.camera.pose().point(point.into()), &view.hands(&self.classes));
        }
        self.progress.views.push(view);
    }

    /// Gives the view for the window. A picture that shows nothing keeps no boxes, as they would be false.
    fn track(&mut self, Shot { mut view, faint, picture }: Shot, opens_phase: bool) -> View {
        let has_role = |found: &Detection, test: fn(Role) -> bool| self.classes.role(&found.class).is_some_and(test);
        let loose = view.detections.iter().filter(|it| has_role(it, |role| role != Role::Fixture));
        let fixtures = view.detections.iter().filter(|it| has_role(it, |role| role == Role::Fixture));
        let centres_of =
            |class: &str| view.detections.iter().filter(|it| it.class == class).map(Detection::centre).collect();
        let objects = view.detections.iter().filter(|it| has_role(it, Role::is_tracked)).count();
        let found = Found {
            moving: loose.map(Detection::bounds).collect(),
            fixtures: fixtures.map(Detection::bounds).collect(),
            anchors: self.tracker.resting().map(|(class, rest)| (rest, centres_of(class))).collect(),
            is_empty: view.detections.is_empty(),
            shows_the_bench: objects > 0 && 2 * objects > self.tracker.count_in_the_open(),
        };
        let usage = picture.map_or(Use::Track, |picture| self.camera.handle_frame(view.stamp, picture, &found));
        if usage == Use::TrackUnmeasured
            && let Some(motion) = self.tracker.shared_motion(&Frame::new(&self.classes, &view, &[], &self.camera))
        {
            self.camera.correct(view.stamp, motion);
        }
        if usage != Use::Skip {
            self.camera.learn_the_bench(&found, self.tracker.taken_places());
            let frame = Frame::new(&self.classes, &view, &faint, &self.camera);
            if usage == Use::Relocate {
                self.tracker.relocate(&frame);
            }
            self.tracker.handle_frame(&frame, opens_phase);
            return view;
        }
        if opens_phase {
            self.tracker.open_phase_unseen(view.stamp);
        }
        if self.camera.state().sight != Sight::Clear {
            view.detections.clear();
        }
        view
    }

    /// The last view. If it has lost the hand, it keeps the last one seen, so that the next window sees the whole stroke.
    fn carried_over(&mut self, views: &[View]) -> Option<View> {
        let mut last = views.last()?.clone();
        let hand_in = |view: &View| Some((view.stamp, (*view.hands(&self.classes).first()?).clone()));
        self.last_hand = views[1..].iter().rev().find_map(hand_in).or(self.last_hand.take());
        if let Some((seen, hand)) = &self.last_hand
            && last.hands(&self.classes).is_empty()
            && last.stamp.seconds_since(*seen) <= STROKE_SECONDS
        {
            last.detections.push(hand.clone());
        }
        Some(last)
    }

    fn has_state(&self) -> bool {
        self.hand.expected || self.gripper.expected || !self.progress.robot.is_empty()
    }

    /// Goes on with the samples of the window that begins at `start`, up to and including `until`.
    fn resample(&mut self, start: Stamp, until: Stamp) {
        let stamps = control_steps(start).take_while(|stamp| *stamp < until).chain([until]);
        for stamp in stamps.skip(self.progress.robot.len()) {
            self.progress.robot.push(RobotSample {
                stamp,
                hand: self.hand.at(stamp),
                gripper_width: self.gripper.at(stamp),
                hand_point: if self.is_calibration_refuted { None } else { self.hand_point.at(stamp) },
            });
        }
    }

    fn gaps(&self, shots: &Shots, samples: &[RobotSample]) -> Vec<Gap> {
        let gap =
            |input, missing: usize, expected: usize| Gap { input, missing: missing as u32, expected: expected as u32 };
        let lacking = |lacks: &dyn Fn(&RobotSample) -> bool| samples.iter().filter(|sample| lacks(sample)).count();
        let gaps = [
            Gap { input: Input::Camera, missing: shots.missing, expected: shots.slots },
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

fn control_steps(start: Stamp) -> impl Iterator<Item = Stamp> {
    (0..).map(move |step| start + CONTROL_STEP * step)
}
