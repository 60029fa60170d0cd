//! The views of one class that are fit to paste, and what is usual for it.

use fastrand::Rng;
use gamma_world::classes::Role;

use super::colour::Colour;
use crate::shot::{Part, Shot};

/// A view with less than this share of the usual area is mostly hidden, or a mask gone astray.
const LEAST_WHOLE: f32 = 0.5;

pub struct Cutouts<'a> {
    pub role: Role,
    /// The median, in pixels.
    pub area: f32,
    /// The mean of its pixels.
    pub colour: Colour,
    views: Vec<(&'a Shot, &'a Part)>,
}

impl<'a> Cutouts<'a> {
    /// Some shot must show the class.
    pub fn new(shots: &'a [Shot], class: usize, role: Role) -> Self {
        let all = shots.iter().flat_map(|shot| shot.parts.iter().map(move |part| (shot, part)));
        let mut views: Vec<_> = all.filter(|(_, part)| part.class == class).collect();
        if views.iter().any(|(shot, _)| !shot.has_a_stray) {
            views.retain(|(shot, _)| !shot.has_a_stray);
        }
        views.sort_by_key(|(_, part)| part.extent.area);
        let area = views[views.len() / 2].1.extent.area as f32;
        views.retain(|(_, part)| part.extent.area as f32 >= LEAST_WHOLE * area);

        let (mut sums, mut count) = ([0_u64; 3], 0_u64);
        for (shot, part) in &views {
            for (pixel, _) in shot.picture.pixels().zip(shot.layout.iter()).filter(|(_, value)| **value == part.value) {
                sums = [0, 1, 2].map(|channel| sums[channel] + u64::from(pixel[channel]));
                count += 1;
            }
        }
        Self { role, area, colour: sums.map(|sum| sum as f32 / count as f32), views }
    }

    pub fn pick(&self, rng: &mut Rng) -> (&'a Shot, &'a Part) {
        self.views[rng.usize(..self.views.len())]
    }
}
