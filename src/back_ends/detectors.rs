//! Which detector finds which class.

use anyhow::{Result, bail};
use gamma_catalog::PackFolder;
use gamma_grounding::{by_class::ByClass, color::Color, compact::CompactDetector, detector::Detector};
use gamma_world::{classes::Class, detector::DetectorKind};

/// The chosen detector, with the others that some classes name or need. `sam3` loads that one, for these classes.
pub fn load(
    chosen: DetectorKind,
    pack: &PackFolder,
    sam3: impl Fn(&[String]) -> Result<Box<dyn Detector>>,
) -> Result<Box<dyn Detector>> {
    let classes = &pack.pack.spec().classes;
    let may_use_compact = chosen == DetectorKind::Sam3 && has_trained_weights(pack);
    let classes_of = |kind: Option<DetectorKind>| -> Vec<String> {
        let found = classes.iter().filter(|(_, class)| detector_of(class, chosen, may_use_compact) == kind);
        found.map(|(name, _)| name.clone()).collect()
    };
    let mut parts = vec![];
    for kind in DetectorKind::ALL {
        let its = classes_of(Some(kind));
        // The chosen one says what it lacks if it can find nothing, unless no class is left to it.
        if its.is_empty() && (kind != chosen || classes.values().all(|class| class.detector.is_some())) {
            continue;
        }
        let detector: Box<dyn Detector> = match kind {
            DetectorKind::Color => Box::new(Color::new(&pack.pack, &its)?),
            DetectorKind::Compact => Box::new(CompactDetector::load(pack)?),
            DetectorKind::Sam3 => sam3(&its)?,
            DetectorKind::Topic => bail!(
                "the `topic` detector has boxes only for the frames of the grounding node or of a replay, and cannot \
                 look at these pictures; name `compact`, `color` or `sam3` here"
            ),
        };
        if kind != chosen {
            log::info!("the {kind} detector finds these classes: {}", its.join(", "));
        }
        parts.push((detector, its));
    }
    let unseen = classes_of(None);
    if !unseen.is_empty() {
        let lacking = if chosen == DetectorKind::Color { "`color` range" } else { "`phrase`" };
        log::warn!(
            "these classes have no {lacking}, so the {chosen} detector will never see them: {}",
            unseen.join(", ")
        );
    }
    Ok(Box::new(ByClass { chosen, parts }))
}

/// SAM 3 misses what no phrase describes, such as a highlight, so the pack's other detectors find that.
fn detector_of(class: &Class, chosen: DetectorKind, may_use_compact: bool) -> Option<DetectorKind> {
    if class.detector.is_some() {
        return class.detector;
    }
    match chosen {
        DetectorKind::Sam3 if class.phrase.is_some() => Some(chosen),
        DetectorKind::Sam3 | DetectorKind::Color if class.color.is_some() => Some(DetectorKind::Color),
        DetectorKind::Sam3 if may_use_compact => Some(DetectorKind::Compact),
        DetectorKind::Sam3 | DetectorKind::Color => None,
        DetectorKind::Compact | DetectorKind::Topic => Some(chosen),
    }
}

/// A pack may name weights that SAM 3's labels are yet to train.
fn has_trained_weights(pack: &PackFolder) -> bool {
    CompactDetector::load(pack).is_ok()
}
