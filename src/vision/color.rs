//! The `color` detector: each patch within a class's colour range is one object.

use anyhow::Result;
use gamma_world::{classes::ColorRange, window::Detection};
use opencv::{
    core::{self, Mat, Scalar},
    imgproc,
    prelude::*,
};

use crate::{Frame, mat};

pub fn detect(frame: &Frame, classes: &[(String, ColorRange)]) -> Result<Vec<Detection>> {
    let mut hsv = Mat::default();
    imgproc::cvt_color_def(&mat::view(frame)?, &mut hsv, imgproc::COLOR_RGB2HSV_FULL)?;
    let mut found = vec![];
    for (class, range) in classes {
        found.extend(patches(&mask(&hsv, range)?, class, range.min_pixels)?);
    }
    Ok(found)
}

fn mask(hsv: &Mat, range: &ColorRange) -> Result<Mat> {
    let within = |hue: [f32; 2]| -> Result<Mat> {
        let corner = |end: usize| {
            let [h, s, v] = [hue[end] / 360.0 * 256.0, range.saturation[end] * 2.55, range.value[end] * 2.55];
            Scalar::new(h.round().into(), s.round().into(), v.round().into(), 0.0)
        };
        let mut mask = Mat::default();
        core::in_range(hsv, &corner(0), &corner(1), &mut mask)?;
        Ok(mask)
    };
    let [from, to] = range.hue;
    if from <= to {
        return within([from, to]);
    }
    let mut wrapped = Mat::default();
    core::bitwise_or_def(&within([from, 360.0])?, &within([0.0, to])?, &mut wrapped)?;
    Ok(wrapped)
}

fn patches(mask: &Mat, class: &str, min_pixels: u32) -> Result<Vec<Detection>> {
    let (mut labels, mut stats, mut centroids) = (Mat::default(), Mat::default(), Mat::default());
    imgproc::connected_components_with_stats_def(mask, &mut labels, &mut stats, &mut centroids)?;
    // Each row is left, top, width, height and area. The first is the background's.
    let (rows, _) = stats.data_typed::<i32>()?.as_chunks::<5>();
    let mut patches: Vec<[i32; 5]> =
        rows.iter().skip(1).filter(|[.., area]| *area as u32 >= min_pixels).copied().collect();
    patches.sort_by_key(|&[left, top, .., area]| (-area, top, left));
    let detection = |patch: &[i32; 5]| {
        let [left, top, width, height, _] = patch.map(|value| value as f32);
        Detection {
            class: class.into(),
            score: 1.0,
            row: top + (height - 1.0) / 2.0,
            col: left + (width - 1.0) / 2.0,
            height,
            width,
        }
    };
    Ok(patches.iter().map(detection).collect())
}
