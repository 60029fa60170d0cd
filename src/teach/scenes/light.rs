//! Another day's light, and a sensor's noise.

use fastrand::Rng;
use gamma_vision::Frame;

use super::{between, canvas::Canvas, chance, shape::Shape};

/// Each is the most by which a factor differs from 1, as a logarithm.
const EXPOSURE: f32 = 0.4;
const COLOUR_CAST: f32 = 0.1;
const GAMMA: f32 = 0.25;
/// From one side of the scene to the other.
const FALLOFF: f32 = 0.35;
const SHADOW_CHANCE: f32 = 0.3;
const DARKEST_SHADOW: f32 = 0.45;
/// In levels.
const NOISE: f32 = 8.0;

pub fn expose(canvas: &Canvas, rng: &mut Rng) -> Frame {
    // Most scenes are near the light that was filmed.
    let strength = rng.f32();
    let mut factor = |most: f32| (strength * between(rng, -most, most)).exp();
    let (exposure, gamma) = (factor(EXPOSURE), factor(GAMMA));
    let gains = [(); 3].map(|()| exposure * factor(COLOUR_CAST));
    let response: [f32; 256] = std::array::from_fn(|level| 255.0 * (level as f32 / 255.0).powf(gamma));
    let side = canvas.side as f32;
    let slope = [(); 2].map(|()| strength * between(rng, -FALLOFF, FALLOFF) / side);
    let centre = [(); 2].map(|()| between(rng, 0.0, side));
    let shadow = chance(rng, SHADOW_CHANCE).then(|| Shape::random(rng, centre, side * side / 8.0, 4.0));
    let (darkness, noise) = (between(rng, 0.0, DARKEST_SHADOW), NOISE * rng.f32().powi(2));

    let mut picture = Frame::new(canvas.side, canvas.side);
    for ((x, y, pixel), colour) in picture.enumerate_pixels_mut().zip(&canvas.pixels) {
        let (x, y) = (x as f32, y as f32);
        let shade = 1.0 - darkness * shadow.as_ref().map_or(0.0, |shadow| shadow.cover([x, y]));
        let light = shade * (1.0 + slope[0] * (x - side / 2.0) + slope[1] * (y - side / 2.0));
        let grains = rng.u32(..).to_le_bytes();
        for channel in 0..3 {
            let grain = noise * (f32::from(grains[channel]) / 127.5 - 1.0);
            pixel[channel] =
                (response[usize::from(colour[channel] as u8)] * gains[channel] * light + grain + 0.5) as u8;
        }
    }
    picture
}
