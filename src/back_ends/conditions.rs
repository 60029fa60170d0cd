//! What a corpus was made under, and so what an adapter that was trained on it must be served under.

use anyhow::{Context, Result, ensure};
use gamma_catalog::PackFolder;
use gamma_storage::files::{self, MEGABYTE};
use gamma_tasks::spec::AgentRole;
use gamma_world::detector::DetectorKind;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// In a corpus's folder, and in an adapter's.
pub const FILE: &str = "gamma.json";
const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Conditions {
    format: u32,
    role: String,
    tick_seconds: f64,
    frame_stride: f64,
    /// Height and width.
    frame: [u32; 2],
    pub detector: String,
    /// The fingerprint of a `compact` detector's weights.
    detector_weights: Option<String>,
    /// The prompts' digest.
    prompts: String,
}

impl Conditions {
    pub fn new(role: AgentRole, PackFolder { pack, folder }: &PackFolder, detector: &str) -> Result<Self> {
        let spec = pack.spec();
        let detector_weights = match (detector.parse(), &spec.detector.weights) {
            (Ok(DetectorKind::Compact), Some(weights)) => Some(files::fingerprint(&[folder.join(weights)])?),
            _ => None,
        };
        Ok(Self {
            format: FORMAT,
            role: role.name().into(),
            tick_seconds: spec.tick.seconds,
            frame_stride: spec.tick.frame_stride,
            frame: [spec.frame.height, spec.frame.width],
            detector: detector.into(),
            detector_weights,
            prompts: pack.prompts_digest(role).unwrap_or_default(),
        })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let file = files::read_text(path, MEGABYTE)?;
        let fields: serde_json::Value =
            serde_json::from_str(&file.text).with_context(|| format!("{} is not JSON", file.name))?;
        ensure!(
            fields["format"] == FORMAT,
            "{} has format {}, and this gamma reads {FORMAT}",
            file.name,
            fields["format"]
        );
        serde_json::from_value(fields).with_context(|| format!("{} is damaged", file.name))
    }

    /// As in "a tick of 0.8 s, not 0.5 s". `None` if there are none.
    pub fn differences_from(&self, present: &Self) -> Option<String> {
        let differing = self.described().into_iter().zip(present.described()).filter(|(then, now)| then != now);
        let told: Vec<String> = differing.map(|((what, then), (_, now))| format!("{what} {then}, not {now}")).collect();
        (!told.is_empty()).then(|| told.join("; "))
    }

    fn described(&self) -> [(&str, String); 7] {
        let weights = self.detector_weights.as_deref().unwrap_or("none");
        [
            ("the role of", self.role.clone()),
            ("a tick of", format!("{} s", self.tick_seconds)),
            ("a frame stride of", format!("{} s", self.frame_stride)),
            ("a frame of", format!("{}x{}", self.frame[1], self.frame[0])),
            ("the detector", self.detector.clone()),
            ("the detector's weights", weights.chars().take(16).collect()),
            ("the prompts", self.prompts.clone()),
        ]
    }
}
