//! The executor's parameters, and the files that they name.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use gamma_arm::{
    Robot,
    control::Settings,
    embodiment::{Camera, Embodiment},
    policy::{Client, Patience},
};
use gamma_execution::{
    cameras::CameraModel,
    defaults::{self, Preset},
    executor::Arbiter,
};
use gamma_storage::setup;
use gamma_tasks::pack::Pack;
use r2r::unique_identifier_msgs::msg::UUID;

use super::cameras::{self, BLACK_CAMERAS, CAMERA_TOPICS, DEPTH_TOPIC, WRIST_CAMERA_INFO_TOPIC};
use crate::{
    parameters::{
        self, CAMERA_INFO_TOPIC, GRIPPER_TOPIC, IMAGE_TOPIC, JOINT_TOPIC, PACK, RECTIFIED, ROBOT, STARTUP_TIMEOUT,
        URDF, WRIST_IMAGE_TOPIC,
    },
    ros::{Kind, Parameter, Parameters},
    sensors::Source,
};

const fn seconds(name: &'static str, most: f64, default: Preset<Duration>, description: &'static str) -> Parameter {
    Parameter { name, kind: Kind::Seconds(0.01, most), default: default.text, description }
}

const EMBODIMENT: Parameter =
    Parameter::text("embodiment", "pi05_droid", "A bundled embodiment's name, or an embodiment file.");
pub const POLICY_URL: Parameter = Parameter::text(
    setup::POLICY_URL,
    "ws://127.0.0.1:8000",
    "The openpi server. A key for it is read from `OPENPI_API_KEY`.",
);
const POLICY_NAME: Parameter = Parameter::text(
    setup::POLICY_NAME,
    "",
    "What `gamma runs` calls the policy, such as its checkpoint's name. The server's own metadata is recorded beside it.",
);
const ENABLE_MOTION: Parameter = Parameter::flag(
    "enable_motion",
    false,
    "Whether commands go to the arm. If not, they go to `gamma/dry_run/trajectory` and `gripper`.",
);
const SPEED_SCALE: Parameter = Parameter {
    name: "speed_scale",
    kind: Kind::Number(0.01, 1.0),
    default: "0.25",
    description: "The share of the robot's velocity and acceleration that is used. A hold brakes with all of the latter.",
};
const COMMAND_RATE: Parameter = Parameter {
    name: "command_rate",
    kind: Kind::Count(20, 250),
    default: "100",
    description: "Trajectories a second.",
};
const STATE_MAX_AGE: Parameter = seconds(
    "state_max_age",
    2.0,
    defaults::STATE_MAX_AGE,
    "The arm holds once a joint's or the controller's state is this old, or the gripper's four times as old.",
);
const CAMERA_MAX_AGE: Parameter =
    seconds("camera_max_age", 5.0, defaults::CAMERA_MAX_AGE, "It holds once a camera's last frame is this old.");
const SUBGOAL_MAX_TICKS: Parameter = Parameter {
    name: "subgoal_max_ticks",
    kind: Kind::Count(2, 100),
    default: defaults::SUBGOAL_MAX_TICKS.text,
    description: "It holds once the conductor has been silent for this many of the pack's ticks.",
};
const CHUNK_MAX_AGE: Parameter = seconds(
    "chunk_max_age",
    10.0,
    defaults::CHUNK_MAX_AGE,
    "It holds once the policy has taken this long over a chunk, which is then dropped.",
);
const POLICY_TIMEOUT: Parameter = seconds(
    "policy_timeout",
    600.0,
    defaults::POLICY_TIMEOUT,
    "After this long with no reply, the executor connects anew.",
);
const WARM_UP_TIMEOUT: Parameter = seconds(
    "warm_up_timeout",
    3600.0,
    defaults::WARM_UP_TIMEOUT,
    "The same for a connection's first reply, before which the server may compile.",
);

pub const PARAMETERS: &[&Parameter] = &[
    &PACK,
    &ROBOT,
    &URDF,
    &EMBODIMENT,
    &POLICY_URL,
    &POLICY_NAME,
    &IMAGE_TOPIC,
    &WRIST_IMAGE_TOPIC,
    &CAMERA_TOPICS,
    &BLACK_CAMERAS,
    &DEPTH_TOPIC,
    &CAMERA_INFO_TOPIC,
    &WRIST_CAMERA_INFO_TOPIC,
    &RECTIFIED,
    &STARTUP_TIMEOUT,
    &JOINT_TOPIC,
    &GRIPPER_TOPIC,
    &ENABLE_MOTION,
    &SPEED_SCALE,
    &COMMAND_RATE,
    &STATE_MAX_AGE,
    &CAMERA_MAX_AGE,
    &SUBGOAL_MAX_TICKS,
    &CHUNK_MAX_AGE,
    &POLICY_TIMEOUT,
    &WARM_UP_TIMEOUT,
];

pub struct Setup {
    pub pack: Arc<Pack>,
    pub robot: Robot,
    pub embodiment: Arc<Embodiment>,
    pub settings: Settings,
    pub urdf: Option<String>,
    /// Those whose pictures are read.
    pub cameras: Vec<(Camera, Source)>,
    rectified: Vec<Camera>,
    startup_timeout: Duration,
}

impl Setup {
    /// Also gives the client of the policy, which has yet to connect.
    pub fn load(parameters: &Parameters) -> Result<(Self, Client)> {
        let (pack, robot) = (gamma_catalog::pack(parameters.text(&PACK))?.pack, parameters.text(&ROBOT));
        ensure!(robot != "auto", "an arm is never driven on a guess; set `robot` to a bundled name or a robot file");
        let embodiment = gamma_catalog::embodiment(parameters.text(&EMBODIMENT))?;
        let cameras = cameras::sources(parameters, &embodiment)?;
        let settings = Settings {
            is_dry_run: !parameters.flag(&ENABLE_MOTION),
            speed_scale: parameters.number(&SPEED_SCALE),
            cycle: Duration::from_secs(1) / parameters.count(&COMMAND_RATE),
            cameras: cameras.iter().map(|(camera, _)| camera.clone()).collect(),
            state_timeout: parameters.duration(&STATE_MAX_AGE),
            camera_timeout: parameters.duration(&CAMERA_MAX_AGE),
            subgoal_timeout: defaults::subgoal_timeout(pack.spec().tick, parameters.count(&SUBGOAL_MAX_TICKS)),
            policy_timeout: parameters.duration(&CHUNK_MAX_AGE),
        };
        let patience =
            Patience { first: parameters.duration(&WARM_UP_TIMEOUT), later: parameters.duration(&POLICY_TIMEOUT) };
        let setup = Self {
            pack,
            robot: gamma_catalog::robot(robot)?,
            embodiment: Arc::new(embodiment),
            settings,
            urdf: parameters::urdf(parameters)?,
            cameras,
            rectified: cameras::rectified(parameters),
            startup_timeout: parameters.duration(&STARTUP_TIMEOUT),
        };
        Ok((setup, Client::new(parameters.text(&POLICY_URL), patience)?))
    }

    pub fn camera_model(&self) -> Result<CameraModel> {
        let mut cameras = CameraModel::new(self.pack.spec().frame, &self.robot)?;
        cameras.rectified.clone_from(&self.rectified);
        Ok(cameras)
    }

    pub fn arbiter(&self) -> Result<Arbiter<UUID>> {
        let (pack, embodiment) = (Arc::clone(&self.pack), Arc::clone(&self.embodiment));
        let mut arbiter = Arbiter::new(pack, &self.robot, embodiment, self.settings.clone(), self.startup_timeout)?;
        arbiter.cameras = self.camera_model()?;
        if let Some(urdf) = &self.urdf {
            arbiter.handle_description(urdf)?;
        }
        Ok(arbiter)
    }
}
