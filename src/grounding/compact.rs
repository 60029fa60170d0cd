//! The `compact` network as a detector of a pack's classes.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gamma_catalog::PackFolder;
use gamma_compact::{ClassBox, Frozen, Weights};
use gamma_storage::files;
use gamma_tasks::pack::Pack;
use gamma_vision::Frame;
use gamma_world::{detector::DetectorKind, window::Detection};

use crate::{
    detector::{Boxes, Detector, is_same_object},
    labels::training::MAX_WEIGHT_BYTES,
};

/// A box is faint down to this share of the pack's `min_score`.
const FAINT_SHARE: f32 = 0.35;

pub struct CompactDetector {
    model: Frozen,
    pack: Arc<Pack>,
}

impl CompactDetector {
    pub fn load(PackFolder { pack, folder }: &PackFolder) -> Result<Self> {
        let weights = pack.spec().detector.weights.as_ref();
        let path =
            folder
                .join(weights.context(
                    "the compact detector needs `detector.weights` in the pack; see `gamma detector train`",
                )?);
        let bytes = files::read_bytes(&path, MAX_WEIGHT_BYTES)?;
        let mut detector = Self::new(&bytes, pack).with_context(|| format!("cannot use {}", path.display()))?;
        // The first frame is slower than the rest, as it allocates what they all use.
        detector.detect(&Frame::new(pack.spec().frame.width, pack.spec().frame.height))?;
        Ok(detector)
    }

    /// From the bytes of a weights file.
    pub fn new(bytes: &[u8], pack: &Arc<Pack>) -> Result<Self> {
        let weights = Weights::read(bytes)?;
        let (spec, [height, width]) = (pack.spec(), weights.frame);
        let fits = [height, width] == [spec.frame.height, spec.frame.width];
        ensure!(
            fits,
            "it was trained on {width}x{height} frames, and the pack's are {}x{}; train it again",
            spec.frame.width,
            spec.frame.height
        );
        let its = spec.classes.iter().filter(|(_, class)| class.is_for_compact()).map(|(name, _)| name);
        let unknown: Vec<&str> = its.filter(|class| !weights.classes.contains(class)).map(String::as_str).collect();
        ensure!(unknown.is_empty(), "it was not trained on the pack's classes {}; train it again", unknown.join(", "));
        Ok(Self { model: Frozen::new(&weights)?, pack: Arc::clone(pack) })
    }

    /// Best first, with one box for each object.
    fn boxes(&mut self, frame: &Frame, min_score: f32) -> Result<Vec<Detection>> {
        let spec = self.pack.spec();
        let mut kept: Vec<Detection> = vec![];
        for (ClassBox { class, row, col, height, width }, score) in self.model.detect(frame, min_score)? {
            let found = Detection { class: self.model.classes()[class].clone(), score, row, col, height, width };
            let Some(class) = spec.classes.get(&found.class) else { continue };
            let mut rivals = kept
                .iter()
                .filter(|it| self.pack.classes().is_a(&it.class, class.group.as_ref().unwrap_or(&found.class)));
            if !rivals.any(|rival| is_same_object(rival, &found)) {
                kept.push(found);
            }
        }
        Ok(kept)
    }
}

impl Detector for CompactDetector {
    fn kind(&self) -> DetectorKind {
        DetectorKind::Compact
    }

    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>> {
        self.boxes(frame, self.pack.spec().detector.min_score)
    }

    fn detect_for_tracking(&mut self, frame: &Frame) -> Result<Boxes> {
        let min_score = self.pack.spec().detector.min_score;
        let all = self.boxes(frame, FAINT_SHARE * min_score)?;
        let (detections, faint) = all.into_iter().partition(|found| found.score >= min_score);
        Ok(Boxes { detections, faint })
    }
}
