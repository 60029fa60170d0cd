//! Pictures that show nothing: dark, grey or frozen ones. Levels run from 0 to 255.

use super::thumbnail::{Colour, Thumbnail, difference};
use crate::window::Sight;

/// A picture in which hardly a pixel is brighter than this is dark. A lens cap leaves noise of up to 20.
const DARK_LEVEL: f32 = 32.0;
/// Pixels that are closer than this to their mean, or to a grey, show nothing but noise.
const FLAT_LEVELS: f32 = 12.0;
/// So few pixels may be hot ones. An object of 8 px in a frame of 256 has more.
const STRAY_SHARE: f32 = 0.0005;
/// From one frame to the next, a sensor's noise makes at least this share of the pixels brighter, and as many darker.
const NOISY_SHARE: f32 = 0.15;
/// After this many such frames in a row, a camera is known to have noise.
const NOISY_FRAMES: u32 = 4;

/// `Dark`, `Grey` or `Clear`. A picture with no colour is good enough if something is found in it.
pub fn exposure(picture: &Thumbnail, shows_something: bool) -> Sight {
    let count = picture.pixels().count() as f32;
    let hardly_any = |test: &dyn Fn(Colour) -> bool| {
        picture.pixels().filter(|(_, colour)| test(*colour)).nth((STRAY_SHARE * count) as usize).is_none()
    };
    if hardly_any(&|colour| difference(colour, Colour::default()) > DARK_LEVEL) {
        return Sight::Dark;
    }
    let add = |sum: Colour, (_, colour): (usize, Colour)| std::array::from_fn(|it| sum[it] + colour[it] / count);
    let mean = picture.pixels().fold(Colour::default(), add);
    let is_flat = hardly_any(&|colour| difference(colour, mean) > FLAT_LEVELS);
    let has_no_colour = || hardly_any(&|colour| difference(colour, [colour[1]; 3]) > FLAT_LEVELS);
    if is_flat || !shows_something && has_no_colour() { Sight::Grey } else { Sight::Clear }
}

/// Tells a driver that repeats its last frame from a scene that stands still.
///
/// A simulator or a compressed video repeats frames whenever nothing moves, so only a camera with noise can be told.
#[derive(Default)]
pub struct Repeats {
    noisy_frames: u32,
}

impl Repeats {
    pub fn is_stale(&mut self, last: &Thumbnail, picture: &Thumbnail) -> bool {
        if last.colours == picture.colours {
            let has_noise = self.noisy_frames >= NOISY_FRAMES;
            if !has_noise {
                self.noisy_frames = 0;
            }
            return has_noise;
        }
        let (mut brighter, mut darker, mut count) = (0_u32, 0_u32, 0_u32);
        for (at, colour) in picture.pixels() {
            let before = last.colours[at][1];
            brighter += u32::from(colour[1] > before);
            darker += u32::from(colour[1] < before);
            count += 1;
        }
        let is_noisy = brighter.min(darker) as f32 > NOISY_SHARE * count as f32;
        self.noisy_frames = if is_noisy { self.noisy_frames.saturating_add(1) } else { 0 };
        false
    }
}
