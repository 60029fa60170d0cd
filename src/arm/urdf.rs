//! A robot's description: its links, and how its joints move.

use anyhow::{Context, Result, bail, ensure};
use urdf_rs::{Joint, JointType};

use crate::robot::Gripper;

#[derive(Clone)]
pub struct Urdf(urdf_rs::Robot);

/// A joint's position is `multiplier` times that of `source`, plus `offset`. One that mimics none is its own source.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Coupling {
    pub source: String,
    pub multiplier: f64,
    pub offset: f64,
}

impl Urdf {
    pub fn parse(description: &str) -> Result<Self> {
        ensure!(!description.contains("<xacro:"), "the robot's description is a xacro file; run xacro on it first");
        Ok(Self(urdf_rs::read_from_string(description).context("the robot's description is no valid URDF")?))
    }

    pub fn links(&self) -> impl Iterator<Item = &str> {
        self.0.links.iter().map(|link| link.name.as_str())
    }

    /// The joints that lead from the root to a link. There are none for the root, or for a name that is no link's.
    pub(crate) fn chain_to<'a>(&'a self, mut link: &'a str) -> Result<Vec<&'a Joint>> {
        let mut chain = vec![];
        while let Some(joint) = self.0.joints.iter().find(|joint| joint.child.link == link) {
            ensure!(chain.len() < self.0.joints.len(), "the URDF's joints form a loop through `{link}`");
            chain.push(joint);
            link = &joint.parent.link;
        }
        chain.reverse();
        Ok(chain)
    }

    /// The link at the top of a link's chain.
    pub fn root_of<'a>(&'a self, link: &'a str) -> Result<&'a str> {
        Ok(self.chain_to(link)?.first().map_or(link, |joint| &joint.parent.link))
    }

    pub(crate) fn is_continuous(&self, joint: &str) -> bool {
        self.joint(joint).is_some_and(|joint| joint.joint_type == JointType::Continuous)
    }

    /// Follows `mimic` elements to the joint that has a motor.
    pub(crate) fn coupling(&self, joint: &str) -> Result<Coupling> {
        let mut coupling = Coupling { source: joint.into(), multiplier: 1.0, offset: 0.0 };
        for _ in 0..=self.0.joints.len() {
            let Some(mimic) = self.joint(&coupling.source).and_then(|joint| joint.mimic.as_ref()) else {
                return Ok(coupling);
            };
            ensure!(
                self.joint(&mimic.joint).is_some(),
                "`{}` mimics `{}`, which is not in the URDF",
                coupling.source,
                mimic.joint
            );
            coupling.offset += coupling.multiplier * mimic.offset.unwrap_or(0.0);
            coupling.multiplier *= mimic.multiplier.unwrap_or(1.0);
            coupling.source.clone_from(&mimic.joint);
        }
        bail!("the URDF's joints mimic each other in a loop through `{joint}`")
    }

    /// A gripper's position is the mean of its joints, which is wrong if one of them mirrors another.
    pub(crate) fn check_gripper(&self, gripper: &Gripper) -> Result<()> {
        for joint in &gripper.joints {
            let Coupling { source, multiplier, offset } = self.coupling(joint)?;
            ensure!(
                (multiplier, offset) == (1.0, 0.0) || !gripper.joints.contains(&source),
                "`{joint}` mimics `{source}` with other numbers, so their mean is no width; \
                 take it out of the robot file's `gripper.joints`"
            );
        }
        Ok(())
    }

    fn joint(&self, name: &str) -> Option<&Joint> {
        self.0.joints.iter().find(|joint| joint.name == name)
    }
}
