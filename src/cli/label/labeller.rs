//! One episode through the memory stage.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use gamma_arm::JointReader;
use gamma_catalog::PackFolder;
use gamma_grounding::{detector::Detector, grounder::Grounder, sources::motion::JointMotion};
use gamma_harness::tick::{Memory, TickError};
use gamma_lerobot::{
    Camera, Episode,
    copy::{Labels, Outcome},
};
use gamma_storage::{files::Draft, run_record::RunWriter, setup::Setup};
use gamma_world::perception::Heading;

use super::{gripper::GripperState, story::Story};
use crate::{ablation::Ablation, replay};

pub struct Labeller {
    pub pack: PackFolder,
    pub camera: Camera,
    pub gripper: GripperState,
    /// In place of each episode's own.
    pub instruction: Option<String>,
    pub bag_folder: Option<PathBuf>,
}

impl Labeller {
    /// The episode's instruction, and why the pack cannot follow it, if it cannot.
    pub fn instruction_of(&self, episode: &Episode) -> Result<(String, Option<String>)> {
        let tasks = self.instruction.clone().map_or_else(|| episode.tasks(), |given| Ok(vec![given]))?;
        let objection = match &tasks[..] {
            [task] => {
                self.pack.pack.task(task).err().map(|why| format!("its instruction {task:?} cannot be read: {why}"))
            }
            _ => Some(format!("it has {} instructions, and gamma follows one", tasks.len())),
        };
        Ok((tasks.join("\n"), objection))
    }

    /// What the pack cannot follow is unsure. A file that cannot be read is an error, as it may yet be mended.
    pub fn label(&self, episode: &Episode, detector: &mut dyn Detector, grounding: &Setup) -> Result<Labels> {
        let (instruction, objection) = self.instruction_of(episode)?;
        let reason = match objection {
            Some(objection) => objection,
            None => match self.follow(episode, &instruction, detector, grounding) {
                Err(error) if error.is::<TickError>() => format!("{error:#}"),
                labels => return labels,
            },
        };
        let (episode_index, frames) = (episode.index, episode.frames);
        Ok(Labels { episode_index, frames, instruction, outcome: Outcome::Unsure, reason, subtasks: vec![] })
    }

    fn follow(
        &self,
        episode: &Episode,
        instruction: &str,
        detector: &mut dyn Detector,
        grounding: &Setup,
    ) -> Result<Labels> {
        let (pack, name) = (&self.pack.pack, format!("episode_{:06}", episode.index));
        let bag = self.bag_folder.as_ref().map(|folder| folder.join(&name)).filter(|bag| !bag.exists());
        let draft = bag.as_deref().map(Draft::new).transpose()?;
        let heading = Heading { episode: name, instruction: instruction.into(), detector: detector.kind().to_string() };
        let mut grounder = Grounder::new(pack, heading, JointReader::new(self.gripper.robots.clone()), draft.is_some());
        grounder.demonstration = Some(Duration::ZERO);

        let mut story = Story::new(pack, episode);
        let mut setups = vec![grounding.clone()];
        let mut memory = Ablation::default().applied_to(Memory::new(Arc::clone(pack)), &self.pack, &mut setups);
        let mut writer = draft.as_ref().map(|draft| RunWriter::new(&draft.path(), setups));
        let mut tick = |grounder: &mut Grounder| {
            while let Some((window, frames)) = grounder.poll(Duration::ZERO, Duration::ZERO) {
                let record = memory.tick(&window)?;
                writer.as_mut().map(|writer| writer.write_tick(&window, &frames, &record)).transpose()?;
                story.follow(window, record);
            }
            anyhow::Ok(())
        };
        let mut states = self.has_a_live_gripper(episode)?.then(|| self.gripper.state.read(episode)).transpose()?;
        self.camera.read(episode, |_, picture| {
            if let Some(state) = states.as_mut().and_then(Iterator::next) {
                grounder.handle_joints(&state?)?;
            }
            grounder.handle_own_picture(picture, detector)?;
            tick(&mut grounder)
        })?;
        grounder.finish(detector)?;
        tick(&mut grounder)?;

        let mut ended = replay::episode(instruction, None, story.last_decision()?);
        let labels = story.labels(instruction)?;
        if let Some((writer, draft)) = writer.zip(draft)
            && labels.outcome != Outcome::Success
        {
            ended.reason.clone_from(&labels.reason);
            if labels.outcome == Outcome::Failure {
                ended.outcome = gamma_episode::Outcome::Failed;
            }
            writer.finish(&ended, None)?;
            draft.keep()?;
        }
        Ok(labels)
    }

    fn has_a_live_gripper(&self, episode: &Episode) -> Result<bool> {
        if self.gripper.robots.is_empty() {
            return Ok(false);
        }
        let mut motion = JointMotion::new(&self.gripper.robots);
        for state in self.gripper.state.read(episode)? {
            let state = state?;
            motion.add(state.header.stamp, &state);
        }
        let Some(why) = motion.fault_of_gripper() else { return Ok(true) };
        log::warn!(
            "episode {}: the gripper is left out, as {why}. Grasps are read from pixels; check --gripper",
            episode.index
        );
        Ok(false)
    }
}
