//! Reading metres from a depth image.

use anyhow::{Result, bail, ensure};
use gamma_storage::messages::{CameraInfo, Image};
use gamma_world::{geometry::Point, stamp::Stamp};

/// Depth is the median of the pixels this near, as a sensor leaves holes.
const PATCH_RADIUS: i64 = 2;
/// In seconds: an older depth image is refused.
const MAX_AGE: f64 = 2.0;

/// A depth image that is fit for use.
pub struct Depth<'a> {
    image: &'a Image,
    bytes_a_pixel: usize,
}

impl<'a> Depth<'a> {
    /// `aligned_to` is the colour camera's.
    pub fn new(image: &'a Image, aligned_to: Option<&CameraInfo>, now: Stamp) -> Result<Self> {
        ensure!(now.seconds_since(image.header.stamp) <= MAX_AGE, "the depth image is over {MAX_AGE} s old");
        let is_aligned = aligned_to.is_some_and(|it| (it.width, it.height) == (image.width, image.height));
        ensure!(is_aligned, "the depth image has another size than the camera's; use the topic that is aligned to it");
        let bytes_a_pixel = match &*image.encoding {
            "16UC1" => 2,
            "32FC1" => 4,
            other => bail!("the depth image's encoding is {other:?}, and not 16UC1 or 32FC1"),
        };
        let (step, row) = (image.step as usize, image.width as usize * bytes_a_pixel);
        ensure!(step >= row && image.data.len() >= step * image.height as usize, "the depth image's data is short");
        Ok(Self { image, bytes_a_pixel })
    }

    /// `None` where the sensor has measured nothing.
    pub fn metres_at(&self, seen: Point) -> Option<f64> {
        let near = |centre: f32, side: u32| {
            let centre = centre.round() as i64;
            (centre - PATCH_RADIUS).max(0) as usize..(centre + PATCH_RADIUS + 1).min(side.into()) as usize
        };
        let Image { height, width, .. } = *self.image;
        let patch = near(seen.row, height).flat_map(|row| near(seen.col, width).map(move |col| self.read(row, col)));
        let mut metres: Vec<f64> = patch.filter(|it| it.is_finite() && *it > 0.0).collect();
        metres.sort_by(f64::total_cmp);
        metres.get(metres.len() / 2).copied()
    }

    fn read(&self, row: usize, col: usize) -> f64 {
        let bytes = &self.image.data[row * self.image.step as usize + col * self.bytes_a_pixel..][..self.bytes_a_pixel];
        match (bytes, self.image.is_bigendian) {
            (&[a, b], 0) | (&[b, a], _) => f64::from(u16::from_le_bytes([a, b])) / 1000.0,
            (&[a, b, c, d], 0) | (&[d, c, b, a], _) => f32::from_le_bytes([a, b, c, d]).into(),
            _ => f64::NAN,
        }
    }
}
