//! Grounding a bag, as fast as it can be read.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use gamma_arm::{JointReader, Robot};
use gamma_catalog::PackFolder;
use gamma_storage::{
    bag::{Bag, Record},
    cdr::Message,
    messages::{Frames, JointState, Text},
};
use gamma_world::{
    perception::{ClockError, Heading, LONGEST_GAP},
    window::{Input, Phase, Window},
};

use crate::{
    box_source::DetectorOrTopic,
    calibration::is_named_rectified,
    grounder::Grounder,
    outside::Timeouts,
    sources::{Choice, Sources},
};

/// How much later than a window's last frame the robot's state for it may have been logged.
const STATE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Replay {
    pub pack: PackFolder,
    pub detector: DetectorOrTopic,
    pub instruction: String,
    /// From the first image. Zero means that there is no demonstration.
    pub execution_start: Duration,
    pub topics: Choice,
    pub robots: Vec<Robot>,
    /// Stands in for the bag's `robot_description`.
    pub urdf: Option<String>,
    pub keeps_frames: bool,
}

impl Replay {
    /// Gives each window to `visit`, with its frames if they are kept.
    pub fn run(&mut self, bag: &Bag, mut visit: impl FnMut(Window, Frames) -> Result<()>) -> Result<()> {
        let sources = Sources::find(bag, &self.topics, &self.robots)?;
        log::info!("{}", sources.in_words());
        let detections = self.prepare_topic_detector(bag, &sources)?;
        let mut feed =
            Feed { grounder: self.grounder(&sources), sources: &sources, detections, joint_topics: HashMap::new() };
        let mut last_phase = None;
        let mut drain = |grounder: &mut Grounder, now, timeout| {
            while let Some((window, frames)) = grounder.poll(now, timeout) {
                last_phase = Some(window.tick.phase);
                visit(window, frames)?;
            }
            anyhow::Ok(())
        };
        let topics: Vec<&str> = sources.topics().into_iter().chain(detections).collect();
        let read = bag.read(&topics, |record| {
            let topic = record.topic;
            let now = Duration::from_nanos(record.log_time.0.max(0) as u64);
            let awaits_window = sources.windows.is_some_and(|windows| windows != topic);
            feed.handle(record, self).with_context(|| format!("on {topic}"))?;
            // A recorded window comes after its frames, with the rest of its inputs.
            if awaits_window { Ok(()) } else { drain(&mut feed.grounder, now, STATE_TIMEOUT) }
        });
        // What came before a jump of the clock is sound, and is shown before the replay fails.
        let jump = match read {
            Err(error)
                if matches!(error.downcast_ref(), Some(ClockError::JumpedBack(_) | ClockError::JumpedAhead(_))) =>
            {
                Some(error.context("the rest of the bag is not read"))
            }
            read => read.map(|()| None)?,
        };
        feed.grounder.finish(&mut self.detector)?;
        if let Some(topic) = self.detector.as_topic() {
            topic.ensure_any_paired()?;
        }
        drain(&mut feed.grounder, Duration::ZERO, Duration::ZERO)?;
        let phase = last_phase.with_context(|| format!("the bag holds no whole image on {}", sources.camera.topic))?;
        if phase == Phase::Demonstration {
            log::warn!("the bag ends before --execution-start, so it is all demonstration and no subgoal is due");
        }
        jump.map_or(Ok(()), Err)
    }

    /// Gives the topic of detections to read, if there is one to read.
    fn prepare_topic_detector<'a>(&mut self, bag: &'a Bag, sources: &Sources) -> Result<Option<&'a str>> {
        let Some(detector) = self.detector.as_topic() else {
            let name = self.detector.kind();
            ensure!(
                self.topics.detections.is_none(),
                "--detections-topic is for the `topic` detector, and the detector is `{name}`; add --detector topic"
            );
            return Ok(None);
        };
        if let Some(topic) = self.topics.find_detections(bag)? {
            detector.begin_episode(topic, Timeouts::default());
            return Ok(Some(topic));
        }
        let windows = sources.windows.context(
            "the `topic` detector needs a vision_msgs/Detection2DArray topic, and the bag has none. Record it with \
             the camera, or name another --detector",
        )?;
        // A recorded window comes after its frames, however long the pack's tick is.
        detector.begin_episode(windows, Timeouts { frame: LONGEST_GAP, ..Timeouts::default() });
        Ok(None)
    }

    fn grounder(&self, sources: &Sources) -> Grounder {
        let heading = Heading {
            episode: "replay".into(),
            instruction: self.instruction.clone(),
            detector: self.detector.kind().to_string(),
        };
        let mut grounder =
            Grounder::new(&self.pack.pack, heading, JointReader::new(self.robots.clone()), self.keeps_frames);
        grounder.camera.is_rectified = is_named_rectified(sources.camera.topic);
        if let Some(urdf) = &self.urdf {
            grounder.camera.handle_description(urdf);
        }
        grounder.demonstration = Some(self.execution_start);
        grounder.robot.left_out.clone_from(&sources.left_out);
        let reads = |input| !sources.joints.is_empty() && !sources.left_out.contains(&input);
        if reads(Input::Gripper) {
            grounder.perception.expect(Input::Gripper);
        }
        if sources.pose.is_some() {
            grounder.perception.expect(Input::Hand);
        } else if let Some(urdf) = &self.urdf
            && reads(Input::Hand)
        {
            grounder.robot.joints.describe(urdf.clone());
            grounder.perception.expect(Input::Hand);
        }
        grounder
    }
}

struct Feed<'a> {
    grounder: Grounder,
    sources: &'a Sources<'a>,
    detections: Option<&'a str>,
    /// The topic that reports each joint.
    joint_topics: HashMap<String, String>,
}

impl Feed<'_> {
    fn handle(&mut self, record: Record, replay: &mut Replay) -> Result<()> {
        let topic = record.topic;
        let Sources { camera, pose, description, camera_info, static_transforms, windows, .. } = self.sources;
        if topic == camera.topic {
            let picture = (camera.wrap)(record.data.into_owned());
            self.grounder.handle_picture(picture, &mut replay.detector)?;
        } else if Some(topic) == *pose {
            if let Some(pose) = whole(&record) {
                self.grounder.handle_pose(&pose);
            }
        } else if Some(topic) == *description {
            if replay.urdf.is_none() {
                let urdf = record.message::<Text>()?.data;
                self.grounder.camera.handle_description(&urdf);
                if pose.is_none() {
                    self.grounder.robot.joints.describe(urdf);
                }
            }
        } else if Some(topic) == *camera_info {
            self.grounder.camera.info = Some(record.message()?);
        } else if Some(topic) == *static_transforms {
            self.grounder.camera.handle_static_transforms(record.message()?);
        } else if Some(topic) == *windows {
            let mut window = record.message()?;
            replay.topics.leave_out_of(&mut window);
            if let (Some(detector), None) = (replay.detector.as_topic(), self.detections) {
                detector.handle_recorded(&window);
            }
            self.grounder.handle_recorded(window, &mut replay.detector)?;
        } else if Some(topic) == self.detections {
            if let Some(detector) = replay.detector.as_topic() {
                detector.handle_message(&record.message()?);
            }
            self.grounder.advance(&mut replay.detector)?;
        } else if let Some(state) = whole(&record) {
            self.handle_joints(topic, &state, replay.urdf.is_some())?;
        }
        Ok(())
    }

    fn handle_joints(&mut self, topic: &str, state: &JointState, has_named_urdf: bool) -> Result<()> {
        if self.sources.joints.len() > 1 {
            for joint in &state.name {
                let other = self.joint_topics.entry(joint.clone()).or_insert_with(|| topic.into());
                ensure!(other == topic, "{other} reports `{joint}` too; name the measured state with --joint-topic");
            }
        }
        match self.grounder.handle_joints(state) {
            Err(error) if has_named_urdf => bail!(error),
            Err(error) => log::warn!("{error:#}. The hand's height is not known, so lifts are judged from pixels"),
            Ok(()) => {}
        }
        Ok(())
    }
}

/// One message of the robot's state, of which the next will do as well.
fn whole<M: Message>(record: &Record) -> Option<M> {
    record.message().inspect_err(|error| log::warn!("a message on {} is left out: {error:#}", record.topic)).ok()
}
