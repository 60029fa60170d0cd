//! openpi's `resize_with_pad`, to the byte. Its policies were trained on PIL's filter, which none of OpenCV's matches.

use image::{Rgb, imageops};

use crate::Frame;

/// PIL's weights are whole numbers, scaled by 2 to this power.
const PRECISION: u32 = 22;

pub fn resize_with_pad(picture: &Frame, side: u32) -> Frame {
    let (width, height) = picture.dimensions();
    let ratio = f64::from(width.max(height)) / f64::from(side);
    let [new_width, new_height] = [width, height].map(|length| ((f64::from(length) / ratio) as u32).max(1));

    // Across first, as each pass rounds to bytes.
    let (columns, rows) = (filters(width, new_width), filters(height, new_height));
    let across = Frame::from_fn(new_width, height, |x, y| blend(&columns[x as usize], |from| picture[(from, y)]));
    let resized = Frame::from_fn(new_width, new_height, |x, y| blend(&rows[y as usize], |from| across[(x, from)]));
    let mut padded = Frame::new(side, side);
    imageops::replace(&mut padded, &resized, ((side - new_width) / 2).into(), ((side - new_height) / 2).into());
    padded
}

/// For each new pixel, the old ones under its triangle with their weights. The triangle widens as the picture shrinks.
fn filters(length: u32, new_length: u32) -> Vec<Vec<(u32, u32)>> {
    let scale = f64::from(length) / f64::from(new_length);
    let reach = scale.max(1.0);
    let filter = |at: u32| {
        let centre = (f64::from(at) + 0.5) * scale;
        let under = (centre - reach + 0.5) as u32..length.min((centre + reach + 0.5) as u32);
        let weight = |from: u32| (1.0 - ((f64::from(from) - centre + 0.5) * reach.recip()).abs()).max(0.0);
        let total: f64 = under.clone().map(weight).sum();
        under.map(|from| (from, (0.5 + weight(from) / total * f64::from(1 << PRECISION)) as u32)).collect()
    };
    (0..new_length).map(filter).collect()
}

fn blend(filter: &[(u32, u32)], pixel: impl Fn(u32) -> Rgb<u8>) -> Rgb<u8> {
    let sums = filter.iter().fold([1 << (PRECISION - 1); 3], |sums: [u32; 3], &(from, weight)| {
        let pixel = pixel(from);
        [0, 1, 2].map(|channel| sums[channel] + weight * u32::from(pixel[channel]))
    });
    Rgb(sums.map(|sum| (sum >> PRECISION).min(255) as u8))
}
