//! A robot's description: its links, and how its joints move.

mod reader;

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use gamma_text::suggestion;
use k::{Isometry3, JointType};

use crate::robot::Gripper;

#[derive(Clone, Default)]
pub struct Urdf {
    links: Vec<String>,
    joints: Vec<Joint>,
    /// urdfdom passes over xacro's elements, so they are a fault only where something is lacking.
    has_xacro: bool,
}

#[derive(Clone)]
pub(crate) struct Joint {
    pub name: String,
    parent: String,
    child: String,
    pub origin: Isometry3<f64>,
    /// `None` for one that moves about the axis 0 0 0. That is a fault only on the way to the hand.
    pub motion: Option<JointType<f64>>,
    is_continuous: bool,
    mimic: Option<Coupling>,
}

const XACRO: &str = "the robot's description is a xacro file; run xacro on it first";

/// A joint's position is `multiplier` times that of `source`, plus `offset`. One that mimics none is its own source.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Coupling {
    pub source: String,
    pub multiplier: f64,
    pub offset: f64,
}

impl Urdf {
    pub fn parse(description: &str) -> Result<Self> {
        let mut urdf = Self::default();
        let read = reader::read(description, &mut urdf).and_then(|()| urdf.check_tree());
        read.context(if urdf.has_xacro { XACRO } else { "the robot's description is no valid URDF" })?;
        Ok(urdf)
    }

    fn check_tree(&self) -> Result<()> {
        ensure!(!self.links.is_empty(), "it has no link");
        let (links, mut names, mut children) = (self.links().collect::<HashSet<_>>(), HashSet::new(), HashSet::new());
        for Joint { name, parent, child, .. } in &self.joints {
            ensure!(names.insert(name), "it has two joints named `{name}`");
            ensure!(children.insert(child), "its link `{child}` is the child of two joints");
            for link in [parent, child] {
                ensure!(links.contains(link.as_str()), "its joint `{name}` names `{link}`, which is none of its links");
            }
        }
        Ok(())
    }

    pub fn links(&self) -> impl Iterator<Item = &str> {
        self.links.iter().map(String::as_str)
    }

    /// What to do about a link that it lacks.
    pub(crate) fn hint_at(&self, link: &str) -> String {
        if self.has_xacro { XACRO.into() } else { suggestion(link, self.links()) }
    }

    /// The joints that lead from the root to a link. There are none for the root, or for a name that is no link's.
    pub(crate) fn chain_to<'a>(&'a self, mut link: &'a str) -> Result<Vec<&'a Joint>> {
        let mut chain = vec![];
        while let Some(joint) = self.joints.iter().find(|joint| joint.child == link) {
            ensure!(chain.len() < self.joints.len(), "the URDF's joints form a loop through `{link}`");
            chain.push(joint);
            link = &joint.parent;
        }
        chain.reverse();
        Ok(chain)
    }

    /// The link at the top of a link's chain.
    pub fn root_of<'a>(&'a self, link: &'a str) -> Result<&'a str> {
        Ok(self.chain_to(link)?.first().map_or(link, |joint| &joint.parent))
    }

    pub(crate) fn is_continuous(&self, joint: &str) -> bool {
        self.joint(joint).is_some_and(|joint| joint.is_continuous)
    }

    /// Follows `mimic` elements to the joint that has a motor.
    pub(crate) fn coupling(&self, joint: &str) -> Result<Coupling> {
        let mut coupling = Coupling { source: joint.into(), multiplier: 1.0, offset: 0.0 };
        for _ in 0..=self.joints.len() {
            let Some(mimic) = self.joint(&coupling.source).and_then(|joint| joint.mimic.as_ref()) else {
                return Ok(coupling);
            };
            ensure!(
                self.joint(&mimic.source).is_some(),
                "`{}` mimics `{}`, which is not in the URDF",
                coupling.source,
                mimic.source
            );
            coupling.offset += coupling.multiplier * mimic.offset;
            coupling.multiplier *= mimic.multiplier;
            coupling.source.clone_from(&mimic.source);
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
        self.joints.iter().find(|joint| joint.name == name)
    }
}
