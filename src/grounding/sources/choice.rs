//! The flags that name a bag's topics.

use anyhow::{Result, bail, ensure};
use gamma_storage::{bag::Bag, messages::Detection2DArray};
use gamma_text::suggestion;
use gamma_world::window::{Input, Window};

/// Topics that the user has named. An empty name means none, and the rest are looked for.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Choice {
    /// The camera, if the bag has several
    #[arg(long = "image-topic", value_name = "TOPIC")]
    pub image: Option<String>,
    /// The joint states to read; '' for none [default: all]
    #[arg(long = "joint-topic", value_name = "TOPIC")]
    pub joints: Vec<String>,
    /// The hand's pose; '' for none [default: the one whose name says so]
    #[arg(long = "pose-topic", value_name = "TOPIC")]
    pub pose: Option<String>,
    /// The Detection2DArray topic of `--detector topic`, if the bag has several
    #[arg(long = "detections-topic", value_name = "TOPIC")]
    pub detections: Option<String>,
}

impl Choice {
    /// A bag of gamma's own has the robot's state in its windows, so what is not wanted is taken out of those.
    pub fn leave_out_of(&self, window: &mut Window) {
        if self.joints == [""] {
            window.robot.iter_mut().for_each(|sample| sample.gripper_width = None);
            window.gaps.retain(|gap| gap.input != Input::Gripper);
        }
        if self.pose.as_deref() == Some("") {
            window.robot.iter_mut().for_each(|sample| (sample.hand, sample.hand_point) = (None, None));
            window.gaps.retain(|gap| gap.input != Input::Hand);
        }
    }

    /// Apart from the other sources, as a bag may hold any number of these while another detector runs.
    pub fn find_detections<'a>(&self, bag: &'a Bag) -> Result<Option<&'a str>> {
        let found = bag.topics_of::<Detection2DArray>();
        one_of(&found, self.detections.as_deref(), "Detection2DArray", "--detections-topic")
    }
}

pub fn one_of<'a>(found: &[&'a str], named: Option<&str>, kind: &str, flag: &str) -> Result<Option<&'a str>> {
    match named {
        Some("") => Ok(None),
        Some(name) => match found.iter().find(|topic| topic.trim_start_matches('/') == name.trim_start_matches('/')) {
            Some(topic) => Ok(Some(topic)),
            None => bail!("the bag has no {kind} topic `{name}`; {}", suggestion(name, found.iter().copied())),
        },
        None => {
            ensure!(
                found.len() < 2,
                "the bag has {} {kind} topics. Name one with {flag}:\n  {}",
                found.len(),
                found.join("\n  ")
            );
            Ok(found.first().copied())
        }
    }
}
