//! Colours as red, green and blue from 0 to 255, and the ways in which scenes vary them.

use fastrand::Rng;

use super::between;

pub type Colour = [f32; 3];

/// Under this spread between its channels, a colour is a grey and has no hue to speak of.
const LEAST_CHROMA: f32 = 30.0;

pub fn random(rng: &mut Rng) -> Colour {
    let (grey, saturation) = (between(rng, 10.0, 245.0), rng.f32().sqrt());
    [(); 3].map(|()| grey + saturation * (between(rng, 0.0, 255.0) - grey))
}

/// In degrees. `None` for a grey.
pub fn hue([red, green, blue]: Colour) -> Option<f32> {
    let chroma = red.max(green).max(blue) - red.min(green).min(blue);
    (chroma >= LEAST_CHROMA).then(|| (3_f32.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees())
}

pub fn degrees_apart(first: f32, second: f32) -> f32 {
    ((first - second + 180.0).rem_euclid(360.0) - 180.0).abs()
}

/// A turn of every hue about the greys, and a change of brightness.
#[derive(Clone, Copy)]
pub struct Tint([f32; 3]);

impl Tint {
    pub fn new(degrees: f32, gain: f32) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (shared, skew) = ((1.0 - cos) / 3.0, sin / 3_f32.sqrt());
        Self([cos + shared, shared - skew, shared + skew].map(|weight| gain * weight))
    }

    pub fn apply(self, colour: Colour) -> Colour {
        let Self([own, next, last]) = self;
        [0, 1, 2]
            .map(|channel| own * colour[channel] + next * colour[(channel + 1) % 3] + last * colour[(channel + 2) % 3])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tint_turns_a_hue_by_its_degrees_and_leaves_a_grey_as_it_is() {
        let tint = Tint::new(120.0, 1.0);
        assert_eq!(tint.apply([200.0, 0.0, 0.0]).map(f32::round), [0.0, 200.0, 0.0]);
        assert_eq!(hue([0.0, 200.0, 0.0]).map(f32::round), Some(120.0));
        assert_eq!(tint.apply([90.0; 3]).map(f32::round), [90.0; 3]);
    }
}
