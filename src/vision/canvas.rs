//! Drawing on an enlarged frame, with lines of text below it.

use anyhow::Result;
use gamma_world::geometry::{Bounds, Point};
use opencv::{
    core::{self, Mat, Rect, Scalar, Size},
    imgproc::{self, FONT_HERSHEY_SIMPLEX, LINE_8, LINE_AA},
};

use crate::{Frame, mat};

pub type Rgb = [u8; 3];

const PAPER: Rgb = [24, 24, 28];
const FONT_SCALE: f64 = 0.42;
const LINE_HEIGHT: i32 = 17;
const MARGIN: i32 = 6;

pub struct Canvas {
    mat: Mat,
    zoom: f32,
    size: Size,
    /// The baseline of the next line of text.
    next_line: i32,
}

impl Canvas {
    pub fn new(frame: &Frame, width: u32, text_lines: u32) -> Result<Self> {
        let zoom = width as f32 / frame.width() as f32;
        let size = Size::new(width as i32, ((frame.height() as f32 * zoom) as i32).max(1));
        let (mut zoomed, mut mat) = (Mat::default(), Mat::default());
        imgproc::resize(&mat::view(frame)?, &mut zoomed, size, 0.0, 0.0, imgproc::INTER_LINEAR)?;
        let panel = if text_lines == 0 { 0 } else { text_lines as i32 * LINE_HEIGHT + MARGIN };
        core::copy_make_border(&zoomed, &mut mat, 0, panel, 0, 0, core::BORDER_CONSTANT, scalar(PAPER))?;
        Ok(Self { mat, zoom, size, next_line: size.height + LINE_HEIGHT })
    }

    fn at(&self, point: Point) -> core::Point {
        let zoomed = |pixel: f32| ((pixel + 0.5) * self.zoom).clamp(-1e4, 1e4) as i32;
        core::Point::new(zoomed(point.col), zoomed(point.row))
    }

    pub fn outline(&mut self, bounds: Bounds, color: Rgb) -> Result<()> {
        let half = Point { row: bounds.height / 2.0, col: bounds.width / 2.0 };
        let corners = Rect::from_points(self.at(bounds.centre - half), self.at(bounds.centre + half));
        Ok(imgproc::rectangle(&mut self.mat, corners, scalar(color), 1, LINE_8, 0)?)
    }

    pub fn ring(&mut self, centre: Point, radius: f32, color: Rgb, thickness: i32) -> Result<()> {
        let (centre, radius) = (self.at(centre), (radius * self.zoom).clamp(1.0, 1e4) as i32);
        Ok(imgproc::circle(&mut self.mat, centre, radius, scalar(color), thickness, LINE_AA, 0)?)
    }

    /// Text on a dark plate, centred on a point of the frame.
    pub fn label(&mut self, centre: Point, text: &str, color: Rgb) -> Result<()> {
        let (centre, size) = (self.at(centre), text_size(text)?);
        let plate =
            Rect::new(centre.x - size.width / 2 - 2, centre.y - size.height / 2 - 2, size.width + 4, size.height + 6);
        imgproc::rectangle(&mut self.mat, plate, scalar(PAPER), imgproc::FILLED, LINE_8, 0)?;
        self.text(core::Point::new(plate.x + 2, plate.y + size.height + 2), text, color)
    }

    /// Adds a paragraph below the frame. What does not fit is left out.
    pub fn write(&mut self, paragraph: &str, color: Rgb) -> Result<()> {
        let mut lines = vec![String::new()];
        for word in paragraph.split_whitespace() {
            let line = lines.pop().unwrap_or_default();
            let longer = format!("{line}{word} ");
            if text_size(&longer)?.width > self.size.width - MARGIN && !line.is_empty() {
                lines.extend([line, format!("  {word} ")]);
            } else {
                lines.push(longer);
            }
        }
        for line in lines {
            self.text(core::Point::new(MARGIN, self.next_line), &line, color)?;
            self.next_line += LINE_HEIGHT;
        }
        Ok(())
    }

    fn text(&mut self, origin: core::Point, text: &str, color: Rgb) -> Result<()> {
        let text = drawable(text);
        Ok(imgproc::put_text(
            &mut self.mat,
            &text,
            origin,
            FONT_HERSHEY_SIMPLEX,
            FONT_SCALE,
            scalar(color),
            1,
            LINE_AA,
            false,
        )?)
    }

    pub fn finish(self) -> Result<Frame> {
        mat::to_frame(&self.mat)
    }
}

/// Pictures of one size, row by row.
pub fn tile(pictures: &[Frame], columns: u32) -> Frame {
    const GUTTER: u32 = 4;
    let (width, height) = pictures.first().map_or((1, 1), Frame::dimensions);
    let count = pictures.len().max(1) as u32;
    let span = |tiles: u32, side: u32| tiles * (side + GUTTER) - GUTTER;
    let mut sheet =
        Frame::from_pixel(span(columns.min(count), width), span(count.div_ceil(columns), height), PAPER.into());
    for (at, picture) in (0..).zip(pictures) {
        let (left, top) = (at % columns * (width + GUTTER), at / columns * (height + GUTTER));
        image::imageops::replace(&mut sheet, picture, left.into(), top.into());
    }
    sheet
}

/// OpenCV's fonts hold ASCII alone.
fn drawable(text: &str) -> String {
    text.replace('—', "-").replace(|c: char| !c.is_ascii() || c.is_ascii_control(), "?")
}

fn text_size(text: &str) -> Result<Size> {
    Ok(imgproc::get_text_size(&drawable(text), FONT_HERSHEY_SIMPLEX, FONT_SCALE, 1, &mut 0)?)
}

fn scalar([red, green, blue]: Rgb) -> Scalar {
    Scalar::new(red.into(), green.into(), blue.into(), 0.0)
}
