//! The YUV encodings that have a plane of luma, and then the chroma.

use anyhow::Result;
use image::Rgb;

use super::RawImage;
use crate::Frame;

#[derive(Clone, Copy)]
pub struct Layout {
    /// How many pixels share a chroma sample, across and down.
    shared: [usize; 2],
    chroma: Chroma,
}

#[derive(Clone, Copy, PartialEq)]
enum Chroma {
    PairsOfUv,
    PairsOfVu,
    PlaneOfUThenV,
    PlaneOfVThenU,
}

const LAYOUTS: [(&str, Layout); 8] = [
    ("nv12", Layout { shared: [2, 2], chroma: Chroma::PairsOfUv }),
    ("nv21", Layout { shared: [2, 2], chroma: Chroma::PairsOfVu }),
    ("nv16", Layout { shared: [2, 1], chroma: Chroma::PairsOfUv }),
    ("nv24", Layout { shared: [1, 1], chroma: Chroma::PairsOfUv }),
    ("i420", Layout { shared: [2, 2], chroma: Chroma::PlaneOfUThenV }),
    ("yuv420", Layout { shared: [2, 2], chroma: Chroma::PlaneOfUThenV }),
    ("yuv420p", Layout { shared: [2, 2], chroma: Chroma::PlaneOfUThenV }),
    ("yv12", Layout { shared: [2, 2], chroma: Chroma::PlaneOfVThenU }),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    LAYOUTS.into_iter().map(|(name, _)| name)
}

impl Layout {
    pub fn named(name: &str) -> Option<Self> {
        LAYOUTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, layout)| *layout)
    }

    pub fn decode(self, image: &RawImage) -> Result<Frame> {
        let (width, height, data) = (image.width as usize, image.height as usize, image.data);
        image.check_step(width)?;
        let ([across, down], step) = (self.shared, self.luma_step(image));
        let height = self.stored_rows(data.len(), step, height);
        let (luma_bytes, chroma_step) = (step * height, step.div_ceil(across));
        let plane_bytes = chroma_step * height.div_ceil(down);
        image.check_length(luma_bytes + 2 * plane_bytes)?;

        // Where the first U and the first V are, and the bytes from one to the next of its kind.
        let (first_u, first_v, spacing) = match self.chroma {
            Chroma::PairsOfUv => (0, 1, 2),
            Chroma::PairsOfVu => (1, 0, 2),
            Chroma::PlaneOfUThenV => (0, plane_bytes, 1),
            Chroma::PlaneOfVThenU => (plane_bytes, 0, 1),
        };
        Ok(Frame::from_fn(image.width, image.height, |col, row| {
            let (col, row) = (col as usize, row as usize);
            let chroma = luma_bytes + spacing * (row / down * chroma_step + col / across);
            rgb(data[row * step + col], data[chroma + first_u], data[chroma + first_v])
        }))
    }

    /// A hardware encoder pads each plane to whole blocks, as from 1080 rows to 1088.
    fn stored_rows(self, bytes: usize, step: usize, height: usize) -> usize {
        let pixels_a_sample = self.shared[0] * self.shared[1];
        let fills_the_data = |rows: &usize| step * rows * (pixels_a_sample + 2) == bytes * pixels_a_sample;
        [16, 32, 64].map(|block| height.next_multiple_of(block)).into_iter().find(fills_the_data).unwrap_or(height)
    }

    /// Some drivers give the bytes of all planes over the height, so that `step` times `height` is the data's length.
    fn luma_step(self, image: &RawImage) -> usize {
        let (width, step, pixels_a_sample) =
            (image.width as usize, image.step as usize, self.shared[0] * self.shared[1]);
        let of_luma = step * pixels_a_sample / (pixels_a_sample + 2);
        if of_luma >= width && image.data.len() == step * image.height as usize { of_luma } else { step }
    }
}

/// BT.601 with limited range, as cameras give it and as OpenCV reads the packed YUV encodings.
fn rgb(y: u8, u: u8, v: u8) -> Rgb<u8> {
    let (y, u, v) = (1.164 * (f32::from(y) - 16.0), f32::from(u) - 128.0, f32::from(v) - 128.0);
    Rgb([y + 1.596 * v, y - 0.391 * u - 0.813 * v, y + 2.018 * u].map(|level| (level + 0.5) as u8))
}
