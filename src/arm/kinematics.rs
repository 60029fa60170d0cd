//! From joint positions to the hand's pose and back, by a URDF.

use anyhow::{Context, Result, bail, ensure};
use gamma_text::suggestion;
use k::{
    Isometry3, JointType, Translation3, UnitQuaternion, Vector3,
    nalgebra::{Matrix6, Matrix6xX, Vector6},
    urdf,
};

use crate::{Joints, robot::Hand};

/// In metres and radians together.
const REACHED: f64 = 1e-4;
const DAMPING: f64 = 1e-3;
const ITERATIONS: usize = 50;

#[derive(Clone)]
pub struct Kinematics {
    /// From the root to the hand's link, each with its place among the positions if it moves.
    chain: Vec<(k::Joint<f64>, Option<usize>)>,
    names: Vec<String>,
    offset: Translation3<f64>,
}

impl Kinematics {
    pub fn new(description: &str, hand: &Hand) -> Result<Self> {
        ensure!(!description.contains("<xacro:"), "the robot's description is a xacro file; run xacro on it first");
        let robot = urdf_rs::read_from_string(description).context("the robot's description is no valid URDF")?;
        if !robot.links.iter().any(|link| link.name == hand.link) {
            let hint = suggestion(&hand.link, robot.links.iter().map(|link| link.name.as_str()));
            bail!("the robot file's hand link `{}` is not in the URDF; {hint}", hand.link);
        }
        let (mut joints, mut link) = (vec![], &hand.link);
        while let Some(joint) = robot.joints.iter().find(|joint| joint.child.link == *link) {
            ensure!(joints.len() < robot.joints.len(), "the URDF's joints form a loop through `{link}`");
            joints.insert(0, k::Joint::from(joint));
            link = &joint.parent.link;
        }
        let names: Vec<String> = joints.iter().filter(|it| it.is_movable()).map(|it| it.name.clone()).collect();
        let chain = joints.into_iter().map(|joint| (joint, None)).collect();
        Self { chain, names: names.clone(), offset: urdf::translation_from(&hand.offset) }.in_order(&names)
    }

    /// Takes positions in this order from now on. The names must be those of the joints that move the hand.
    pub fn in_order(mut self, names: &[String]) -> Result<Self> {
        if let Some(omitted) = self.names.iter().find(|name| !names.contains(name)) {
            bail!("the robot file omits `{omitted}`, which moves the hand in the URDF; add it to `arm.joints`");
        }
        if let Some(unknown) = names.iter().find(|name| !self.names.contains(name)) {
            bail!(
                "`{unknown}` does not move the hand in the URDF; {}",
                suggestion(unknown, self.names.iter().map(|it| &**it))
            );
        }
        for (joint, place) in &mut self.chain {
            *place = names.iter().position(|name| *name == joint.name);
        }
        Ok(Self { names: names.into(), ..self })
    }

    pub fn joints(&self) -> &[String] {
        &self.names
    }

    /// In the root's frame.
    pub fn hand(&self, positions: &Joints) -> Isometry3<f64> {
        self.walk(positions, |_, _, _| {})
    }

    /// The nearest positions that put the hand there, by damped least squares.
    pub fn reach(&self, goal: &Isometry3<f64>, from: &Joints) -> Option<Joints> {
        let mut positions = from.clone();
        for _ in 0..ITERATIONS {
            let (hand, mut jacobian) = (self.hand(&positions), Matrix6xX::zeros(from.len()));
            let turn = (goal.rotation * hand.rotation.inverse()).scaled_axis();
            let error = twist(goal.translation.vector - hand.translation.vector, turn);
            if error.norm() < REACHED {
                return Some(positions);
            }
            self.walk(&positions, |place, joint, frame| {
                let arm = hand.translation.vector - frame.translation.vector;
                jacobian.set_column(
                    place,
                    &match joint {
                        JointType::Rotational { axis } => twist((frame * **axis).cross(&arm), frame * **axis),
                        JointType::Linear { axis } => twist(frame * **axis, Vector3::zeros()),
                        JointType::Fixed => Vector6::zeros(),
                    },
                );
            });
            let damped = &jacobian * jacobian.transpose() + Matrix6::identity() * DAMPING;
            positions += jacobian.transpose() * damped.cholesky()?.solve(&error);
        }
        None
    }

    /// Shows each joint that moves its frame, and gives the hand's.
    fn walk(
        &self,
        positions: &Joints,
        mut visit: impl FnMut(usize, &JointType<f64>, &Isometry3<f64>),
    ) -> Isometry3<f64> {
        let mut frame = Isometry3::identity();
        for (joint, place) in &self.chain {
            frame *= joint.origin();
            let Some(place) = *place else { continue };
            visit(place, &joint.joint_type, &frame);
            match &joint.joint_type {
                JointType::Rotational { axis } => frame *= UnitQuaternion::from_axis_angle(axis, positions[place]),
                JointType::Linear { axis } => frame *= Translation3::from(**axis * positions[place]),
                JointType::Fixed => {}
            }
        }
        frame * self.offset
    }
}

fn twist(linear: Vector3<f64>, angular: Vector3<f64>) -> Vector6<f64> {
    Vector6::from_iterator(linear.iter().chain(&angular).copied())
}
