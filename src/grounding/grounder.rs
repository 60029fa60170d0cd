//! One episode's grounding: a robot's messages go in, and windows come out.

use std::{collections::VecDeque, iter, mem, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use gamma_arm::JointReader;
use gamma_storage::messages::{CompressedImage, Frames, Header, JointState, PoseStamped};
use gamma_tasks::pack::Pack;
use gamma_vision::{decode, fit::fit};
use gamma_world::{
    perception::{Grid, Heading, Perception, Sampled},
    stamp::Stamp,
    window::{Gap, Input, View, Window},
};

use crate::{box_source::BoxSource, detector::Sample, picture::Picture};

/// The name that views give the one camera that the memory stage reads.
const CAMERA: &str = "front";
/// A USB camera does drop a broken JPEG now and then. This many in a row is no accident.
const MAX_UNREADABLE_FRAMES: u32 = 5;

pub struct Grounder {
    pack: Arc<Pack>,
    pub grid: Grid<Picture>,
    pub perception: Perception,
    pub joints: JointReader,
    /// What the grid has settled, behind a frame that waits for its boxes.
    waiting: VecDeque<Sampled<Picture>>,
    /// The stamp of the newest frame.
    camera_time: Option<Stamp>,
    /// The PNGs of the open window, and those of the windows that wait to be polled. `None` when nobody wants them.
    open_images: Option<Vec<CompressedImage>>,
    closed_images: VecDeque<Vec<CompressedImage>>,
    /// Frames in a row that could not be read. `None` until one could.
    unreadable: Option<u32>,
    last_gaps: Vec<Gap>,
}

impl Grounder {
    pub fn new(pack: &Arc<Pack>, heading: Heading, joints: JointReader, keeps_frames: bool) -> Self {
        Self {
            pack: Arc::clone(pack),
            grid: Grid::new(pack.spec().tick),
            perception: Perception::new(Arc::clone(pack.classes()), pack.digest(), heading),
            joints,
            waiting: VecDeque::new(),
            camera_time: None,
            open_images: keeps_frames.then(Vec::new),
            closed_images: VecDeque::new(),
            unreadable: None,
            last_gaps: vec![],
        }
    }

    pub fn handle_picture(&mut self, picture: Picture, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        let stamp = picture.stamp()?;
        self.grid.handle_frame(stamp, picture)?;
        self.camera_time = self.camera_time.max(Some(stamp));
        self.advance(source)
    }

    /// Goes on with the sampled frames, as far as their boxes are known. Call it when the source has had a message.
    pub fn advance(&mut self, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        self.detect(source, self.camera_time)
    }

    pub fn handle_joints(&mut self, state: &JointState) -> Result<()> {
        let reading = self.joints.read(&state.name, &state.position)?;
        if let Some(width) = reading.gripper_width {
            self.perception.handle_gripper(state.header.stamp, width);
        }
        if let Some(hand) = reading.hand {
            self.perception.handle_hand(state.header.stamp, hand);
        }
        Ok(())
    }

    pub fn handle_pose(&mut self, pose: &PoseStamped) {
        self.perception.handle_hand(pose.header.stamp, pose.pose);
    }

    /// The camera has stopped, so the open window gets no more frames, and no frame waits any longer for its boxes.
    pub fn flush(&mut self, source: &mut (impl BoxSource + ?Sized)) -> Result<()> {
        self.grid.flush(self.perception.newest_state());
        self.detect(source, None)
    }

    /// `now` is on any steady clock. A window waits for the robot's state for up to `timeout` on it.
    pub fn poll(&mut self, now: Duration, timeout: Duration) -> Option<(Window, Frames)> {
        let window = self.perception.poll(now, timeout)?;
        let is_new = |gap: &&Gap| self.last_gaps.iter().all(|last| last.input != gap.input);
        for gap in window.gaps.iter().filter(is_new) {
            match (gap.input, self.joints.joints_without_gripper()) {
                (Input::Gripper, Some(joints)) => log::warn!(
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
        let frames = Frames { tick: window.tick.clone(), images: self.closed_images.pop_front().unwrap_or_default() };
        Some((window, frames))
    }

    /// With no `camera_time` the camera has stopped, and no frame waits for its boxes.
    fn detect(&mut self, source: &mut (impl BoxSource + ?Sized), camera_time: Option<Stamp>) -> Result<()> {
        self.waiting.extend(iter::from_fn(|| self.grid.poll()));
        while let Some(sampled) = self.waiting.pop_front() {
            match sampled {
                Sampled::Frame(stamp, _) if camera_time.is_some_and(|now| source.awaits(stamp, now)) => {
                    self.waiting.push_front(sampled);
                    break;
                }
                Sampled::Frame(stamp, picture) => {
                    let view = self.view(stamp, &picture, source)?;
                    self.perception.handle_view(view);
                }
                Sampled::Missing => self.perception.handle_view(None),
                Sampled::WindowEnd(end) => {
                    self.closed_images.extend(self.open_images.as_mut().map(mem::take));
                    self.perception.handle_window_end(end);
                }
            }
        }
        Ok(())
    }

    fn view(
        &mut self,
        stamp: Stamp,
        picture: &Picture,
        source: &mut (impl BoxSource + ?Sized),
    ) -> Result<Option<View>> {
        let decoded = match (picture.decode(), &mut self.unreadable) {
            (Err(error), Some(unreadable)) if *unreadable + 1 < MAX_UNREADABLE_FRAMES => {
                *unreadable += 1;
                log::warn!("the frame stamped {stamp} is left out: {error:#}");
                return Ok(None);
            }
            (decoded, _) => decoded.with_context(|| format!("cannot read the frame stamped {stamp}"))?,
        };
        self.unreadable = Some(0);
        // Window 0 holds a phase's first frame alone.
        let opens_phase = matches!(self.waiting.front(), Some(Sampled::WindowEnd(end)) if end.number == 0);
        let sample = Sample { stamp, opens_phase, picture_size: decoded.dimensions() };
        let frame = fit(decoded, self.pack.spec().frame)?;
        let Some(detections) = source.boxes(sample, &frame)? else { return Ok(None) };
        if let Some(images) = &mut self.open_images {
            let header = Header { stamp, frame_id: CAMERA.into() };
            images.push(CompressedImage { header, format: "png".into(), data: decode::to_png(&frame)? });
        }
        Ok(Some(View { camera: CAMERA.into(), stamp, detections }))
    }
}
