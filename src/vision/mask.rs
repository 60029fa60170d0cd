//! Masks: grey pictures that are 255 on a thing and 0 elsewhere.

use anyhow::Result;
use image::GrayImage;
use opencv::{core::Mat, imgproc, prelude::*};

/// The least and the greatest column and row of some pixels, and how many they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
    pub area: u32,
}

impl Extent {
    /// For each value up to the greatest in the picture, the extent of the pixels that have it. 0 has none.
    pub fn of_each_value(picture: &GrayImage) -> Vec<Option<Self>> {
        let mut extents = vec![];
        for (y, row) in (0..).zip(picture.chunks(picture.width() as usize)) {
            let mut left = 0;
            for run in row.chunk_by(PartialEq::eq) {
                let (value, length) = (usize::from(run[0]), run.len() as u32);
                if value > 0 {
                    extents.resize(extents.len().max(value + 1), None);
                    let extent: &mut Self =
                        extents[value].get_or_insert(Self { left, top: y, right: 0, bottom: y, area: 0 });
                    extent.left = extent.left.min(left);
                    extent.right = extent.right.max(left + length - 1);
                    extent.bottom = y;
                    extent.area += length;
                }
                left += length;
            }
        }
        extents
    }

    /// `None` for an empty mask.
    pub fn of(mask: &GrayImage) -> Option<Self> {
        Self::of_each_value(mask).pop().flatten()
    }

    pub fn width(self) -> u32 {
        self.right - self.left + 1
    }

    pub fn height(self) -> u32 {
        self.bottom - self.top + 1
    }

    /// The column, then the row.
    pub fn centre(self) -> [f32; 2] {
        [(self.left + self.right) as f32 / 2.0, (self.top + self.bottom) as f32 / 2.0]
    }
}

/// Clears each patch that has less than `share` of the largest one's area.
pub fn remove_specks(mask: &mut GrayImage, share: f32) -> Result<()> {
    let (mut labels, mut stats, mut centroids) = (Mat::default(), Mat::default(), Mat::default());
    let view = Mat::new_rows_cols_with_data(mask.height() as i32, mask.width() as i32, mask.as_raw())?;
    imgproc::connected_components_with_stats_def(&view, &mut labels, &mut stats, &mut centroids)?;
    // Each row is left, top, width, height and area. The first is the background's.
    let areas: Vec<i32> = stats.data_typed::<i32>()?.as_chunks::<5>().0.iter().map(|[.., area]| *area).collect();
    let largest = areas.iter().skip(1).max().copied().unwrap_or_default();
    for (pixel, &label) in mask.iter_mut().zip(labels.data_typed::<i32>()?) {
        if (areas[label as usize] as f32) < share * largest as f32 {
            *pixel = 0;
        }
    }
    Ok(())
}
