//! The points that a model can know. One that is taught others learns to invent them.

use gamma_bank::Bank;
use gamma_tasks::reference::{SAME_OBJECT_PX, pieces, points_in};
use gamma_world::{
    geometry::{Pixel, nearest},
    window::Window,
};

use crate::{Part, Question};

/// The paper's.
const KNOWN_PX: f32 = 2.0;

pub struct Known(pub Vec<Pixel>);

impl Known {
    pub fn in_bank(bank: &Bank) -> Self {
        Self(bank.lines().iter().flat_map(|line| points_in(&line.entry.text)).collect())
    }

    pub fn and_in(mut self, window: &Window) -> Self {
        self.0.extend(window.views.iter().flat_map(|view| &view.detections).map(|it| Pixel::from(it.centre())));
        self
    }

    /// A prompt may show only the bank's last lines.
    pub fn shown_by(mut self, question: &Question) -> Self {
        let texts = question.user.iter().filter_map(|part| if let Part::Text(text) = part { Some(text) } else { None });
        let shown: Vec<Pixel> = texts.chain([&question.system]).flat_map(|text| points_in(text)).collect();
        self.0.retain(|point| shown.contains(point));
        self
    }

    pub fn has(&self, point: Pixel) -> bool {
        self.0.iter().any(|known| known.distance(point) <= KNOWN_PX)
    }

    /// With each point that is not kept at the nearest known one. `None` if one has none on the same object.
    pub fn snapped(&self, text: &str, keeps: impl Fn(Pixel) -> bool) -> Option<String> {
        let snap = |(piece, point): (&str, Option<Pixel>)| {
            let Some(point) = point.filter(|it| !keeps(*it)) else { return Some(piece.to_owned()) };
            let known = nearest(self.0.iter(), |known| known.distance(point))?;
            (known.distance(point) <= SAME_OBJECT_PX).then(|| known.to_string())
        };
        pieces(text).into_iter().map(snap).collect()
    }
}
