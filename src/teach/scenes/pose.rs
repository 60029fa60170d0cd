//! Where a piece of a shot goes in a scene. Points are x and y, and whole numbers are pixels' centres.

use gamma_vision::Frame;
use image::GrayImage;

use super::colour::Colour;

pub type Spot = [f32; 2];

#[derive(Clone, Copy)]
pub struct Pose {
    /// This point of the shot is drawn at `to`.
    pub from: Spot,
    pub to: Spot,
    pub scale: f32,
    /// From the scene's axes to the shot's.
    inverse: [[f32; 2]; 2],
}

impl Pose {
    pub fn new(from: Spot, to: Spot, scale: f32, degrees: f32, is_mirrored: bool) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let mirror = if is_mirrored { -1.0 } else { 1.0 };
        let inverse = [[mirror * cos / scale, mirror * sin / scale], [-sin / scale, cos / scale]];
        // With no turn or zoom, pixels then fall on pixels, and stay as sharp as the camera's.
        Self { from: from.map(f32::round), to: to.map(f32::round), scale, inverse }
    }

    /// The point of the shot that is drawn at this one of the scene.
    pub fn source_of(&self, [x, y]: Spot) -> Spot {
        let (across, down) = (x - self.to[0], y - self.to[1]);
        [0, 1].map(|axis| self.from[axis] + self.inverse[axis][0] * across + self.inverse[axis][1] * down)
    }
}

/// Calls `visit` with each of the pixels around a point that a picture has, and its bilinear weight.
fn around([x, y]: Spot, (width, height): (u32, u32), mut visit: impl FnMut(usize, f32)) {
    if x <= -1.0 || y <= -1.0 {
        return;
    }
    // A cast rounds towards zero, hence the step to the right of it.
    let (left, top) = ((x + 1.0) as i32 - 1, (y + 1.0) as i32 - 1);
    let (across, down) = (x - left as f32, y - top as f32);
    for (row, row_weight) in [(top, 1.0 - down), (top + 1, down)] {
        for (col, col_weight) in [(left, 1.0 - across), (left + 1, across)] {
            if (0..width as i32).contains(&col) && (0..height as i32).contains(&row) {
                visit((row * width as i32 + col) as usize, row_weight * col_weight);
            }
        }
    }
}

/// Black beyond the picture, as a frame's padding is.
pub fn colour_at(picture: &Frame, spot: Spot) -> Colour {
    let (pixels, mut colour) = (picture.as_raw().as_chunks::<3>().0, [0.0; 3]);
    around(spot, picture.dimensions(), |index, weight| {
        for (sum, level) in colour.iter_mut().zip(pixels[index]) {
            *sum += weight * f32::from(level);
        }
    });
    colour
}

/// How much of a point is on pixels with this value, from 0 to 1.
pub fn share_at(layout: &GrayImage, value: u8, spot: Spot) -> f32 {
    let mut share = 0.0;
    around(spot, layout.dimensions(), |index, weight| {
        if layout.as_raw()[index] == value {
            share += weight;
        }
    });
    share
}

pub fn value_at(layout: &GrayImage, [x, y]: Spot) -> u8 {
    if x < -0.5 || y < -0.5 {
        return 0;
    }
    layout.get_pixel_checked((x + 0.5) as u32, (y + 0.5) as u32).map_or(0, |pixel| pixel[0])
}
