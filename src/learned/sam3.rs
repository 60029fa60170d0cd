//! SAM 3 as a detector of a pack's classes.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gamma_back_ends::Model;
use gamma_grounding::detector::{Detector, is_same_object};
use gamma_models::{
    Worker,
    sam3::{Found, Sam3},
};
use gamma_tasks::pack::Pack;
use gamma_vision::Frame;
use gamma_world::{detector::DetectorKind, window::Detection};

use crate::{compute_for, expand_home};

pub struct Sam3Detector(Worker<Grounding>);

struct Grounding {
    model: Sam3,
    pack: Arc<Pack>,
    /// The class of each phrase.
    classes: Vec<String>,
}

impl Sam3Detector {
    /// Each of `classes` has a phrase.
    pub fn load(pack: &Arc<Pack>, classes: Vec<String>, model: &Model) -> Result<Self> {
        ensure!(!classes.is_empty(), "the sam3 detector needs a `phrase` on at least one of the pack's classes");
        let (pack, settings) = (Arc::clone(pack), model.clone());
        let worker = Worker::start(move || {
            let (spec, compute) = (pack.spec(), compute_for(&settings)?);
            let phrases: Vec<&str> = classes.iter().filter_map(|class| spec.classes[class].phrase.as_deref()).collect();
            let mut model = Sam3::load(&compute, &expand_home(&settings.name), &phrases)?;
            model.detect(&Frame::new(spec.frame.width, spec.frame.height))?;
            if spec.classes.values().any(|class| class.mask) {
                let _ = model.masks(0, &[0])?;
            }
            Ok(Grounding { model, pack, classes })
        });
        worker.map(Self).with_context(|| format!("cannot use {} as SAM 3", model.name))
    }
}

impl Detector for Sam3Detector {
    fn kind(&self) -> DetectorKind {
        DetectorKind::Sam3
    }

    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>> {
        let frame = frame.clone();
        self.0.call(move |grounding| grounding.detect(&frame))
    }
}

impl Grounding {
    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>> {
        let (spec, mut likely) = (self.pack.spec(), self.model.detect(frame)?);
        likely.retain(|found| found.score >= spec.detector.min_score);
        likely.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut kept: Vec<Found> = vec![];
        for found in likely {
            // Phrases overlap, as "a white box" and "a white open box" do. But a cube may lie on a target's centre.
            let role = |found: &Found| self.pack.classes().role(&self.classes[found.phrase]);
            let is_rival =
                |it: &Found| role(it) == role(&found) && is_same_object(&self.detection(it), &self.detection(&found));
            if !kept.iter().any(is_rival) {
                kept.push(found);
            }
        }
        for (phrase, _) in self.classes.iter().enumerate().filter(|(_, class)| spec.classes[*class].mask) {
            let ours = kept.iter_mut().filter(|found| found.phrase == phrase).collect();
            self.model.fit_to_masks(ours, [frame.height(), frame.width()])?;
        }
        Ok(kept.iter().map(|found| self.detection(found)).collect())
    }

    fn detection(&self, found: &Found) -> Detection {
        let frame = self.pack.spec().frame;
        let (rows, cols) = (frame.height as f32, frame.width as f32);
        Detection {
            class: self.classes[found.phrase].clone(),
            score: found.score,
            // Our whole numbers are pixels' centres, and SAM 3's are their edges.
            row: found.row * rows - 0.5,
            col: found.col * cols - 0.5,
            height: found.height * rows,
            width: found.width * cols,
        }
    }
}
