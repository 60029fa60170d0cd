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
/// So has one of this many times, if it takes in `SWALLOWED` of another thing's: a cup's may, of the hand that holds it.
const SPREAD: f32 = 1.6;
const SWALLOWED: f32 = 0.5;
/// What is left of such a mask in the thing's own colours is the thing, if it has this share of the marked area.
const LEAST_LEFT: f32 = 0.3;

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

pub struct Layout {
    /// At each pixel, the place in the list of the thing that is there, counted from 1, or 0 for none.
    pub things: GrayImage,
    /// The things whose masks were given up. They may be in plain view all the same.
    pub astray: Vec<u8>,
}

struct Claim<'a> {
    /// The thing's place in the list, counted from 1.
    value: u8,
    mask: GrayImage,
    area: u32,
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
        Ok(Extent::of(&mask).map(|Extent { area, .. }| Claim { value, mask, area, marked }))
    }
}

impl Claim<'_> {
    fn growth(&self) -> f32 {
        self.area as f32 / self.marked.area as f32
    }

    /// How unlike its marked area it is: 0 for the same.
    fn oddness(&self) -> f32 {
        self.growth().ln().abs()
    }

    fn has_leaked(&self, claims: &[Self]) -> bool {
        let swallows = |other: &Self| {
            other.value != self.value && self.pixels_shared_with(other) as f32 >= SWALLOWED * other.area as f32
        };
        self.growth() > LEAKED || self.growth() > SPREAD && claims.iter().any(swallows)
    }

    /// Its largest patch that has the thing's colours, if that is of about the thing's size.
    fn trimmed(mut self, picture: &Frame) -> Result<Option<Self>> {
        self.marked.palette.trim(&mut self.mask, picture);
        remove_specks(&mut self.mask, 1.0)?;
        self.area = Extent::of(&self.mask).map_or(0, |extent| extent.area);
        Ok((LEAST_LEFT..=SPREAD).contains(&self.growth()).then_some(self))
    }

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

pub fn lay_out(recording: &Recording, things: &[Followed], frame: usize) -> Result<Layout> {
    let mut claims = vec![];
    for (value, followed) in (1..).zip(things) {
        claims.extend(followed.claim(frame, value)?);
    }
    settle(claims, &picture_at_mask_size(recording, frame)?)
}

/// A hidden thing's mask tends to jump to what hides it, or to a part of that.
fn settle(found: Vec<Claim>, picture: &Frame) -> Result<Layout> {
    let mut astray: Vec<u8> = found.iter().map(|claim| claim.value).collect();
    let have_leaked: Vec<bool> = found.iter().map(|claim| claim.has_leaked(&found)).collect();
    let mut claims = vec![];
    for (claim, has_leaked) in found.into_iter().zip(have_leaked) {
        claims.extend(if has_leaked { claim.trimmed(picture)? } else { Some(claim) });
    }
    let has_slipped = |claim: &Claim| claims.iter().any(|other| claim.has_slipped_onto(other, picture));
    let mut plausible: Vec<&Claim> = claims.iter().filter(|claim| !has_slipped(claim)).collect();
    // An object that is still claimed twice goes to the thing whose size it has.
    plausible.sort_by(|a, b| a.oddness().total_cmp(&b.oddness()));
    let mut kept: Vec<&Claim> = vec![];
    for claim in plausible {
        if !kept.iter().any(|other| other.is_on_the_same_object(claim)) {
            kept.push(claim);
        }
    }
    // A bowl's mask may take in what lies in it, so the smaller is drawn over the larger.
    kept.sort_by_key(|claim| std::cmp::Reverse(claim.area));
    astray.retain(|value| kept.iter().all(|claim| claim.value != *value));
    let mut things = GrayImage::new(picture.width(), picture.height());
    for claim in kept {
        for (pixel, _) in things.iter_mut().zip(claim.mask.iter()).filter(|(_, claimed)| **claimed > 0) {
            *pixel = claim.value;
        }
    }
    Ok(Layout { things, astray })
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

    fn as_marked(side: u32, colour: Rgb<u8>) -> AsMarked {
        AsMarked { area: side * side, palette: Palette::under(&square(side), &Frame::from_pixel(SIDE, SIDE, colour)) }
    }

    fn claim(value: u8, side: u32, marked: &AsMarked) -> Claim<'_> {
        Claim { value, mask: square(side), area: side * side, marked }
    }

    fn picture(corner: Rgb<u8>) -> Frame {
        Frame::from_fn(SIDE, SIDE, |x, y| if x.max(y) < CUBE_SIDE { corner } else { YELLOW })
    }

    /// The cube's mask lies within a yellow cup's.
    fn owner_of_the_cubes_mask(marked_colour: Rgb<u8>, colour_now: Rgb<u8>) -> u8 {
        let (cube, cup) = (as_marked(CUBE_SIDE, marked_colour), as_marked(SIDE, YELLOW));
        let picture = picture(colour_now);
        settle(vec![claim(CUBE, CUBE_SIDE, &cube), claim(CUP, SIDE, &cup)], &picture).unwrap().things[(0, 0)][0]
    }

    /// The cube's mask is the same as the cup's. The cube shows in the corner, if at all.
    fn with_the_cubes_mask_all_over_the_cup(corner: Rgb<u8>) -> Layout {
        let (cube, cup) = (as_marked(CUBE_SIDE, BLUE), as_marked(SIDE, YELLOW));
        settle(vec![claim(CUBE, SIDE, &cube), claim(CUP, SIDE, &cup)], &picture(corner)).unwrap()
    }

    #[test]
    fn a_mask_that_has_spread_over_another_thing_keeps_the_part_in_its_own_colours() {
        let Layout { things, astray } = with_the_cubes_mask_all_over_the_cup(BLUE);
        let cube = things.iter().filter(|value| **value == CUBE).count();
        assert_eq!((cube, things[(SIDE - 1, 0)][0], astray), (CUBE_SIDE.pow(2) as usize, CUP, vec![]));
    }

    #[test]
    fn a_thing_whose_mask_is_given_up_is_not_known_to_be_out_of_view() {
        let Layout { things, astray } = with_the_cubes_mask_all_over_the_cup(YELLOW);
        assert_eq!((things.contains(&CUBE), astray), (false, vec![CUBE]));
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
