//! A followed frame as the detector would get it, with the thing at each pixel.

use anyhow::Result;
use gamma_vision::{Frame, fit::fit, mask::Extent};
use gamma_world::{sampling::FrameSpec, window::Detection};
use image::{GrayImage, Luma, Rgb};

use crate::{
    layout::{Followed, Layout, lay_out},
    marks::Marks,
    recording::Recording,
};

/// Less of a thing than this many pixels of the frame cannot be told from noise.
pub const LEAST_AREA: u32 = 6;

/// What shows of a thing in a shot.
#[derive(Clone, Copy)]
pub struct Part {
    /// Its pixels' value in the layout.
    pub value: u8,
    pub class: usize,
    pub extent: Extent,
}

pub struct Shot {
    pub picture: Frame,
    pub layout: GrayImage,
    pub parts: Vec<Part>,
    /// The classes that it may show with no part: they have no mark in its recording, or a mask has gone astray.
    pub unlabelled: Vec<usize>,
    /// Whether a mask has. That thing may then be within another's part.
    pub has_a_stray: bool,
}

impl Shot {
    pub fn take(
        recording: &Recording,
        things: &[Followed],
        frame: usize,
        marks: &Marks,
        spec: FrameSpec,
    ) -> Result<Self> {
        let Layout { things: full, astray } = lay_out(recording, things, frame)?;
        let mut layout = GrayImage::new(spec.width, spec.height);
        for value in (1..).take(things.len()) {
            let mask =
                Frame::from_fn(full.width(), full.height(), |x, y| Rgb([255 * u8::from(full[(x, y)][0] == value); 3]));
            for (pixel, share) in layout.pixels_mut().zip(fit(mask, spec)?.pixels()) {
                if share[0] > u8::MAX / 2 {
                    *pixel = Luma([value]);
                }
            }
        }
        let extents = Extent::of_each_value(&layout);
        let part = |(value, followed): (u8, &Followed)| {
            let extent = (*extents.get(usize::from(value))?)?;
            let class = marks.classes.get_index_of(&followed.thing.name)?;
            (extent.area >= LEAST_AREA).then_some(Part { value, class, extent })
        };
        let is_unlabelled = |name: &String| {
            things.iter().all(|followed| followed.thing.name != *name)
                || astray.iter().any(|value| things[usize::from(*value) - 1].thing.name == *name)
        };
        Ok(Self {
            picture: fit(recording.frame(frame)?, spec)?,
            parts: (1..).zip(things).filter_map(part).collect(),
            unlabelled: (0..)
                .zip(marks.classes.keys())
                .filter(|(_, name)| is_unlabelled(name))
                .map(|it| it.0)
                .collect(),
            has_a_stray: !astray.is_empty(),
            layout,
        })
    }

    pub fn boxes(&self, classes: &[String]) -> Vec<Detection> {
        let detection = |&Part { class, extent, .. }: &Part| {
            let [col, row] = extent.centre();
            let (height, width) = (extent.height() as f32, extent.width() as f32);
            Detection { class: classes[class].clone(), score: 1.0, row, col, height, width }
        };
        self.parts.iter().map(detection).collect()
    }
}
