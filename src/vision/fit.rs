//! Bringing a picture of any size into the policy's frame.

use anyhow::Result;
use gamma_world::{
    geometry::{Bounds, Point},
    sampling::{Fit, FrameSpec},
};
use opencv::{
    core::{Mat, Rect, Size},
    imgproc,
    prelude::*,
};

use crate::{Frame, mat};

/// The part of a picture that is kept, and the part of the frame that it fills.
pub struct Placement {
    kept: Rect,
    filled: Rect,
    frame: Size,
}

impl Placement {
    pub fn new(picture_width: u32, picture_height: u32, spec: FrameSpec) -> Self {
        let picture = Size::new(picture_width as i32, picture_height as i32);
        let frame = Size::new(spec.width as i32, spec.height as i32);
        let whole = |size: Size| Rect::new(0, 0, size.width, size.height);
        let (kept, filled) = match spec.fit {
            Fit::Pad => (whole(picture), largest_centred(picture, frame)),
            Fit::Crop => (largest_centred(frame, picture), whole(frame)),
            Fit::Squash => (whole(picture), whole(frame)),
        };
        Self { kept, filled, frame }
    }

    /// A box of the picture, in the frame. `None` if its centre is cropped away.
    pub fn map(&self, bounds: Bounds) -> Option<Bounds> {
        let (kept, filled) = (self.kept, self.filled);
        let axis = |centre: f32, side: f32, [from, from_len, to, to_len]: [i32; 4]| {
            let (scale, inside) = (to_len as f32 / from_len as f32, centre + 0.5 - from as f32);
            (0.0..=from_len as f32).contains(&inside).then_some((inside * scale + to as f32 - 0.5, side * scale))
        };
        let (row, height) = axis(bounds.centre.row, bounds.height, [kept.y, kept.height, filled.y, filled.height])?;
        let (col, width) = axis(bounds.centre.col, bounds.width, [kept.x, kept.width, filled.x, filled.width])?;
        Some(Bounds { centre: Point { row, col }, height, width })
    }

    /// A point of the picture, in the frame or, if it is cropped away, beyond it.
    pub fn map_point(&self, point: Point) -> Point {
        let (kept, filled) = (self.kept, self.filled);
        let axis = |at: f32, [from, from_len, to, to_len]: [i32; 4]| {
            (at + 0.5 - from as f32) * to_len as f32 / from_len as f32 + to as f32 - 0.5
        };
        Point {
            row: axis(point.row, [kept.y, kept.height, filled.y, filled.height]),
            col: axis(point.col, [kept.x, kept.width, filled.x, filled.width]),
        }
    }

    /// A point of the frame, in the picture. `None` if it is on the padding.
    pub fn unmap(&self, point: Point) -> Option<Point> {
        let reverse = Self { kept: self.filled, filled: self.kept, frame: self.frame };
        reverse.map(Bounds { centre: point, height: 0.0, width: 0.0 }).map(|bounds| bounds.centre)
    }
}

/// The largest rectangle of the given shape in the middle of `room`. It rounds down, as openpi's `resize_with_pad` does.
fn largest_centred(shape: Size, room: Size) -> Rect {
    let width = (shape.width * room.height / shape.height).clamp(1, room.width);
    let height = (shape.height * room.width / shape.width).clamp(1, room.height);
    Rect::new((room.width - width) / 2, (room.height - height) / 2, width, height)
}

/// Stretched to this width and height. Where it shrinks, each pixel is the mean of those that it replaces.
pub fn resized(picture: &Frame, [width, height]: [u32; 2]) -> Result<Frame> {
    let (mut resized, size) = (Mat::default(), Size::new(width as i32, height as i32));
    imgproc::resize(&mat::view(picture)?, &mut resized, size, 0.0, 0.0, imgproc::INTER_AREA)?;
    mat::to_frame(&resized)
}

pub fn fit(picture: Frame, spec: FrameSpec) -> Result<Frame> {
    if picture.dimensions() == (spec.width, spec.height) {
        return Ok(picture);
    }
    let Placement { kept, filled, frame } = Placement::new(picture.width(), picture.height(), spec);
    let interpolation = if filled.area() < kept.area() { imgproc::INTER_AREA } else { imgproc::INTER_LINEAR };
    let mut resized = Mat::default();
    imgproc::resize(&mat::view(&picture)?.roi(kept)?, &mut resized, filled.size(), 0.0, 0.0, interpolation)?;
    let mut framed = Frame::new(frame.width as u32, frame.height as u32);
    image::imageops::replace(&mut framed, &mat::to_frame(&resized)?, filled.x.into(), filled.y.into());
    Ok(framed)
}
