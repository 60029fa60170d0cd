//! The flags of every command that grounds a bag.

use gamma_world::detector::DetectorKind;
use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Args;
use gamma_catalog::PackFolder;
use gamma_grounding::{box_source::DetectorOrTopic, replay::Replay, sources::Choice, speed::Speed};
use gamma_storage::setup::Setup;

use crate::models::Models;

/// How to read a bag.
#[derive(Args)]
pub struct Reading {
    /// When the demonstration ends, from the first image [default: there is none]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub execution_start: Option<Duration>,
    /// compact, color, sam3 or topic [default: the pack's]
    #[arg(long)]
    pub detector: Option<DetectorKind>,
    #[command(flatten)]
    pub speed: Speed,
    #[command(flatten)]
    topics: Choice,
    /// A bundled robot's name, or a robot file. auto goes by the gripper's joint names
    #[arg(long, default_value = "auto")]
    robot: String,
    /// Gives the hand's pose from the joints, if the bag has neither a pose nor a robot_description
    #[arg(long, value_name = "FILE")]
    urdf: Option<PathBuf>,
    #[command(flatten)]
    pub models: Models,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().map_err(|_| "give a number of seconds, such as 8.4")?;
    Duration::try_from_secs_f64(seconds).map_err(|_| "give 0 seconds or more")
}

impl Reading {
    pub fn detector(&self, pack: &PackFolder) -> Result<(DetectorOrTopic, Setup)> {
        self.models.detector_or_topic(self.detector, pack)
    }

    /// With grounding's setup, for a record.
    pub fn replay(&self, pack: &PackFolder, instruction: &str, keeps_frames: bool) -> Result<(Replay, Setup)> {
        pack.pack.task(instruction)?;
        self.replay_of_any(pack, keeps_frames)
            .map(|(replay, setup)| (Replay { instruction: instruction.into(), ..replay }, setup))
    }

    /// With no instruction yet.
    pub fn replay_of_any(&self, pack: &PackFolder, keeps_frames: bool) -> Result<(Replay, Setup)> {
        let robots = gamma_catalog::robots(&self.robot)?;
        let urdf = self.urdf.as_deref().map(gamma_catalog::urdf).transpose()?;
        let (detector, setup) = self.detector(pack)?;
        let replay = Replay {
            pack: pack.clone(),
            instruction: String::new(),
            execution_start: self.execution_start.unwrap_or_default(),
            topics: self.topics.clone(),
            robots,
            urdf,
            detector,
            keeps_frames,
        };
        Ok((replay, setup))
    }
}
