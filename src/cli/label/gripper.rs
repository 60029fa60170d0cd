//! Which of a data set's numbers are the gripper's, and what width they stand for. A data set does not say their unit,
//! or which end is open.

use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::Args;
use gamma_arm::{Robot, robot::Gripper};
use gamma_lerobot::{DataSet, State};
use gamma_text::suggestion;

/// In metres, for a gripper of which only its travel is known. It sets how small a change still counts as a stroke.
const USUAL_OPEN_WIDTH: f64 = 0.08;
/// lerobot calibrates the SO-100's and the SO-101's jaw from 0, closed, to 100.
const SO_ARMS: [&str; 5] = ["so100", "so101", "so_follower", "so100_follower", "so101_follower"];
const SO_GRIPPER: &str = "gripper=0..100";
/// What lerobot adds to a motor's name for its position.
const POSITION_SUFFIX: &str = ".pos";

#[derive(Args)]
pub struct GripperFlags {
    /// The gripper's number in the state, and its values when closed and open, as in gripper=1..0. `none` reads grasps
    /// from pixels [default: by --robot]
    #[arg(long, value_name = "NAME=CLOSED..OPEN", conflicts_with = "robot")]
    gripper: Option<Named>,
    /// A bundled robot's name, or a robot file. auto goes by the names in the state
    #[arg(long, default_value = "auto")]
    robot: String,
}

#[derive(Clone)]
enum Named {
    None,
    Joint(Gripper),
}

impl FromStr for Named {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "none" {
            return Ok(Self::None);
        }
        let parse = || {
            let (name, travel) = text.rsplit_once('=')?;
            let (closed, open) = travel.split_once("..")?;
            let (closed, open): (f64, f64) = (closed.trim().parse().ok()?, open.trim().parse().ok()?);
            (open - closed).is_normal().then(|| Gripper::of_one_joint(name.trim(), closed, open, USUAL_OPEN_WIDTH))
        };
        parse().map(Self::Joint).ok_or("give a name and two different numbers, as in gripper=1..0, or none")
    }
}

pub struct GripperState {
    pub state: State,
    /// The one whose gripper is in the state, or none.
    pub robots: Vec<Robot>,
}

impl GripperState {
    pub fn find(data_set: &DataSet, flags: &GripperFlags) -> Result<Self> {
        let is_auto = flags.gripper.is_none() && flags.robot == "auto";
        let by_type = (is_auto && SO_ARMS.contains(&data_set.robot_type())).then(|| SO_GRIPPER.parse().ok()).flatten();
        let mut state = State::of(data_set);
        let mut robots = match flags.gripper.clone().or(by_type) {
            Some(Named::None) => return Ok(Self { state, robots: vec![] }),
            Some(Named::Joint(gripper)) => vec![Robot::with_only(gripper)],
            None => gamma_catalog::robots(&flags.robot)?,
        };
        let wanted: Vec<String> = robots.iter().flat_map(|robot| robot.gripper.joints.clone()).collect();
        for name in &mut state.names {
            if let Some(motor) = name.strip_suffix(POSITION_SUFFIX).filter(|motor| wanted.iter().any(|it| it == motor))
            {
                *name = motor.into();
            }
        }
        robots.retain(|robot| robot.gripper.joints.iter().any(|joint| state.names.contains(joint)));
        robots.truncate(1);
        if robots.is_empty() {
            let names = || state.names.iter().map(String::as_str);
            ensure!(is_auto, "the data set's state has no `{}`; {}", wanted[0], suggestion(&wanted[0], names()));
            log::warn!(
                "no known gripper is among the state's numbers ({}). Grasps are read from pixels, and may be missed; \
                 name it with --gripper NAME=CLOSED..OPEN",
                names().collect::<Vec<_>>().join(", ")
            );
        }
        Ok(Self { state, robots })
    }

    pub fn in_words(&self) -> String {
        let Some(Robot { gripper, .. }) = self.robots.first() else { return "none".into() };
        let (closed, open) = (gripper.position(true), gripper.position(false));
        format!("{}={closed}..{open}, {} m wide", gripper.joints.join("+"), gripper.open_width())
    }
}
