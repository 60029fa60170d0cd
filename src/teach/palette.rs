//! The colours under a mask, coarsely, to tell one thing's pixels from another's.

use gamma_vision::Frame;
use image::{GrayImage, Rgb};

/// Of each of red, green and blue. With so few, most changes of shade keep a colour in its bin.
const LEVELS: usize = 4;
const BINS: usize = LEVELS.pow(3);
/// A colour tells two things apart if it is this many times as common on one of them.
const TELLING_RATIO: f32 = 10.0;
/// A colour is foreign to a thing if a mask has this many times its share of it.
const FOREIGN_RATIO: f32 = 2.0;

/// The share of the pixels that are in each bin.
pub struct Palette([f32; BINS]);

impl Palette {
    /// `picture` has the mask's size.
    pub fn under(mask: &GrayImage, picture: &Frame) -> Self {
        let mut counts = [0_u32; BINS];
        for (colour, _) in picture.pixels().zip(mask.iter()).filter(|(_, masked)| **masked > 0) {
            counts[bin_of(colour)] += 1;
        }
        let pixels = counts.iter().sum::<u32>().max(1);
        Self(counts.map(|count| count as f32 / pixels as f32))
    }

    /// Takes out of a mask the pixels whose colours are foreign to the thing that has this palette.
    pub fn trim(&self, mask: &mut GrayImage, picture: &Frame) {
        let masked = Self::under(mask, picture);
        for (colour, pixel) in picture.pixels().zip(mask.iter_mut()) {
            if masked.0[bin_of(colour)] > FOREIGN_RATIO * self.0[bin_of(colour)] {
                *pixel = 0;
            }
        }
    }

    /// The share of these pixels whose colours are typical of `first`, and not of `second`.
    pub fn share_typical_of(&self, first: &Self, second: &Self) -> f32 {
        (0..BINS).filter(|bin| first.0[*bin] > TELLING_RATIO * second.0[*bin]).map(|bin| self.0[bin]).sum()
    }
}

fn bin_of(Rgb(channels): &Rgb<u8>) -> usize {
    channels.iter().fold(0, |bin, level| bin * LEVELS + usize::from(*level) * LEVELS / 256)
}
