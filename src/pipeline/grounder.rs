//! One episode's grounding: a robot's messages go in, and windows come out.

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use gamma_arm::JointReader;
use gamma_memory::{
    pack::Pack,
    perception::{Grid, Heading, Perception, Sampled},
    stamp::Stamp,
    window::{Gap, Input, View, Window},
};
use gamma_storage::messages::{CompressedImage, Frames, Header, JointState, PoseStamped};
use gamma_vision::{decode, fit::fit};

use crate::{detector::Detector, picture::Picture};

/// The name that views give the one camera that the memory stage reads.
const CAMERA: &str = "front";
/// A USB camera does drop a broken JPEG now and then. This many in a row is no accident.
const MAX_UNREADABLE_FRAMES: u32 = 5;

pub struct Grounder {
    pack: Arc<Pack>,
    pub grid: Grid<Picture>,
    pub perception: Perception,
    pub joints: JointReader,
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
            perception: Perception::new(Arc::clone(pack), heading),
            joints,
            open_images: keeps_frames.then(Vec::new),
            closed_images: VecDeque::new(),
            unreadable: None,
            last_gaps: vec![],
        }
    }

    pub fn handle_picture(&mut self, picture: Picture, detector: &mut dyn Detector) -> Result<()> {
        self.grid.handle_frame(picture.stamp()?, picture)?;
        self.detect(detector)
    }

    pub fn handle_joints(&mut self, state: &JointState) -> Result<()> {
        let reading = self.joints.read(&state.name, &state.position)?;
        reading.gripper_width.into_iter().for_each(|width| self.perception.handle_gripper(state.header.stamp, width));
        reading.hand.into_iter().for_each(|hand| self.perception.handle_hand(state.header.stamp, hand));
        Ok(())
    }

    pub fn handle_pose(&mut self, pose: &PoseStamped) {
        self.perception.handle_hand(pose.header.stamp, pose.pose);
    }

    /// The camera has stopped, so the open window gets no more frames.
    pub fn flush(&mut self, detector: &mut dyn Detector) -> Result<()> {
        self.grid.flush(self.perception.newest_state());
        self.detect(detector)
    }

    /// `now` is on any steady clock. A window waits for the robot's state for up to `timeout` on it.
    pub fn poll(&mut self, now: Duration, timeout: Duration) -> Option<(Window, Frames)> {
        let window = self.perception.poll(now, timeout)?;
        let is_new = |gap: &&Gap| self.last_gaps.iter().all(|last| last.input != gap.input);
        for gap in window.gaps.iter().filter(is_new) {
            match self.joints.joints_without_gripper().filter(|_| gap.input == Input::Gripper) {
                Some(joints) => log::warn!(
                    "none of the joints {} is a known gripper's. Grasps are read from pixels, and may be missed, \
                     until you name a robot file; see docs/robots.md",
                    joints.join(", ")
                ),
                None => log::warn!(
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

    fn detect(&mut self, detector: &mut dyn Detector) -> Result<()> {
        while let Some(sampled) = self.grid.poll() {
            match sampled {
                Sampled::Frame(stamp, picture) => {
                    let view = self.view(stamp, &picture, detector)?;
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

    fn view(&mut self, stamp: Stamp, picture: &Picture, detector: &mut dyn Detector) -> Result<Option<View>> {
        let frame = match (picture.decode(), &mut self.unreadable) {
            (Err(error), Some(unreadable)) if *unreadable + 1 < MAX_UNREADABLE_FRAMES => {
                *unreadable += 1;
                log::warn!("the frame stamped {stamp} is left out: {error:#}");
                return Ok(None);
            }
            (decoded, _) => {
                fit(decoded.with_context(|| format!("cannot read the frame stamped {stamp}"))?, self.pack.spec().frame)?
            }
        };
        self.unreadable = Some(0);
        if let Some(images) = &mut self.open_images {
            let header = Header { stamp, frame_id: CAMERA.into() };
            images.push(CompressedImage { header, format: "png".into(), data: decode::to_png(&frame)? });
        }
        Ok(Some(View { camera: CAMERA.into(), stamp, detections: detector.detect(&frame)? }))
    }
}
