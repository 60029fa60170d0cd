//! One served episode: requests become stamped inputs, and those windows.

use std::{iter, time::Duration};

use anyhow::{Context, Result, ensure};
use gamma_arm::JointReader;
use gamma_catalog::PackFolder;
use gamma_grounding::{detector::Detector, grounder::Grounder, picture::Picture};
use gamma_storage::messages::Frames;
use gamma_world::{
    perception::{ExecutionStart, Heading, LONGEST_GAP},
    sampling::FrameSpec,
    stamp::Stamp,
    window::{Notice, RobotSample, Window},
};

use super::protocol::{self, MAX_FRAMES, Reset, Tick};

/// What a request holds, checked whole before any of it is used.
pub struct Inputs {
    pictures: Vec<Picture>,
    states: Vec<RobotSample>,
    step: u32,
}

pub struct Episode {
    pub id: String,
    pub instruction: String,
    /// Step 0.
    pub execution_start: Stamp,
    /// The last that a request was at.
    pub step: u32,
    control_step: Duration,
    frame_stride: Duration,
    frame: FrameSpec,
    grounder: Grounder,
}

impl Episode {
    /// With the demonstration and the execution's first frame.
    pub fn new(
        reset: Reset,
        heading: Heading,
        pack: &PackFolder,
        control_step: Duration,
        keeps_frames: bool,
    ) -> Result<(Self, Inputs)> {
        let control_step = reset.control_step(control_step)?;
        let (demonstration, stride) = (reset.demo_frames.unwrap_or_default(), reset.demo_stride.unwrap_or(1));
        let (count, apart) = (demonstration.len(), control_step * stride.into());
        ensure!(count <= MAX_FRAMES, "`demo_frames` has {count} frames, and the limit is {MAX_FRAMES}");
        ensure!(stride > 0 && apart <= LONGEST_GAP, "`demo_stride` is 1 or more, and spans {LONGEST_GAP:?} at most");

        let first = Stamp(jiff::Timestamp::now().as_nanosecond().try_into()?);
        let execution_start = first + apart * count as u32;
        let shown = (0..).zip(&demonstration).filter_map(|(at, frame)| {
            Some(protocol::picture(frame.as_ref()?, first + apart * at).with_context(|| format!("`demo_frames[{at}]`")))
        });
        let current = iter::once_with(|| protocol::picture(&reset.cur_frame, execution_start).context("`cur_frame`"));
        let inputs = Inputs { pictures: shown.chain(current).collect::<Result<_>>()?, states: vec![], step: 0 };

        let id = heading.episode.clone();
        let mut grounder = Grounder::new(&pack.pack, heading, JointReader::new(vec![]), keeps_frames);
        grounder.grid.start_execution(ExecutionStart::At(execution_start));
        let (instruction, frame_stride) = (reset.instruction, pack.pack.spec().tick.stride());
        let frame = pack.pack.spec().frame;
        Ok((Self { id, instruction, execution_start, step: 0, control_step, frame_stride, frame, grounder }, inputs))
    }

    pub fn inputs(&self, Tick { frames, frame_stride, step, states }: &Tick) -> Result<Inputs> {
        let (last, count) = (self.step, frames.len());
        ensure!(*step >= last, "`step` went back from {last} to {step}; POST /reset begins a new episode");
        let passed = self.control_step * (step - last);
        ensure!(passed <= LONGEST_GAP, "`step` jumped by {passed:?}, and the limit is {LONGEST_GAP:?}");
        ensure!((1..=MAX_FRAMES).contains(&count), "`frames` has {count} frames, and takes 1 to {MAX_FRAMES}");
        let apart = frame_stride.map_or(self.frame_stride, |steps| self.control_step * steps.into());
        ensure!(
            !apart.is_zero() && apart <= LONGEST_GAP,
            "`frame_stride` is 1 or more, and spans {LONGEST_GAP:?} at most"
        );

        let (known, end) = (self.stamp_of(last), self.stamp_of(*step));
        let mut pictures = vec![];
        for (at, frame) in frames.iter().enumerate() {
            let Some(frame) = frame else { continue };
            let stamp = end - apart * (count - 1 - at) as u32;
            let picture = protocol::picture(frame, stamp).with_context(|| format!("`frames[{at}]`"))?;
            pictures.extend((stamp > known).then_some(picture));
        }
        let states = states.as_deref().unwrap_or_default();
        let state = |(at, state): (usize, &protocol::State)| {
            let stamp = end - self.control_step * (states.len() - 1 - at) as u32;
            let hand_point = state.hand_point(self.frame);
            let sample =
                || anyhow::Ok(RobotSample { stamp, hand: state.hand()?, gripper_width: state.width()?, hand_point });
            sample().with_context(|| format!("`states[{at}]`"))
        };
        Ok(Inputs { pictures, states: states.iter().enumerate().map(state).collect::<Result<_>>()?, step: *step })
    }

    /// The windows that these inputs close.
    pub fn ground(&mut self, inputs: Inputs, detector: &mut dyn Detector) -> Result<Vec<(Window, Frames)>> {
        self.step = inputs.step;
        for RobotSample { stamp, hand, gripper_width: width, hand_point } in inputs.states {
            self.grounder.perception.handle_hand_point(stamp, hand_point);
            hand.into_iter().for_each(|hand| self.grounder.perception.handle_hand(stamp, hand));
            width.into_iter().for_each(|width| self.grounder.handle_width(stamp, width));
        }
        for picture in inputs.pictures {
            self.grounder.handle_own_picture(picture, detector)?;
        }
        // No later request brings an earlier frame, so a window that lost its last ones need not wait for them.
        self.grounder.pass_time(self.stamp_of(self.step), detector)?;
        Ok(iter::from_fn(|| self.grounder.poll(Duration::ZERO, Duration::ZERO)).collect())
    }

    /// It goes into the next window.
    pub fn notify(&mut self, notice: Notice) {
        self.grounder.perception.handle_notice(notice);
    }

    /// The nearest that is still to come.
    pub fn step_at(&self, stamp: Stamp) -> u32 {
        let steps = stamp.seconds_since(self.execution_start) / self.control_step.as_secs_f64();
        (steps.round() as u32).max(self.step + 1)
    }

    fn stamp_of(&self, step: u32) -> Stamp {
        self.execution_start + self.control_step * step
    }
}
