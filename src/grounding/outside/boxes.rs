//! From a message's boxes to detections of the pack's classes, in the pack's frame.

use std::{collections::BTreeSet, sync::Arc};

use gamma_storage::messages::{BoundingBox2D, Detection2D, Detection2DArray};
use gamma_tasks::pack::Pack;
use gamma_vision::{decode::MAX_SIDE, fit::Placement};
use gamma_world::{geometry::Bounds, perception::MAX_BOXES, window::Detection};

/// The warnings about unknown classes stop after this many, and each name is cut to this length.
const MAX_UNKNOWN_CLASSES: usize = 100;
const MAX_NAME_CHARS: usize = 60;

/// Why a box is left out. Each is warned of once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    NoHypothesis,
    NoScore,
    NoBox,
    NotInPixels,
    OutsidePicture,
}

impl Flaw {
    fn description(self) -> &'static str {
        match self {
            Self::NoHypothesis => "has no hypothesis with a finite score",
            Self::NoScore => "has a score of 0, as it does when none is set; set one of `detector.min_score` or more",
            Self::NoBox => "has a number that is not finite, or a size that no box in a picture has",
            Self::NotInPixels => "is at most one pixel large; give pixels, and not shares of the picture",
            Self::OutsidePicture => "has its centre outside the picture; give pixels of the picture that gamma reads",
        }
    }
}

pub struct BoxReader {
    pack: Arc<Pack>,
    topic: String,
    unknown_classes: BTreeSet<String>,
    flaws: BTreeSet<Flaw>,
}

impl BoxReader {
    pub fn new(pack: &Arc<Pack>, topic: &str) -> Self {
        Self { pack: Arc::clone(pack), topic: topic.into(), unknown_classes: BTreeSet::new(), flaws: BTreeSet::new() }
    }

    /// Still in the camera's pixels.
    pub fn read(&mut self, message: &Detection2DArray) -> Vec<Detection> {
        let mut boxes = vec![];
        for found in &message.detections {
            match detection(found) {
                Ok(detection) if detection.score == 0.0 => self.warn_of(Flaw::NoScore),
                Ok(detection) => boxes.push(detection),
                Err(flaw) => self.warn_of(flaw),
            }
        }
        self.select(boxes)
    }

    /// Those that the pack asks for, best first.
    pub fn select(&mut self, mut boxes: Vec<Detection>) -> Vec<Detection> {
        let spec = self.pack.spec();
        boxes.retain(|found| found.score >= spec.detector.min_score);
        let (mut known, unknown): (Vec<_>, Vec<_>) =
            boxes.into_iter().partition(|found| spec.classes.contains_key(&found.class));
        self.warn_of_classes(&unknown);
        known.sort_by(|a, b| b.score.total_cmp(&a.score));
        // One more than the limit is enough for its frame to be refused.
        known.truncate(MAX_BOXES + 1);
        known.shrink_to_fit();
        known
    }

    /// A box whose centre the pack's `fit` crops away is left out.
    pub fn place(&mut self, mut boxes: Vec<Detection>, (width, height): (u32, u32)) -> Vec<Detection> {
        let (count, frame) = (boxes.len(), self.pack.spec().frame);
        let is_within = |centre: f32, side: u32| (0.0..=side as f32).contains(&(centre + 0.5));
        boxes.retain(|found| is_within(found.row, height) && is_within(found.col, width));
        if boxes.len() < count {
            self.warn_of(Flaw::OutsidePicture);
        }
        // The mapping would round, and a record's boxes must come back bit for bit.
        if (width, height) == (frame.width, frame.height) {
            return boxes;
        }
        let placement = Placement::new(width, height, frame);
        let placed = |found: Detection| {
            let Bounds { centre, height, width } = placement.map(found.bounds())?;
            Some(Detection { row: centre.row, col: centre.col, height, width, ..found })
        };
        boxes.into_iter().filter_map(placed).collect()
    }

    fn warn_of(&mut self, flaw: Flaw) {
        if self.flaws.insert(flaw) {
            log::warn!("a detection on {} {}. It is left out, as are any more like it", self.topic, flaw.description());
        }
    }

    fn warn_of_classes(&mut self, unknown: &[Detection]) {
        let mut new = vec![];
        for found in unknown {
            let name: String = found.class.chars().take(MAX_NAME_CHARS).collect();
            if self.unknown_classes.len() < MAX_UNKNOWN_CLASSES && self.unknown_classes.insert(name.clone()) {
                new.push(format!("{name:?}"));
            }
        }
        if !new.is_empty() {
            let classes: Vec<&str> = self.pack.spec().classes.keys().map(String::as_str).collect();
            log::warn!(
                "{} has class ids that the pack lacks, whose boxes are left out: {}. The pack's classes are {}",
                self.topic,
                new.join(", "),
                classes.join(", ")
            );
        }
    }
}

/// The best hypothesis, in the upright box around the message's box.
fn detection(Detection2D { results, bbox, .. }: &Detection2D) -> Result<Detection, Flaw> {
    let hypotheses = results.iter().filter(|hypothesis| hypothesis.score.is_finite());
    let best = hypotheses.max_by(|a, b| a.score.total_cmp(&b.score)).ok_or(Flaw::NoHypothesis)?;

    let BoundingBox2D { x, y, theta, size_x, size_y } = *bbox;
    let is_side = |side: f64| side > 0.0 && side <= MAX_SIDE.into();
    if !(x.is_finite() && y.is_finite() && theta.is_finite() && is_side(size_x) && is_side(size_y)) {
        return Err(Flaw::NoBox);
    }
    if size_x.max(size_y) <= 1.0 {
        return Err(Flaw::NotInPixels);
    }
    let (sin, cos) = (theta.sin().abs(), theta.cos().abs());
    Ok(Detection {
        class: best.class_id.clone(),
        score: best.score.min(1.0) as f32,
        // Our whole numbers are pixels' centres, and a detector's are their edges.
        row: (y - 0.5) as f32,
        col: (x - 0.5) as f32,
        height: (size_x * sin + size_y * cos) as f32,
        width: (size_x * cos + size_y * sin) as f32,
    })
}
