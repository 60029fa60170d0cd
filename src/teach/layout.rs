//! Which thing is at each pixel of a frame. SAM follows each thing alone, so its masks may claim the same pixels.

use anyhow::Result;
use gamma_vision::{
    Frame,
    fit::resized,
    mask::{Extent, remove_specks},
};
use image::GrayImage;

use crate::{marks::Thing, palette::Palette, recording::Recording, trail::Trail};

/// A patch that is smaller than this share of its mask's largest is a stray, and would stretch the box.
const SPECK_SHARE: f32 = 0.15;
/// Two masks that overlap by more than this share of their union are on one object.
const SAME_OBJECT: f32 = 0.6;
/// A mask that is this many times its marked area has spread to something else.
const LEAKED: f32 = 4.0;

/// A mask has slipped onto another thing if this share of it lies on that thing, and this share has that thing's colours.
const SLIPPED: f32 = 0.7;

/// A thing, with each of its trails.
pub struct Followed<'a> {
    pub thing: &'a Thing,
    trails: Vec<(Trail<'a>, AsMarked)>,
}

/// How a thing looked in the frame where the user drew its box.
struct AsMarked {
    area: u32,
    palette: Palette,
}

struct Claim<'a> {
    /// The thing's place in the list, counted from 1.
    value: u8,
    mask: GrayImage,
    area: u32,
    /// How unlike its marked area that is: 0 for the same.
    oddness: f32,
    marked: &'a AsMarked,
}

impl<'a> Followed<'a> {
    /// With no trail that has not been begun.
    pub fn new(thing: &'a Thing, recording: &'a Recording, method: &str) -> Result<Self> {
        let mut trails = vec![];
        for trail in Trail::all_of(thing, recording, method).into_iter().filter(|it| it.has_mask(it.marked)) {
            let mask = trail.mask(trail.marked)?;
            let area = Extent::of(&mask).map_or(0, |extent| extent.area);
            let palette = Palette::under(&mask, &picture_at_mask_size(recording, trail.marked)?);
            trails.push((trail, AsMarked { area, palette }));
        }
        Ok(Self { thing, trails })
    }

    /// Whether it has been followed through this frame. It is not where the user says that it is out of view.
    pub fn is_followed_in(&self, frame: usize) -> bool {
        self.trails.iter().any(|(trail, _)| trail.covers(frame) && trail.has_mask(frame))
    }

    fn claim(&self, frame: usize, value: u8) -> Result<Option<Claim<'_>>> {
        let trail = self.trails.iter().find(|(trail, _)| trail.covers(frame) && trail.has_mask(frame));
        let Some((trail, marked)) = trail else { return Ok(None) };
        let mut mask = trail.mask(frame)?;
        remove_specks(&mut mask, SPECK_SHARE)?;
        let Some(Extent { area, .. }) = Extent::of(&mask) else { return Ok(None) };
        let growth = area as f32 / marked.area as f32;
        Ok((growth <= LEAKED).then(|| Claim { value, mask, area, oddness: growth.ln().abs(), marked }))
    }
}

impl Claim<'_> {
    fn pixels_shared_with(&self, other: &Self) -> u32 {
        self.mask.iter().zip(other.mask.iter()).filter(|(a, b)| **a > 0 && **b > 0).count() as u32
    }

    fn is_on_the_same_object(&self, other: &Self) -> bool {
        let shared = self.pixels_shared_with(other);
        shared as f32 > SAME_OBJECT * (self.area + other.area - shared) as f32
    }

    /// A cube that lies in a bowl may be within the bowl's mask too, but it keeps its own colours.
    fn has_slipped_onto(&self, other: &Self, picture: &Frame) -> bool {
        if (self.pixels_shared_with(other) as f32) < SLIPPED * self.area as f32 {
            return false;
        }
        Palette::under(&self.mask, picture).share_typical_of(&other.marked.palette, &self.marked.palette) >= SLIPPED
    }
}

/// At each pixel, the place in `things` of the one that is there, counted from 1, or 0 for none.
pub fn lay_out(recording: &Recording, things: &[Followed], frame: usize) -> Result<GrayImage> {
    let mut claims = vec![];
    for (value, followed) in (1..).zip(things) {
        claims.extend(followed.claim(frame, value)?);
    }
    Ok(settle(&claims, &picture_at_mask_size(recording, frame)?))
}

/// A hidden thing's mask tends to jump to what hides it, or to a part of that.
fn settle(claims: &[Claim], picture: &Frame) -> GrayImage {
    let has_slipped = |claim: &Claim| claims.iter().any(|other| claim.has_slipped_onto(other, picture));
    let mut plausible: Vec<&Claim> = claims.iter().filter(|claim| !has_slipped(claim)).collect();
    // An object that is still claimed twice goes to the thing whose size it has.
    plausible.sort_by(|a, b| a.oddness.total_cmp(&b.oddness));
    let mut kept: Vec<&Claim> = vec![];
    for claim in plausible {
        if !kept.iter().any(|other| other.is_on_the_same_object(claim)) {
            kept.push(claim);
        }
    }
    // A bowl's mask may take in what lies in it, so the smaller is drawn over the larger.
    kept.sort_by_key(|claim| std::cmp::Reverse(claim.area));
    let mut layout = GrayImage::new(picture.width(), picture.height());
    for claim in kept {
        for (pixel, _) in layout.iter_mut().zip(claim.mask.iter()).filter(|(_, claimed)| **claimed > 0) {
            *pixel = claim.value;
        }
    }
    layout
}

fn picture_at_mask_size(recording: &Recording, frame: usize) -> Result<Frame> {
    resized(&recording.frame(frame)?, recording.mask_size())
}

#[cfg(test)]
mod tests {
    use image::{Luma, Rgb};

    use super::*;

    const SIDE: u32 = 20;
    const CUBE_SIDE: u32 = 6;
    const BLUE: Rgb<u8> = Rgb([20, 40, 220]);
    const YELLOW: Rgb<u8> = Rgb([200, 160, 20]);
    const CUBE: u8 = 1;
    const CUP: u8 = 2;

    fn square(side: u32) -> GrayImage {
        GrayImage::from_fn(SIDE, SIDE, |x, y| Luma([if x < side && y < side { 255 } else { 0 }]))
    }

    /// The cube's mask lies within a yellow cup's.
    fn owner_of_the_cubes_mask(marked_colour: Rgb<u8>, colour_now: Rgb<u8>) -> u8 {
        let as_marked = |side, colour| AsMarked {
            area: side * side,
            palette: Palette::under(&square(side), &Frame::from_pixel(SIDE, SIDE, colour)),
        };
        let (cube, cup) = (as_marked(CUBE_SIDE, marked_colour), as_marked(SIDE, YELLOW));
        let claim = |value, side, marked| Claim { value, mask: square(side), area: side * side, oddness: 0.0, marked };
        let picture = Frame::from_fn(SIDE, SIDE, |x, y| if x.max(y) < CUBE_SIDE { colour_now } else { YELLOW });
        settle(&[claim(CUBE, CUBE_SIDE, &cube), claim(CUP, SIDE, &cup)], &picture)[(0, 0)][0]
    }

    #[test]
    fn a_mask_that_has_slipped_onto_the_side_of_a_cup_is_dropped() {
        assert_eq!(owner_of_the_cubes_mask(BLUE, YELLOW), CUP);
    }

    #[test]
    fn a_cube_that_lies_in_a_cup_keeps_its_mask_in_shade_and_if_both_have_one_colour() {
        assert_eq!(owner_of_the_cubes_mask(BLUE, BLUE), CUBE);
        assert_eq!(owner_of_the_cubes_mask(BLUE, Rgb([10, 20, 110])), CUBE);
        assert_eq!(owner_of_the_cubes_mask(YELLOW, YELLOW), CUBE);
    }
}
