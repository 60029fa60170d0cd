//! Making a few scenes stand for many: other places, sizes, light, focus and noise.

use fastrand::Rng;
use tch::{Kind, Tensor};

use super::ClassBox;

/// How one frame is moved. Coordinates run from -1 to 1 across it, as rows then columns.
pub struct Warp {
    scale: [f32; 2],
    shift: [f32; 2],
    sides: [f32; 2],
}

impl Warp {
    pub fn random(rng: &mut Rng, frame: [u32; 2]) -> Self {
        let sides = frame.map(|side| side as f32);
        // Half are moved by whole pixels alone, and so stay as sharp as the camera's frames.
        let zoom = if rng.bool() { 1.0 } else { 0.8 + 0.5 * rng.f32() };
        let mirror = if rng.bool() { 1.0 } else { -1.0 };
        let shift = sides.map(|side| 2.0 * ((rng.f32() - 0.5) * 0.3 * side).round() / side);
        Self { scale: [zoom, zoom * mirror], shift, sides }
    }

    /// `None` if its centre leaves the frame.
    pub fn apply(&self, label: &ClassBox) -> Option<ClassBox> {
        let moved = |axis: usize, pixel: f32| {
            let side = self.sides[axis];
            let across = ((2.0 * pixel + 1.0) / side - 1.0) * self.scale[axis] + self.shift[axis];
            (across.abs() < 1.0).then(|| ((across + 1.0) * side - 1.0) / 2.0)
        };
        let (height, width) = (label.height * self.scale[0], label.width * self.scale[0]);
        Some(ClassBox { class: label.class, row: moved(0, label.row)?, col: moved(1, label.col)?, height, width })
    }

    /// From output to input, with x first, as `affine_grid` takes it.
    fn inverse(&self) -> [f32; 6] {
        let ([row_scale, col_scale], [down, right]) = (self.scale, self.shift);
        [1.0 / col_scale, 0.0, -right / col_scale, 0.0, 1.0 / row_scale, -down / row_scale]
    }
}

/// `frames` is [batch, 3, height, width], from 0 to 1.
pub fn augment(frames: &Tensor, warps: &[Warp]) -> Tensor {
    const BILINEAR: i64 = 0;
    const PAD_WITH_ZEROS: i64 = 0;
    let (batch, device) = (warps.len() as i64, frames.device());
    let theta: Vec<f32> = warps.iter().flat_map(Warp::inverse).collect();
    let grid =
        Tensor::affine_grid_generator(&Tensor::from_slice(&theta).view([batch, 2, 3]).to(device), frames.size(), false);
    let sharp = frames.grid_sampler(&grid, BILINEAR, PAD_WITH_ZEROS, false);

    let uniform = |channels| Tensor::rand([batch, channels, 1, 1], (Kind::Float, device));
    let blurred = sharp.avg_pool2d(3, 1, 1, false, false, None);
    let focused = sharp.lerp_tensor(&blurred, &uniform(1).pow_tensor_scalar(3));
    let lit = focused * (uniform(1) * 0.4 + 0.8) * (uniform(3) * 0.1 + 0.95);
    (&lit + lit.randn_like() * uniform(1).square() * 0.03).clamp(0.0, 1.0)
}
