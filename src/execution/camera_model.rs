//! From a pixel to a place, through a camera's intrinsics, its link in the URDF, and depth.

use anyhow::{Context, Result, bail, ensure};
use gamma_arm::{
    Joints, Kinematics,
    control::Obstacle,
    embodiment::{Camera, Measured},
    primitive::{Effect, Fault, Primitive},
    robot::Hand,
    space::{self, Isometry, Vector},
};
use gamma_storage::messages::{CameraInfo, Image};
use gamma_vision::fit::Placement;
use gamma_world::{
    geometry::{Pixel, Point},
    sampling::FrameSpec,
    stamp::Stamp,
};

/// Depth is the median of the pixels this near, as a sensor leaves holes.
const PATCH_RADIUS: i64 = 2;
/// In seconds: an older depth image is refused.
const DEPTH_MAX_AGE: f64 = 2.0;
const UNDISTORTING_ROUNDS: usize = 20;

/// The two cameras, as their newest messages describe them.
pub struct CameraModel {
    frame: FrameSpec,
    /// The arm's joints, in the order of its measurements.
    joints: Vec<String>,
    pub description: Option<String>,
    pub front: Option<CameraInfo>,
    pub wrist: Option<CameraInfo>,
    /// Aligned to the front camera.
    pub depth: Option<Image>,
}

impl CameraModel {
    pub fn new(frame: FrameSpec, joints: Vec<String>) -> Self {
        Self { frame, joints, description: None, front: None, wrist: None, depth: None }
    }

    /// Names an input that a primitive needs, and of which no message has come yet.
    pub fn awaited_by(&self, primitive: &Primitive) -> Option<Obstacle> {
        let needs_front = needs_depth(primitive);
        let needs_wrist = matches!(primitive, Primitive::Sight(_) | Primitive::Check(_));
        if needs_front && self.front.is_none() {
            Some(Obstacle::NoCameraInfo)
        } else if needs_wrist && self.wrist.is_none() {
            Some(Obstacle::NoWristCameraInfo)
        } else if needs_front && self.depth.is_none() {
            Some(Obstacle::NoDepth)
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
                let lenses =
                    [Camera::Front, Camera::Wrist].into_iter().try_for_each(|it| self.lens(it, measured).map(drop));
                return lenses.and_then(|()| self.depth(stamp)).map(|_| effect).map_err(refused);
            }
            _ => return Ok(effect),
        };
        let (info, pose) = self.lens(camera, measured).map_err(refused)?;
        let seen = Placement::new(info.width, info.height, self.frame).unmap(pixel.into());
        let seen = seen.ok_or_else(|| Fault::Failed(format!("{pixel} is outside the camera's picture")))?;
        let ray = ray(info, seen);
        let point = match camera {
            Camera::Front => ray * self.metres_at(pixel, seen, stamp)?,
            Camera::Wrist => ray.normalize(),
        };
        let eye = pose.translation.vector;
        Ok(Effect { point: space::position(eye + pose.rotation * point), eye: space::position(eye), ..effect })
    }

    fn lens(&self, camera: Camera, measured: &Measured) -> Result<(&CameraInfo, Isometry)> {
        let (info, parameter) = match camera {
            Camera::Front => (&self.front, "camera_info_topic"),
            Camera::Wrist => (&self.wrist, "wrist_camera_info_topic"),
        };
        let info = info.as_ref().with_context(|| format!("no CameraInfo has come; check `{parameter}`"))?;
        let CameraInfo { header, height, width, distortion_model, d, k } = info;
        let is_sized = [width, height].iter().all(|side| (2..=gamma_vision::decode::MAX_SIDE).contains(side));
        let is_finite = k.iter().chain(d).all(|it| it.is_finite());
        ensure!(is_sized && is_finite && k[0] > 0.0 && k[4] > 0.0, "the camera of `{parameter}` is not calibrated");
        ensure!(
            d.iter().all(|it| *it == 0.0) || ["plumb_bob", "rational_polynomial"].contains(&&**distortion_model),
            "the camera of `{parameter}` has {distortion_model:?} distortion; use its rectified topics"
        );
        let description = self.description.as_ref().context("no robot description has come")?;
        let link = Hand { link: header.frame_id.clone(), offset: [0.0; 3] };
        let chain = Kinematics::new(description, &link).ok().with_context(|| {
            format!("the camera's frame `{}` is no link of the URDF; add it at its calibrated pose", link.link)
        })?;
        let position = |name: &String| {
            let at = self.joints.iter().position(|it| it == name);
            at.map(|at| measured.joints[at]).with_context(|| format!("`{name}` moves a camera, and is not the arm's"))
        };
        let positions = chain.joints().iter().map(position).collect::<Result<_>>()?;
        Ok((info, chain.hand(&Joints::from_vec(positions))))
    }

    /// The depth image, if it is fit for use, and the bytes of one of its pixels.
    fn depth(&self, now: Stamp) -> Result<(&Image, usize)> {
        let depth = self.depth.as_ref().context("no depth image has come; check `depth_topic`")?;
        ensure!(
            now.seconds_since(depth.header.stamp) <= DEPTH_MAX_AGE,
            "the depth image is over {DEPTH_MAX_AGE} s old"
        );
        let is_aligned = self.front.as_ref().is_some_and(|it| (it.width, it.height) == (depth.width, depth.height));
        ensure!(is_aligned, "the depth image has another size than the camera's; use the topic that is aligned to it");
        let bytes = match &*depth.encoding {
            "16UC1" => 2,
            "32FC1" => 4,
            other => bail!("the depth image's encoding is {other:?}, and not 16UC1 or 32FC1"),
        };
        let (step, row) = (depth.step as usize, depth.width as usize * bytes);
        ensure!(step >= row && depth.data.len() >= step * depth.height as usize, "the depth image's data is short");
        Ok((depth, bytes))
    }

    fn metres_at(&self, pixel: Pixel, seen: Point, now: Stamp) -> Result<f64, Fault> {
        let (depth, bytes) = self.depth(now).map_err(|error| Fault::Refused(format!("{error:#}")))?;
        let near = |centre: f32, side: u32| {
            let centre = centre.round() as i64;
            (centre - PATCH_RADIUS).max(0) as usize..(centre + PATCH_RADIUS + 1).min(side.into()) as usize
        };
        let read = |(row, col): (usize, usize)| match (
            &depth.data[row * depth.step as usize + col * bytes..][..bytes],
            depth.is_bigendian,
        ) {
            (&[a, b], 0) | (&[b, a], _) => f64::from(u16::from_le_bytes([a, b])) / 1000.0,
            (&[a, b, c, d], 0) | (&[d, c, b, a], _) => f32::from_le_bytes([a, b, c, d]).into(),
            _ => f64::NAN,
        };
        let patch = near(seen.row, depth.height).flat_map(|row| near(seen.col, depth.width).map(move |col| (row, col)));
        let mut metres: Vec<f64> = patch.map(read).filter(|it| it.is_finite() && *it > 0.0).collect();
        metres.sort_by(f64::total_cmp);
        metres
            .get(metres.len() / 2)
            .copied()
            .ok_or_else(|| Fault::Failed(format!("the camera has no depth at {pixel}")))
    }
}

/// Whether a primitive needs the front camera's depth.
pub fn needs_depth(primitive: &Primitive) -> bool {
    matches!(primitive, Primitive::Locate(_) | Primitive::Check(_))
}

/// A pixel's ray in the optical frame, at a depth of 1. The distortion is OpenCV's, undone by iteration as `undistortPoints` does.
fn ray(CameraInfo { k, d, .. }: &CameraInfo, seen: Point) -> Vector {
    let [k1, k2, p1, p2, k3, k4, k5, k6] = std::array::from_fn(|at| d.get(at).copied().unwrap_or(0.0));
    let (u, v) = ((f64::from(seen.col) - k[2]) / k[0], (f64::from(seen.row) - k[5]) / k[4]);
    (0..UNDISTORTING_ROUNDS).fold(Vector::new(u, v, 1.0), |ray, _| {
        let (x, y, r2) = (ray.x, ray.y, ray.xy().norm_squared());
        let radial = (1.0 + r2 * (k4 + r2 * (k5 + r2 * k6))) / (1.0 + r2 * (k1 + r2 * (k2 + r2 * k3)));
        let shift = (2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x), p1 * (r2 + 2.0 * y * y) + 2.0 * p2 * x * y);
        Vector::new((u - shift.0) * radial, (v - shift.1) * radial, 1.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_leads_back_to_the_point_that_opencv_projects_through_a_distorting_lens() {
        let k = [600.0, 0.0, 320.0, 0.0, 610.0, 240.0, 0.0, 0.0, 1.0];
        // The pixels are those of `cv2.projectPoints`, in OpenCV 4.10.
        for (d, col, row) in [
            (vec![-0.28, 0.07, 0.002, -0.001, 0.01], 568.829, 71.587),
            (vec![0.5, -2.6, 0.0007, -0.0003, 1.5, 0.38, -2.4, 1.43], 595.422, 53.415),
        ] {
            let found = ray(&CameraInfo { d, k, ..CameraInfo::default() }, Point { row, col });
            assert!((found - Vector::new(0.45, -0.3, 1.0)).norm() < 1e-5, "{found}");
        }
    }
}
