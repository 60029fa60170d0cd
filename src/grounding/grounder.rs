//! One episode's grounding: a robot's messages go in, and windows come out.

use std::{collections::VecDeque, iter, mem, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use gamma_arm::JointReader;
use gamma_storage::messages::{CompressedImage, Frames, Header, JointState, OpenWindow, PoseStamped};
use gamma_tasks::pack::Pack;
use gamma_vision::{decode, fit::fit};
use gamma_world::{
    geometry::Pose,
    perception::{CameraClock, ExecutionStart, Grid, Heading, MAX_BOXES, Perception, Sampled, Shot, Thumbnail},
    stamp::Stamp,
    window::{Gap, Input, View, Window},
};

use crate::{
    box_source::BoxSource,
    calibration::FixedCamera,
    detector::{Boxes, Duty, Sample},
    frame_reader::FrameReader,
    picture::Picture,
    robot_feed::{RobotFeed, offset_in_words},
};

/// The name that views give the one camera that the memory stage reads.
const CAMERA: &str = "front";

pub struct Grounder {
    pack: Arc<Pack>,
    pub grid: Grid<Picture>,
    pub perception: Perception,
    pub robot: RobotFeed,
    pub camera: FixedCamera,
    /// For a recording: how long after its first frame the execution starts.
    pub demonstration: Option<Duration>,
    /// While it is set, frames wait to be detected. [`Self::advance`] goes on with them afterwards.
    pub is_paused: bool,
    pub clock: CameraClock<Picture>,
    reader: FrameReader,
    /// What the grid has settled, behind a frame that waits for its boxes.
    waiting: VecDeque<Sampled<Picture>>,
    /// The stamp of the newest frame.
    camera_time: Option<Stamp>,
    /// The PNGs of the open window, and those of the windows that wait to be polled. `None` when nobody wants them.
    open_images: Option<Vec<CompressedImage>>,
    closed_images: VecDeque<Vec<CompressedImage>>,
    /// How many of `open_images` have been given as a first part.
    given_early: usize,
    /// Whether the open window has a frame for a model that nobody has been given yet.
    has_a_new_slot: bool,
    last_gaps: Vec<Gap>,
    /// Whether the recording has ended, as a live camera never does.
    has_ended: bool,
}

impl Grounder {
    pub fn new(pack: &Arc<Pack>, heading: Heading, joints: JointReader, keeps_frames: bool) -> Self {
        Self {
            pack: Arc::clone(pack),
            grid: Grid::new(pack.spec().tick),
            perception: Perception::new(Arc::clone(pack.classes()), pack.spec().tick, pack.digest(), heading),
            robot: RobotFeed::new(joints),
            camera: FixedCamera::new(false),
            demonstration: None,
            is_paused: false,
            clock: CameraClock::new(pack.spec().tick.stride()),
            reader: FrameReader::default(),
            waiting: VecDeque::new(),
            camera_time: None,
            open_images: keeps_frames.then(Vec::new),
            closed_images: VecDeque::new(),
            given_early: 0,
            has_a_new_slot: false,
            last_gaps: vec![],
            has_ended: false,
        }
    }

    /// A driver's picture. If its stamp is a surprise, it waits for the next.
    pub fn handle_picture(&mut self, picture: Picture, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        let Ok(stamp) = picture.stamp() else {
            log::warn!("an image has no whole header, and is left out");
            return Ok(());
        };
        let believed = self.clock.handle(stamp, picture);
        for stamp in self.clock.take_left_out() {
            log::warn!("the frame stamped {stamp} is left out, as that does not fit the stamps around it");
        }
        believed?.into_iter().try_for_each(|frame| self.sample(frame))?;
        self.advance(source)
    }

    /// A picture that gamma has stamped itself.
    pub fn handle_own_picture(&mut self, picture: Picture, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        self.handle_picture(picture, source)?;
        self.release_the_waiting_picture()?;
        self.advance(source)
    }

    /// An earlier run's window, which comes after its frames.
    pub fn handle_recorded(&mut self, window: Window, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        self.release_the_waiting_picture()?;
        self.perception.handle_recorded(window);
        self.advance(source)
    }

    fn release_the_waiting_picture(&mut self) -> Result<()> {
        self.clock.release().map_or(Ok(()), |frame| self.sample(frame))
    }

    fn sample(&mut self, (stamp, picture): (Stamp, Picture)) -> Result<()> {
        if let Some(demonstration) = self.demonstration.take() {
            self.grid.start_execution(ExecutionStart::At(stamp + demonstration));
        }
        // A phase's first frame tells what is on the bench, so the phase waits for a whole one.
        if self.grid.opens_phase(stamp) && self.reader.read(stamp, &picture)?.is_none() {
            self.waiting.push_back(Sampled::Missing);
            return Ok(());
        }
        self.grid.handle_frame(stamp, picture);
        self.camera_time = self.camera_time.max(Some(stamp));
        Ok(())
    }

    /// Goes on with the sampled frames, as far as their boxes are known. Call it when the source has had a message.
    pub fn advance(&mut self, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        self.detect(source, self.camera_time)
    }

    pub fn handle_joints(&mut self, state: &JointState) -> Result<()> {
        let reading = self.robot.read_joints(state)?;
        self.pass_on_width(state.header.stamp, reading.gripper_width);
        if let Some(hand) = reading.hand {
            let root = self.robot.joints.hand_link().and_then(|link| self.camera.root_of(link));
            self.handle_hand(state.header.stamp, &root.unwrap_or_default(), hand);
        }
        Ok(())
    }

    /// In metres.
    pub fn handle_width(&mut self, stamp: Stamp, width: f64) {
        let trusted = self.robot.trusts(stamp, width).then_some(width);
        self.pass_on_width(stamp, trusted);
    }

    fn pass_on_width(&mut self, stamp: Stamp, width: Option<f64>) {
        if let Some(width) = width {
            self.perception.handle_gripper(stamp, width);
        } else if self.robot.are_fingers_at_zero() {
            self.perception.do_without(Input::Gripper);
        }
    }

    pub fn handle_pose(&mut self, PoseStamped { header, pose }: &PoseStamped) {
        if self.robot.accepts_pose(header.stamp, pose) {
            self.handle_hand(header.stamp, &header.frame_id, *pose);
        } else if self.robot.poses.are_refuted() {
            self.perception.do_without(Input::Hand);
        }
    }

    fn handle_hand(&mut self, stamp: Stamp, frame: &str, hand: Pose) {
        self.perception.handle_hand_point(stamp, self.camera.pixel(frame, hand.position, self.pack.spec().frame));
        self.perception.handle_hand(stamp, hand);
    }

    /// Every frame up to `stamp` has been given, so those that are lacking are lost.
    pub fn pass_time(&mut self, stamp: Stamp, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        self.clock.pass_time(stamp);
        self.grid.pass_time(stamp);
        self.camera_time = self.camera_time.max(Some(stamp));
        self.advance(source)
    }

    /// As [`Self::flush`], at a recording's end. Its last window is cut short, and that is no fault.
    pub fn finish(&mut self, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        self.has_ended = true;
        self.flush(source)?;
        self.reader.finish()
    }

    /// The camera has stopped, so the open window gets no more frames, and no frame waits any longer for its boxes.
    pub fn flush(&mut self, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        self.release_the_waiting_picture()?;
        self.grid.flush(self.perception.newest_state());
        self.detect(source, None)
    }

    /// `now` is on any steady clock. A window waits for the robot's state for up to `timeout` on it.
    pub fn poll(&mut self, now: Duration, timeout: Duration) -> Option<(Window, Frames)> {
        let was_refuted = self.perception.is_calibration_refuted();
        let window = self.perception.poll(now, timeout)?;
        if self.perception.is_calibration_refuted() && !was_refuted {
            log::warn!(
                "the camera's calibration puts the hand where the picture shows none. The detector's boxes stand in \
                 for it, and a hidden hand may be missed; calibrate the camera again"
            );
        }
        let is_cut_short = self.has_ended && Some(window.tick.end) >= self.camera_time;
        if !is_cut_short {
            self.warn_of_gaps(&window);
        }
        let frames = Frames { tick: window.tick.clone(), images: self.closed_images.pop_front().unwrap_or_default() };
        Some((window, frames))
    }

    /// The open window's frames, once it lacks only its last, so that few remain to be sent when its subgoal is waited
    /// for. [`Self::poll`] then gives only the rest.
    pub fn poll_first_part(&mut self) -> Option<Frames> {
        if self.given_early > 0 {
            return None;
        }
        let (images, spec) = (self.open_images.as_ref()?, self.pack.spec().tick);
        let (tick, start) = self.perception.open_tick()?;
        let seconds_left = spec.seconds - images.last()?.header.stamp.seconds_since(start);
        let frames_left = seconds_left / spec.frame_stride * f64::from(spec.frames_a_stride());
        if frames_left.round() > 1.0 {
            return None;
        }
        self.given_early = images.len();
        Some(Frames { tick, images: images.clone() })
    }

    /// The window that is being filled, if it has gained a frame that a model will be shown.
    pub fn poll_open_window(&mut self) -> Option<OpenWindow> {
        if !mem::take(&mut self.has_a_new_slot) {
            return None;
        }
        let window = self.perception.open_window()?;
        let shown = window.views_at(self.pack.spec().tick.stride());
        let is_shown = |image: &&CompressedImage| shown.iter().any(|view| view.stamp == image.header.stamp);
        let images = self.open_images.as_ref()?.iter().filter(is_shown).cloned().collect();
        Some(OpenWindow { window, images })
    }

    fn warn_of_gaps(&mut self, window: &Window) {
        let is_new = |gap: &&Gap| self.last_gaps.iter().all(|last| last.input != gap.input);
        let offset = self.robot.take_offset(self.camera_time.unwrap_or(window.tick.end));
        for gap in window.gaps.iter().filter(is_new) {
            match (gap.input, offset, self.robot.joints.joints_without_gripper()) {
                (Input::Gripper | Input::Hand, Some(offset), _) => log::warn!(
                    "{gap}. The robot's state comes, but {}, so it fits no frame; stamp both by one clock",
                    offset_in_words(offset)
                ),
                (Input::Gripper, _, Some(joints)) => log::warn!(
                    "none of the joints {} is a known gripper's. Grasps are read from pixels, and may be missed, \
                     until you name a robot file; see docs/robots.md",
                    joints.join(", ")
                ),
                _ => log::warn!(
                    "{} tick {}: {gap}. The window goes on without them, and may miss an event",
                    window.tick.phase,
                    window.tick.number
                ),
            }
        }
        self.last_gaps.clone_from(&window.gaps);
    }

    /// With no `camera_time` the camera has stopped, and no frame waits for its boxes.
    fn detect(&mut self, source: &mut (impl BoxSource + ?Sized), camera_time: Option<Stamp>) -> Result<()> {
        self.waiting.extend(iter::from_fn(|| self.grid.poll()));
        while let Some(sampled) = self.waiting.pop_front() {
            let duty = match (&sampled, self.waiting.front()) {
                (Sampled::Between(..), _) => Duty::Between,
                // Window 0 holds a phase's first frame alone.
                (_, Some(Sampled::WindowEnd(end))) if end.number == 0 => Duty::OpensPhase,
                _ => Duty::FillsSlot,
            };
            match sampled {
                Sampled::Frame(stamp, _) | Sampled::Between(stamp, _)
                    if camera_time.is_some_and(|now| self.is_paused || source.awaits(stamp, duty, now)) =>
                {
                    self.waiting.push_front(sampled);
                    break;
                }
                Sampled::Frame(stamp, picture) => {
                    let shot = self.shot(stamp, duty, &picture, source)?;
                    self.has_a_new_slot = shot.is_some();
                    self.perception.handle_slot(shot);
                }
                Sampled::Between(stamp, picture) => {
                    if let Some(shot) = self.shot(stamp, duty, &picture, source)? {
                        self.perception.handle_between(shot);
                    }
                }
                Sampled::Missing => self.perception.handle_slot(None),
                Sampled::WindowEnd(end) => {
                    self.has_a_new_slot = false;
                    if let Some(images) = &mut self.open_images {
                        self.closed_images.push_back(mem::take(images).split_off(mem::take(&mut self.given_early)));
                    }
                    self.perception.handle_window_end(end);
                }
            }
        }
        Ok(())
    }

    fn shot(
        &mut self,
        stamp: Stamp,
        duty: Duty,
        picture: &Picture,
        source: &mut (impl BoxSource + ?Sized),
    ) -> Result<Option<Shot>> {
        let Some(decoded) = self.reader.read(stamp, picture)? else { return Ok(None) };
        let sample = Sample { stamp, duty, picture_size: decoded.dimensions() };
        let frame = fit(decoded, self.pack.spec().frame)?;
        // A window's last frame is waited for, so it is encoded while it is detected.
        let mut png = None;
        let boxes = rayon::in_place_scope(|scope| {
            if self.open_images.is_some() {
                scope.spawn(|_| png = Some(decode::to_png(&frame)));
            }
            source.boxes(sample, &frame)
        });
        let Some(Boxes { detections, mut faint }) = boxes? else { return Ok(None) };
        ensure!(
            detections.len() <= MAX_BOXES,
            "the frame stamped {stamp} has over {MAX_BOXES} objects, which is the most that are tracked. Clear the bench, \
             or have the detector find less: raise `min_score` or `min_pixels`, or narrow a `color`"
        );
        faint.truncate(MAX_BOXES);
        if let Some((images, png)) = self.open_images.as_mut().zip(png) {
            let header = Header { stamp, frame_id: CAMERA.into() };
            images.push(CompressedImage { header, format: "png".into(), data: png? });
        }
        let picture = Some(Thumbnail::new(&frame, frame.width() as usize));
        Ok(Some(Shot { view: View { camera: CAMERA.into(), stamp, detections }, faint, picture }))
    }
}
