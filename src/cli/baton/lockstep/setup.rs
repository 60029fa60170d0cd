//! What simulated episodes are made of, and the nodes' logic as their default parameters set it up.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use gamma_arm::{
    JointReader, Robot,
    control::Settings,
    embodiment::{Camera, Embodiment},
};
use gamma_episode::{Conductor, Episode, Limits};
use gamma_execution::{defaults, executor::Arbiter};
use gamma_grounding::{detector::Detector, grounder::Grounder};
use gamma_tasks::pack::Pack;
use gamma_world::perception::{ExecutionStart, Heading};

use crate::baton::simulator::{Description, Simulator};

/// The simulator's step, and the executor's cycle.
pub const CYCLE: Duration = Duration::from_millis(20);
pub const CAMERAS: [Camera; 2] = [Camera::Front, Camera::Wrist];
const SPEED_SCALE: f64 = 0.5;

/// What lasts from one episode to the next.
pub struct World {
    pub simulator: Simulator,
    pub pack: Arc<Pack>,
    pub robot: Robot,
    pub embodiment: Arc<Embodiment>,
    pub detector: Box<dyn Detector>,
}

impl World {
    pub(super) fn grounder(&self, description: &Description, episode: &Episode) -> Grounder {
        let mut joints = JointReader::new(vec![self.robot.clone()]);
        joints.describe(description.urdf.clone());
        let heading = Heading {
            episode: episode.id.clone(),
            instruction: episode.instruction.clone(),
            detector: self.detector.kind().to_string(),
        };
        let mut grounder = Grounder::new(&self.pack, heading, joints, false);
        grounder.grid.start_execution(ExecutionStart::NextFrame);
        grounder
    }

    pub(super) fn conductor(&self) -> Conductor {
        Conductor::new(Limits {
            // There are no other processes, whose heartbeats could stop.
            required_nodes: vec![],
            node_timeout: defaults::NODE_TIMEOUT.value,
            stale_after: defaults::stale_after(self.pack.spec().tick),
            max_backlog: defaults::MAX_BACKLOG.value as usize,
            awaits_results: true,
        })
    }

    pub(super) fn arbiter(&self, description: &Description) -> Result<Arbiter<()>> {
        let settings = Settings {
            is_dry_run: false,
            speed_scale: SPEED_SCALE,
            cycle: CYCLE,
            cameras: CAMERAS.into(),
            state_timeout: defaults::STATE_MAX_AGE.value,
            camera_timeout: defaults::CAMERA_MAX_AGE.value,
            subgoal_timeout: defaults::subgoal_timeout(self.pack.spec().tick, defaults::SUBGOAL_MAX_TICKS.value),
            policy_timeout: defaults::CHUNK_MAX_AGE.value,
        };
        let (pack, embodiment) = (Arc::clone(&self.pack), Arc::clone(&self.embodiment));
        let mut arbiter = Arbiter::new(pack, &self.robot, embodiment, settings, defaults::STARTUP_TIMEOUT.value)?;
        arbiter.handle_description(&description.urdf)?;
        for camera in CAMERAS {
            arbiter.cameras.handle_info(&camera, Some(description.camera(&camera)?));
        }
        Ok(arbiter)
    }
}
