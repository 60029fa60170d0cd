//! Whether anything has changed around a thing. While nothing has, its mask stands and SAM is not asked.

use std::rc::Rc;

use anyhow::Result;
use gamma_vision::{Frame, fit::resized, mask::Extent};
use image::GrayImage;

use crate::source::shrunk;

const THUMBNAIL_SIDE: u32 = 160;
/// In the thumbnail's pixels.
const MARGIN: u32 = 2;
/// A pixel has changed if a channel has by more than this. A passing shadow stays under it.
const CHANGED_LEVELS: u8 = 20;
const CHANGED_SHARE: f32 = 0.02;

pub fn thumbnail(picture: &Frame) -> Result<Rc<Frame>> {
    resized(picture, shrunk(picture.dimensions().into(), THUMBNAIL_SIDE)).map(Rc::new)
}

/// A mask, and the picture in which it was found.
pub struct Sighting {
    pub mask: GrayImage,
    pub thumbnail: Rc<Frame>,
}

impl Sighting {
    /// Never for a thing that is out of view, as it may come back anywhere.
    pub fn stands_in(&self, now: &Frame) -> bool {
        let Some(extent) = Extent::of(&self.mask) else { return false };
        let around = |from: u32, to: u32, mask_side: u32, side: u32| {
            (from * side / mask_side).saturating_sub(MARGIN)..(to * side / mask_side + MARGIN + 1).min(side)
        };
        let columns = around(extent.left, extent.right, self.mask.width(), now.width());
        let rows = around(extent.top, extent.bottom, self.mask.height(), now.height());
        let has_changed = |place: &(u32, u32)| {
            let mut channels = now[*place].0.into_iter().zip(self.thumbnail[*place].0);
            channels.any(|(now, then)| now.abs_diff(then) > CHANGED_LEVELS)
        };
        let changed = rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))).filter(has_changed).count();
        changed as f32 <= CHANGED_SHARE * (rows.len() * columns.len()) as f32
    }
}
