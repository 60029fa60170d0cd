//! From a pixel to a place, through a camera's calibration, its pose, and depth.

mod depth;

use anyhow::{Context, Result, anyhow};
use depth::Depth;
use gamma_arm::{
    Joints, Robot,
    control::Obstacle,
    embodiment::{Camera, Measured},
    primitive::{Effect, Fault, Primitive},
    space::{self, Isometry},
};
use gamma_grounding::calibration::{Frames, Lens};
use gamma_storage::messages::{CameraInfo, Image};
use gamma_vision::fit::Placement;
use gamma_world::{sampling::FrameSpec, stamp::Stamp};

/// The front and the wrist camera, as their newest messages describe them.
pub struct CameraModel {
    frame: FrameSpec,
    pub frames: Frames,
    /// The cameras whose pictures are rectified.
    pub rectified: Vec<Camera>,
    front: Option<CameraInfo>,
    wrist: Option<CameraInfo>,
    /// Aligned to the front camera.
    pub depth: Option<Image>,
}

impl CameraModel {
    pub fn new(frame: FrameSpec, robot: &Robot) -> Result<Self> {
        let frames = Frames::new(robot.arm_to_drive()?.names(), robot.hand.link.clone());
        Ok(Self { frame, frames, rectified: vec![], front: None, wrist: None, depth: None })
    }

    /// `None` is a message that could not be read.
    pub fn handle_info(&mut self, camera: &Camera, info: Option<CameraInfo>) {
        match camera {
            Camera::Front => self.front = info,
            Camera::Wrist => self.wrist = info,
            Camera::Other(_) => {}
        }
    }

    /// Names an input that a primitive needs, and of which no message has come yet.
    pub fn awaited_by(&self, primitive: &Primitive, positions: &Joints, now: Stamp) -> Option<Obstacle> {
        let needs_front = needs_depth(primitive);
        let needs_wrist = matches!(primitive, Primitive::Sight(_) | Primitive::Check(_));
        let lacks_pose = |info: &Option<CameraInfo>| {
            info.as_ref().is_some_and(|info| self.frames.pose_of(&info.header.frame_id, positions, now).is_err())
        };
        if needs_front && self.front.is_none() {
            Some(Obstacle::NoCameraInfo)
        } else if needs_wrist && self.wrist.is_none() {
            Some(Obstacle::NoWristCameraInfo)
        } else if needs_front && self.depth.is_none() {
            Some(Obstacle::NoDepth)
        } else if needs_front && lacks_pose(&self.front) {
            Some(Obstacle::NoCameraPose(Camera::Front))
        } else if needs_wrist && lacks_pose(&self.wrist) {
            Some(Obstacle::NoCameraPose(Camera::Wrist))
        } else {
            None
        }
    }

    /// Fills in what a primitive has asked to see. A check is refused while anything is missing that those need.
    pub fn effect(&self, primitive: &Primitive, measured: &Measured, stamp: Stamp) -> Result<Effect, Fault> {
        let (effect, refused) = (Effect::of(measured, stamp), |error| Fault::Refused(format!("{error:#}")));
        let (camera, pixel) = match primitive {
            Primitive::Locate(pixel) => (Camera::Front, *pixel),
            Primitive::Sight(pixel) => (Camera::Wrist, *pixel),
            Primitive::Check(_) => {
                for camera in [Camera::Front, Camera::Wrist] {
                    self.pose(&camera, &measured.joints, stamp).map_err(refused)?;
                }
                return self.check_depth(stamp).map(|()| effect).map_err(refused);
            }
            _ => return Ok(effect),
        };
        let lens = self.lens(&camera).map_err(refused)?;
        let pose = self.pose(&camera, &measured.joints, stamp).map_err(refused)?;
        let seen = Placement::new(lens.info.width, lens.info.height, self.frame).unmap(pixel.into());
        let seen = seen.ok_or_else(|| Fault::Failed(format!("{pixel} is outside the camera's picture")))?;
        let point = if camera == Camera::Front {
            let metres = self.depth(stamp).map_err(refused)?.metres_at(seen);
            lens.ray(seen) * metres.ok_or_else(|| Fault::Failed(format!("the camera has no depth at {pixel}")))?
        } else {
            lens.ray(seen).normalize()
        };
        let eye = pose.translation.vector + pose.rotation * lens.centre();
        Ok(Effect { point: space::position(eye + pose.rotation * point), eye: space::position(eye), ..effect })
    }

    /// A calibrated camera's optical frame, seen from the URDF's root.
    pub fn pose(&self, camera: &Camera, positions: &Joints, now: Stamp) -> Result<Isometry> {
        self.frames.pose_of(&self.lens(camera)?.info.header.frame_id, positions, now)
    }

    pub fn check_depth(&self, now: Stamp) -> Result<()> {
        self.depth(now).map(drop)
    }

    fn lens(&self, camera: &Camera) -> Result<Lens<'_>> {
        let (info, parameter) = if *camera == Camera::Front {
            (&self.front, "camera_info_topic")
        } else {
            (&self.wrist, "wrist_camera_info_topic")
        };
        let info = info.as_ref().with_context(|| format!("no CameraInfo has come; check `{parameter}`"))?;
        Lens::new(info, self.rectified.contains(camera)).map_err(|error| anyhow!("the camera of `{parameter}` {error}"))
    }

    fn depth(&self, now: Stamp) -> Result<Depth<'_>> {
        Depth::new(
            self.depth.as_ref().context("no depth image has come; check `depth_topic`")?,
            self.front.as_ref(),
            now,
        )
    }
}

/// Whether a primitive needs the front camera's depth.
pub fn needs_depth(primitive: &Primitive) -> bool {
    matches!(primitive, Primitive::Locate(_) | Primitive::Check(_))
}
