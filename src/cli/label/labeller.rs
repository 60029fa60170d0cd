//! One episode through the memory stage.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use gamma_arm::JointReader;
use gamma_catalog::PackFolder;
use gamma_grounding::{detector::Detector, grounder::Grounder, sources::motion::JointMotion};
use gamma_harness::tick::Memory;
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
    /// It fails unless the pack can read it.
    pub fn instruction_of<'a>(&'a self, episode: &'a Episode) -> Result<&'a str> {
        let instruction = match (&self.instruction, &episode.tasks[..]) {
            (Some(instruction), _) | (None, [instruction]) => instruction,
            (None, tasks) => bail!("it has {} instructions, and gamma follows one", tasks.len()),
        };
        self.pack.pack.task(instruction).with_context(|| format!("its instruction {instruction:?} cannot be read"))?;
        Ok(instruction)
    }

    /// A fault of the episode's own makes it unsure. One of a file or a program would come again, and is an error.
    pub fn label(&self, episode: &Episode, detector: &mut dyn Detector, grounding: &Setup) -> Result<Labels> {
        match self.instruction_of(episode).and_then(|it| self.follow(episode, it, detector, grounding)) {
            Err(error) if !error.is::<io::Error>() => Ok(Labels {
                episode_index: episode.index,
                frames: episode.frames,
                instruction: self.instruction.clone().unwrap_or(episode.tasks.join("\n")),
                outcome: Outcome::Unsure,
                reason: format!("{error:#}"),
                subtasks: vec![],
            }),
            labels => labels.with_context(|| format!("episode {}", episode.index)),
        }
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

        let ended = replay::episode(instruction, None, story.last_decision()?);
        let labels = story.labels(instruction)?;
        if let Some((writer, draft)) = writer.zip(draft)
            && labels.outcome != Outcome::Success
        {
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
        log::warn!("episode {}: the gripper is left out, as {why}. Grasps are read from pixels", episode.index);
        Ok(false)
    }
}
