//! A scene as it is painted, which knows what still shows of each thing in it.

use gamma_models::compact::ClassBox;
use gamma_vision::mask::Extent;
use image::GrayImage;

use super::{
    colour::{Colour, Tint},
    pose::{Pose, Spot, colour_at, share_at, value_at},
    shape::Shape,
};
use crate::shot::{LEAST_AREA, Part, Shot};

/// A thing of which less shows is not labelled: a detector that learnt to find it would find it everywhere.
const LEAST_SHOWN: f32 = 0.2;

struct Painted {
    class: usize,
    /// With nothing in its way.
    area: f32,
}

pub struct Canvas {
    pub side: u32,
    pub pixels: Vec<Colour>,
    /// At each pixel, a place in `things` counted from 1, or 0.
    layout: GrayImage,
    things: Vec<Painted>,
}

impl Canvas {
    pub fn of(shot: &Shot, pose: Pose, side: u32) -> Self {
        let mut values = [0; 256];
        for (value, part) in (1..).zip(&shot.parts) {
            values[usize::from(part.value)] = value;
        }
        let mut pixels = Vec::with_capacity((side * side) as usize);
        let mut layout = GrayImage::new(side, side);
        for (x, y, value) in layout.enumerate_pixels_mut() {
            let source = pose.source_of([x as f32, y as f32]);
            pixels.push(colour_at(&shot.picture, source));
            value[0] = values[usize::from(value_at(&shot.layout, source))];
        }
        Self { side, pixels, layout, things: shot.parts.iter().map(|part| Painted::of(part, pose)).collect() }
    }

    /// What shows of each thing, with its class.
    pub fn extents(&self) -> Vec<(usize, Extent)> {
        let shown = Extent::of_each_value(&self.layout).into_iter().skip(1).zip(&self.things);
        let labelled = shown.filter_map(|(extent, thing)| Some((thing, extent?)));
        labelled
            .filter(|(thing, extent)| extent.area >= LEAST_AREA && extent.area as f32 >= LEAST_SHOWN * thing.area)
            .map(|(thing, extent)| (thing.class, extent))
            .collect()
    }

    pub fn boxes(&self) -> Vec<ClassBox> {
        let class_box = |(class, extent): (usize, Extent)| {
            let [col, row] = extent.centre();
            ClassBox { class, row, col, height: extent.height() as f32, width: extent.width() as f32 }
        };
        self.extents().into_iter().map(class_box).collect()
    }

    /// Changes every pixel that is no thing's.
    pub fn repaint_background(&mut self, change: impl Fn(Colour) -> Colour) {
        for (pixel, _) in self.pixels.iter_mut().zip(self.layout.iter()).filter(|(_, value)| **value == 0) {
            *pixel = change(*pixel);
        }
    }

    pub fn paste_thing(&mut self, shot: &Shot, part: &Part, pose: Pose, tint: Tint) {
        self.things.push(Painted::of(part, pose));
        self.paste(shot, part, pose, tint, self.things.len() as u8);
    }

    /// The same cut-out, as something that is not to be found.
    pub fn paste_stranger(&mut self, shot: &Shot, part: &Part, pose: Pose, tint: Tint) {
        self.paste(shot, part, pose, tint, 0);
    }

    /// Wherever `colour` gives one.
    pub fn fill(&mut self, shape: &Shape, colour: impl Fn(Spot) -> Option<Colour>) {
        self.paint(shape.centre, shape.reach(), 0, |spot| {
            let cover = shape.cover(spot);
            if cover > 0.0 { Some((colour(spot)?, cover)) } else { None }
        });
    }

    fn paste(&mut self, shot: &Shot, part: &Part, pose: Pose, tint: Tint, value: u8) {
        let reach = pose.scale * (part.extent.width() as f32).hypot(part.extent.height() as f32) / 2.0 + 2.0;
        self.paint(pose.to, reach, value, |spot| {
            let source = pose.source_of(spot);
            let cover = share_at(&shot.layout, part.value, source);
            (cover > 0.0).then(|| (tint.apply(colour_at(&shot.picture, source)), cover))
        });
    }

    /// `brush` gives a pixel's new colour, and how much of the pixel that covers.
    fn paint(&mut self, centre: Spot, reach: f32, value: u8, brush: impl Fn(Spot) -> Option<(Colour, f32)>) {
        let [columns, rows] = centre.map(|at| (at - reach) as u32..((at + reach + 1.0) as u32).min(self.side));
        for y in rows {
            for x in columns.clone() {
                let Some((colour, cover)) = brush([x as f32, y as f32]) else { continue };
                for (level, new) in self.pixels[(y * self.side + x) as usize].iter_mut().zip(colour) {
                    *level += cover * (new - *level);
                }
                if cover > 0.5 {
                    self.layout[(x, y)][0] = value;
                }
            }
        }
    }
}

impl Painted {
    fn of(part: &Part, pose: Pose) -> Self {
        Self { class: part.class, area: part.extent.area as f32 * pose.scale.powi(2) }
    }
}
