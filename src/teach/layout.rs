//! Which thing is at each pixel of a frame. SAM follows each thing alone, so its masks may claim the same pixels.

use anyhow::Result;
use gamma_vision::mask::{Extent, remove_specks};
use image::GrayImage;

use crate::{marks::Thing, recording::Recording, trail::Trail};

/// A patch that is smaller than this share of its mask's largest is a stray, and would stretch the box.
const SPECK_SHARE: f32 = 0.15;
/// Two masks that overlap by more than this share of their union are on one object.
const SAME_OBJECT: f32 = 0.6;
/// A mask that is this many times its marked area has spread to something else.
const LEAKED: f32 = 4.0;

/// A thing, with each of its trails and that trail's marked area.
pub struct Followed<'a> {
    pub thing: &'a Thing,
    trails: Vec<(Trail<'a>, u32)>,
}

struct Claim {
    /// The thing's place in the list, counted from 1.
    value: u8,
    mask: GrayImage,
    area: u32,
    /// How unlike its marked area that is: 0 for the same.
    oddness: f32,
}

impl<'a> Followed<'a> {
    /// With no trail that has not been begun.
    pub fn new(thing: &'a Thing, recording: &'a Recording, method: &str) -> Result<Self> {
        let mut trails = vec![];
        for trail in Trail::all_of(thing, recording, method).into_iter().filter(|it| it.has_mask(it.marked)) {
            let area = Extent::of(&trail.mask(trail.marked)?).map_or(0, |extent| extent.area);
            trails.push((trail, area));
        }
        Ok(Self { thing, trails })
    }

    /// Whether it has been followed through this frame. It is not where the user says that it is out of view.
    pub fn is_followed_in(&self, frame: usize) -> bool {
        self.trails.iter().any(|(trail, _)| trail.covers(frame) && trail.has_mask(frame))
    }

    fn claim(&self, frame: usize, value: u8) -> Result<Option<Claim>> {
        let trail = self.trails.iter().find(|(trail, _)| trail.covers(frame) && trail.has_mask(frame));
        let Some((trail, marked_area)) = trail else { return Ok(None) };
        let mut mask = trail.mask(frame)?;
        remove_specks(&mut mask, SPECK_SHARE)?;
        let Some(Extent { area, .. }) = Extent::of(&mask) else { return Ok(None) };
        let growth = area as f32 / *marked_area as f32;
        Ok((growth <= LEAKED).then(|| Claim { value, mask, area, oddness: growth.ln().abs() }))
    }
}

impl Claim {
    fn is_on_the_same_object(&self, other: &Self) -> bool {
        let shared = self.mask.iter().zip(other.mask.iter()).filter(|(a, b)| **a > 0 && **b > 0).count() as u32;
        shared as f32 > SAME_OBJECT * (self.area + other.area - shared) as f32
    }
}

/// At each pixel, the place in `things` of the one that is there, counted from 1, or 0 for none.
pub fn lay_out(recording: &Recording, things: &[Followed], frame: usize) -> Result<GrayImage> {
    let mut claims = vec![];
    for (value, followed) in (1..).zip(things) {
        claims.extend(followed.claim(frame, value)?);
    }
    // A hidden thing's mask tends to jump to what hides it. The object goes to the thing whose size it has.
    claims.sort_by(|a, b| a.oddness.total_cmp(&b.oddness));
    let mut kept: Vec<Claim> = vec![];
    for claim in claims {
        if !kept.iter().any(|other| other.is_on_the_same_object(&claim)) {
            kept.push(claim);
        }
    }
    // A bowl's mask may take in what lies in it, so the smaller is drawn over the larger.
    kept.sort_by_key(|claim| std::cmp::Reverse(claim.area));
    let [width, height] = recording.mask_size();
    let mut layout = GrayImage::new(width, height);
    for claim in kept {
        for (pixel, _) in layout.iter_mut().zip(claim.mask.iter()).filter(|(_, claimed)| **claimed > 0) {
            *pixel = claim.value;
        }
    }
    Ok(layout)
}
