//! Where a frame is, seen from the arm's root: by `/tf`, `/tf_static` and the URDF together.
//!
//! The arm's own links go by the URDF and the measured joints, so a wrist camera's pose is as fresh as those are.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use gamma_arm::{
    Joints, Kinematics, Urdf,
    robot::Hand,
    space::{self, Isometry},
};
use gamma_storage::messages::{TransformStamped, Transforms};
use gamma_world::stamp::Stamp;

/// In seconds: an older transform on `/tf` is refused.
const MAX_AGE: f64 = 2.0;
/// With more, the stale ones are forgotten. A marker detector may name new frames for ever.
const MANY_FRAMES: usize = 4096;

#[derive(Clone)]
struct Edge {
    parent: String,
    pose: Isometry,
    /// `None` for a static transform.
    stamp: Option<Stamp>,
}

impl Edge {
    fn is_fresh(&self, now: Stamp) -> bool {
        self.stamp.is_none_or(|stamp| now.seconds_since(stamp) <= MAX_AGE)
    }
}

/// A frame above another, and that other's pose in it. An error is why the pose is not known.
struct Ancestor {
    frame: String,
    pose: Result<Isometry, String>,
}

#[derive(Clone)]
pub struct Frames {
    /// The arm's joints, in the order of its measurements.
    joints: Vec<String>,
    hand_link: String,
    pub urdf: Option<Urdf>,
    /// The newest transform of each child frame.
    edges: HashMap<String, Edge>,
}

impl Frames {
    pub fn new(joints: Vec<String>, hand_link: String) -> Self {
        Self { joints, hand_link, urdf: None, edges: HashMap::new() }
    }

    /// As in tf2, a transform that is not finite, or has no rotation, is ignored.
    pub fn handle(&mut self, message: Transforms, is_static: bool) {
        for TransformStamped { header, child_frame_id, transform } in message.transforms {
            let pose = space::isometry(transform);
            if !space::pose(&pose).is_finite() {
                continue;
            }
            if self.edges.len() >= MANY_FRAMES {
                self.edges.retain(|_, edge| edge.is_fresh(header.stamp));
            }
            let stamp = (!is_static).then_some(header.stamp);
            self.edges
                .insert(plain(&child_frame_id).into(), Edge { parent: plain(&header.frame_id).into(), pose, stamp });
        }
    }

    /// In the frame of the URDF's root, with the arm at `positions`.
    pub fn pose_of(&self, frame: &str, positions: &Joints, now: Stamp) -> Result<Isometry> {
        let urdf = self.urdf.as_ref().context("no robot description has come")?;
        self.pose_in(urdf.root_of(&self.hand_link)?, frame, positions, now)
    }

    /// One frame, seen from any other.
    pub fn pose_in(&self, root: &str, frame: &str, positions: &Joints, now: Stamp) -> Result<Isometry> {
        let above_root = self.ancestors(plain(root), positions, now)?;
        for Ancestor { frame, pose } in self.ancestors(plain(frame), positions, now)? {
            if let Some(common) = above_root.iter().find(|it| it.frame == frame) {
                let root_pose = common.pose.clone().map_err(anyhow::Error::msg)?;
                return Ok(root_pose.inverse() * pose.map_err(anyhow::Error::msg)?);
            }
        }
        bail!(
            "nothing on /tf, on /tf_static or in the URDF leads from `{root}` to `{frame}`; publish its calibrated pose"
        )
    }

    /// From the frame itself up to the top of its tree.
    fn ancestors(&self, frame: &str, positions: &Joints, now: Stamp) -> Result<Vec<Ancestor>> {
        let mut ancestors = vec![];
        let mut next = Some(Ancestor { frame: frame.into(), pose: Ok(Isometry::identity()) });
        while let Some(below) = next {
            // A frame of the URDF may come between any two of tf's.
            ensure!(
                ancestors.len() <= 2 * self.edges.len() + 1,
                "the transforms form a loop through `{}`",
                below.frame
            );
            next = self.parent(&below.frame, positions, now)?.map(|Ancestor { frame, pose }| Ancestor {
                frame,
                pose: below.pose.clone().and_then(|below| Ok(pose? * below)),
            });
            ancestors.push(below);
        }
        Ok(ancestors)
    }

    /// A static transform comes before the URDF, as that is how a calibration replaces a nominal pose.
    fn parent(&self, frame: &str, positions: &Joints, now: Stamp) -> Result<Option<Ancestor>> {
        let edge = self.edges.get(frame);
        if let Some(urdf) = &self.urdf
            && let root = urdf.root_of(frame)?
            && root != frame
            && edge.is_none_or(|edge| edge.stamp.is_some())
        {
            let by_urdf = self.link_pose(frame, urdf, positions);
            // A joint that is not the arm's, such as a pan head's, is known only to tf.
            if by_urdf.is_ok() || edge.is_none() {
                return Ok(Some(Ancestor { frame: root.into(), pose: by_urdf.map_err(|error| error.to_string()) }));
            }
        }
        Ok(edge.map(|edge| {
            let stale = || format!("the transform to `{frame}` on /tf is over {MAX_AGE} s old");
            Ancestor { frame: edge.parent.clone(), pose: edge.is_fresh(now).then_some(edge.pose).ok_or_else(stale) }
        }))
    }

    fn link_pose(&self, link: &str, urdf: &Urdf, positions: &Joints) -> Result<Isometry> {
        let chain = Kinematics::of(urdf, &Hand { link: link.into(), offset: [0.0; 3] })?;
        let position = |name: &String| {
            let at = self.joints.iter().position(|it| it == name);
            at.map(|at| positions[at])
                .with_context(|| format!("`{name}` moves `{link}`, and is neither the arm's nor on /tf"))
        };
        Ok(chain.hand(&Joints::from_vec(chain.joints().iter().map(position).collect::<Result<_>>()?)))
    }
}

/// Frames from ROS 1 may begin with a slash, which tf2 drops.
fn plain(frame: &str) -> &str {
    frame.trim_start_matches('/')
}
