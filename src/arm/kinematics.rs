//! From joint positions to the hand's pose and back, by a URDF.

use anyhow::{Context, Result, bail};
use gamma_text::suggestion;
use k::{
    Isometry3, JointType, Translation3, UnitQuaternion, Vector3,
    nalgebra::{Matrix6, Matrix6xX, Vector6},
};

use crate::{Joints, Urdf, robot::Hand, urdf::Coupling};

/// In metres and radians together.
const REACHED: f64 = 1e-4;
const DAMPING: f64 = 1e-3;
const ITERATIONS: usize = 50;

#[derive(Clone)]
pub struct Kinematics {
    /// From the root to the hand's link, each with what moves it, unless it is fixed.
    chain: Vec<(k::Joint<f64>, Option<Drive>)>,
    /// The joints whose positions are given. A mimic joint is none of them.
    names: Vec<String>,
    offset: Translation3<f64>,
}

#[derive(Clone)]
struct Drive {
    coupling: Coupling,
    /// Of the coupling's source, among the positions.
    place: usize,
}

impl Kinematics {
    pub fn new(description: &str, hand: &Hand) -> Result<Self> {
        Self::of(&Urdf::parse(description)?, hand)
    }

    pub fn of(description: &Urdf, hand: &Hand) -> Result<Self> {
        if !description.links().any(|link| link == hand.link) {
            let hint = description.hint_at(&hand.link);
            bail!("the robot file's hand link `{}` is not in the URDF; {hint}", hand.link);
        }
        let (mut chain, mut names) = (vec![], vec![]);
        for described in description.chain_to(&hand.link)? {
            let has_no_axis = || format!("`{}` moves the hand, and its axis is 0 0 0", described.name);
            let mut joint = k::Joint::new(&described.name, described.motion.with_context(has_no_axis)?);
            joint.set_origin(described.origin);
            let mut drive = None;
            if joint.is_movable() {
                let coupling = description.coupling(&joint.name)?;
                if !names.contains(&coupling.source) {
                    names.push(coupling.source.clone());
                }
                drive = Some(Drive { coupling, place: 0 });
            }
            chain.push((joint, drive));
        }
        Self { chain, names: names.clone(), offset: hand.offset.into() }.in_order(&names)
    }

    /// Takes positions in this order from now on. The names must be those of the joints that move the hand.
    pub fn in_order(mut self, names: &[String]) -> Result<Self> {
        for (joint, drive) in &mut self.chain {
            let Some(Drive { coupling: Coupling { source, .. }, place }) = drive else { continue };
            if joint.name != *source && names.contains(&joint.name) {
                bail!("`{}` mimics `{source}`, and takes no command; take it out of `arm.joints`", joint.name);
            }
            let Some(found) = names.iter().position(|name| name == source) else {
                bail!("the robot file omits `{source}`, which moves the hand in the URDF; add it to `arm.joints`");
            };
            *place = found;
        }
        if let Some(unknown) = names.iter().find(|name| !self.names.contains(name)) {
            bail!(
                "`{unknown}` does not move the hand in the URDF; {}",
                suggestion(unknown, self.names.iter().map(|it| &**it))
            );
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
            self.walk(&positions, |drive, joint, frame| {
                let arm = hand.translation.vector - frame.translation.vector;
                let motion = match joint {
                    JointType::Rotational { axis } => twist((frame * **axis).cross(&arm), frame * **axis),
                    JointType::Linear { axis } => twist(frame * **axis, Vector3::zeros()),
                    JointType::Fixed => Vector6::zeros(),
                };
                let mut column = jacobian.column_mut(drive.place);
                column += motion * drive.coupling.multiplier;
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
        mut visit: impl FnMut(&Drive, &JointType<f64>, &Isometry3<f64>),
    ) -> Isometry3<f64> {
        let mut frame = Isometry3::identity();
        for (joint, drive) in &self.chain {
            frame *= joint.origin();
            let Some(drive) = drive else { continue };
            visit(drive, &joint.joint_type, &frame);
            let position = drive.coupling.multiplier * positions[drive.place] + drive.coupling.offset;
            match &joint.joint_type {
                JointType::Rotational { axis } => frame *= UnitQuaternion::from_axis_angle(axis, position),
                JointType::Linear { axis } => frame *= Translation3::from(**axis * position),
                JointType::Fixed => {}
            }
        }
        frame * self.offset
    }
}

fn twist(linear: Vector3<f64>, angular: Vector3<f64>) -> Vector6<f64> {
    Vector6::from_iterator(linear.iter().chain(&angular).copied())
}
