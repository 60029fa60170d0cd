//! Outlines for what is no taught thing: clutter, and what gets in the way.

use std::f32::consts::PI;

use fastrand::Rng;

use super::{between, pose::Spot};

/// An ellipse or a rectangle, at any angle.
pub struct Shape {
    pub centre: Spot,
    half_sides: [f32; 2],
    axis: (f32, f32),
    is_round: bool,
}

impl Shape {
    /// Of about this area, and up to `most_stretch` times as long as it is wide.
    pub fn random(rng: &mut Rng, centre: Spot, area: f32, most_stretch: f32) -> Self {
        let (half_side, stretch) = (area.sqrt() / 2.0, most_stretch.powf(rng.f32()).sqrt());
        let half_sides = [half_side * stretch, half_side / stretch];
        Self { centre, half_sides, axis: between(rng, 0.0, PI).sin_cos(), is_round: rng.bool() }
    }

    /// Upright, with these sides.
    pub fn rectangle(centre: Spot, sides: [f32; 2]) -> Self {
        Self { centre, half_sides: sides.map(|side| side / 2.0), axis: (0.0, 1.0), is_round: false }
    }

    /// No point of it is further from its centre.
    pub fn reach(&self) -> f32 {
        self.half_sides[0].hypot(self.half_sides[1]) + 1.0
    }

    /// How much of the pixel there it covers, from 0 to 1.
    pub fn cover(&self, [x, y]: Spot) -> f32 {
        let ((sin, cos), [long, short]) = (self.axis, self.half_sides);
        let (across, down) = (x - self.centre[0], y - self.centre[1]);
        let (along, aside) = ((cos * across + sin * down).abs(), (cos * down - sin * across).abs());
        let depth = if self.is_round {
            (1.0 - ((along / long).powi(2) + (aside / short).powi(2)).sqrt()) * short
        } else {
            (long - along).min(short - aside)
        };
        (depth + 0.5).clamp(0.0, 1.0)
    }
}
