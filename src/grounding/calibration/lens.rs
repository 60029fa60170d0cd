//! From a pixel to a ray and back, by a camera's calibration.

use anyhow::{Result, ensure};
use gamma_arm::space::Vector;
use gamma_storage::messages::{CameraInfo, RegionOfInterest};
use gamma_vision::decode::MAX_SIDE;
use gamma_world::geometry::Point;

const UNDISTORTING_ROUNDS: usize = 20;
/// At a depth of 1.
const SAME_RAY: f64 = 0.01;

/// One `CameraInfo` describes two pictures: the raw one by `K` and `D`, and the rectified one by `P` alone.
pub struct Lens<'a> {
    pub info: &'a CameraInfo,
    is_rectified: bool,
}

impl<'a> Lens<'a> {
    /// The error goes on from "the camera".
    pub fn new(info: &'a CameraInfo, is_rectified: bool) -> Result<Self> {
        let CameraInfo { height, width, distortion_model, d, k, p, roi, .. } = info;
        let is_sized = [width, height].iter().all(|side| (2..=MAX_SIDE).contains(side));
        if is_rectified {
            let is_calibrated = is_sized && p.iter().all(|it| it.is_finite()) && p[0] > 0.0 && p[5] > 0.0;
            ensure!(is_calibrated, "is rectified, and its CameraInfo has no `p`; calibrate it, or set `rectified`");
        } else {
            let is_calibrated = is_sized && k.iter().chain(d).all(|it| it.is_finite()) && k[0] > 0.0 && k[4] > 0.0;
            ensure!(is_calibrated, "is not calibrated");
            ensure!(
                d.iter().all(|it| *it == 0.0) || ["plumb_bob", "rational_polynomial"].contains(&&**distortion_model),
                "has {distortion_model:?} distortion; use its rectified topics"
            );
        }
        let RegionOfInterest { x_offset, y_offset, .. } = *roi;
        let is_whole = (x_offset, y_offset) == (0, 0) && [(0, 0), (*width, *height)].contains(&(roi.width, roi.height));
        ensure!(is_whole, "is cropped to a region of interest; use its whole picture");
        Ok(Self { info, is_rectified })
    }

    /// Where the rays start, in the optical frame. The second camera of a stereo pair has the first's frame.
    pub fn centre(&self) -> Vector {
        let p = &self.info.p;
        if self.is_rectified { Vector::new(-p[3] / p[0], -p[7] / p[5], 0.0) } else { Vector::zeros() }
    }

    /// A pixel's ray in the optical frame, at a depth of 1.
    pub fn ray(&self, seen: Point) -> Vector {
        if !self.is_rectified {
            return raw_ray(self.info, seen);
        }
        let p = &self.info.p;
        Vector::new((f64::from(seen.col) - p[2]) / p[0], (f64::from(seen.row) - p[6]) / p[5], 1.0)
    }

    /// Where the picture shows a point of the optical frame. `None` if it does not.
    pub fn pixel(&self, point: Vector) -> Option<Point> {
        let CameraInfo { height, width, k, p, .. } = self.info;
        let ray = (point - self.centre()) / point.z;
        let (col, row) = if self.is_rectified {
            (p[0] * ray.x + p[2], p[5] * ray.y + p[6])
        } else {
            let (radial, [right, down]) = distortion(self.info, ray);
            (k[0] * (ray.x * radial + right) + k[2], k[4] * (ray.y * radial + down) + k[5])
        };
        let seen = Point { row: row as f32, col: col as f32 };
        let is_inside = (0.0..f64::from(*height)).contains(&row) && (0.0..f64::from(*width)).contains(&col);
        // Far outside the picture, a distortion's polynomial bends back into it.
        (point.z > 0.0 && is_inside && (self.ray(seen) - ray).norm() < SAME_RAY).then_some(seen)
    }
}

/// Whether a topic's name says that its pictures are rectified, as in `image_rect_color` or `rect/image`.
pub fn is_named_rectified(topic: &str) -> bool {
    topic.split(['/', '_']).any(|word| word == "rect" || word == "rectified")
}

/// The distortion is undone by iteration, as OpenCV's `undistortPoints` does.
fn raw_ray(info: &CameraInfo, seen: Point) -> Vector {
    let k = &info.k;
    let (u, v) = ((f64::from(seen.col) - k[2]) / k[0], (f64::from(seen.row) - k[5]) / k[4]);
    (0..UNDISTORTING_ROUNDS).fold(Vector::new(u, v, 1.0), |ray, _| {
        let (radial, [right, down]) = distortion(info, ray);
        Vector::new((u - right) / radial, (v - down) / radial, 1.0)
    })
}

/// OpenCV's model, for a ray at a depth of 1: the radial factor, and the tangential shift.
fn distortion(CameraInfo { d, .. }: &CameraInfo, ray: Vector) -> (f64, [f64; 2]) {
    let [k1, k2, p1, p2, k3, k4, k5, k6] = std::array::from_fn(|at| d.get(at).copied().unwrap_or(0.0));
    let (x, y, r2) = (ray.x, ray.y, ray.xy().norm_squared());
    let radial = (1.0 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1.0 + r2 * (k4 + r2 * (k5 + r2 * k6)));
    (radial, [2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x), p1 * (r2 + 2.0 * y * y) + 2.0 * p2 * x * y])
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
            let info = CameraInfo { d, k, height: 480, width: 640, ..CameraInfo::default() };
            let found = raw_ray(&info, Point { row, col });
            assert!((found - Vector::new(0.45, -0.3, 1.0)).norm() < 1e-5, "{found}");
            let lens = Lens { info: &info, is_rectified: false };
            assert!(lens.pixel(2.0 * found).unwrap().distance(Point { row, col }) < 0.01);
            assert_eq!(lens.pixel(-found), None);
        }
    }
}
