//! Cameras' calibrations and poses, and where a fixed camera shows the hand.

mod frames;
mod lens;

pub use frames::Frames;
use gamma_arm::{Joints, Urdf, space};
use gamma_storage::messages::{CameraInfo, Transforms};
use gamma_vision::fit::Placement;
use gamma_world::{
    geometry::{Bounds, Pixel, Position},
    sampling::FrameSpec,
    stamp::Stamp,
};
pub use lens::{Lens, is_named_rectified};

/// What is known of the camera that the memory stage reads. Its pose must be static: on `/tf_static`, or in the URDF.
#[derive(Clone)]
pub struct FixedCamera {
    pub info: Option<CameraInfo>,
    pub is_rectified: bool,
    frames: Frames,
    /// The pose that was last looked up: the frame that it is seen from, the camera's own, and the result.
    last_pose: Option<([String; 2], Option<space::Isometry>)>,
}

impl FixedCamera {
    pub fn new(is_rectified: bool) -> Self {
        Self { info: None, is_rectified, frames: Frames::new(vec![], String::new()), last_pose: None }
    }

    pub fn handle_static_transforms(&mut self, message: Transforms) {
        self.frames.handle(message, true);
        self.last_pose = None;
    }

    /// One that cannot be read is reported where the hand's pose is worked out.
    pub fn handle_description(&mut self, urdf: &str) {
        self.frames.urdf = Urdf::parse(urdf).ok();
        self.last_pose = None;
    }

    /// The frame in which the joints give the pose of this link.
    pub fn root_of(&self, link: &str) -> Option<String> {
        self.frames.urdf.as_ref()?.root_of(link).ok().map(String::from)
    }

    /// Where the pack's frame shows a position that is given in `parent`. `None` if it does not, or that is not known.
    pub fn pixel(&mut self, parent: &str, position: Position, frame: FrameSpec) -> Option<Pixel> {
        let info = self.info.as_ref()?;
        let names = [parent, &info.header.frame_id];
        if self.last_pose.as_ref().is_none_or(|(known, _)| *known != names) {
            let pose = self.frames.pose_in(names[0], names[1], &Joints::zeros(0), Stamp::default());
            self.last_pose = Some((names.map(String::from), pose.ok()));
        }
        let pose = self.last_pose.as_ref()?.1?;
        let seen_from_the_camera = pose.inverse_transform_vector(&(space::vector(position) - pose.translation.vector));
        let centre = Lens::new(info, self.is_rectified).ok()?.pixel(seen_from_the_camera)?;
        let placed = Placement::new(info.width, info.height, frame).map(Bounds { centre, height: 0.0, width: 0.0 })?;
        Some(placed.centre.into())
    }
}
