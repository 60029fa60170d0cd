//! The back ends that find a frame's boxes.

use std::{fmt, str::FromStr};

use gamma_text::suggestion;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum DetectorKind {
    /// A small network, trained for one pack.
    Compact,
    /// Ranges of colour.
    Color,
    Sam3,
    /// Someone else's detector, whose boxes come as messages.
    Topic,
}

impl DetectorKind {
    pub const ALL: [Self; 4] = [Self::Compact, Self::Color, Self::Sam3, Self::Topic];

    /// As packs, flags, parameters and records spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Compact => "compact",
            Self::Color => "color",
            Self::Sam3 => "sam3",
            Self::Topic => "topic",
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is no detector; {hint}", hint = suggestion(.0, DetectorKind::ALL.map(DetectorKind::name)))]
pub struct UnknownDetector(String);

impl FromStr for DetectorKind {
    type Err = UnknownDetector;

    fn from_str(name: &str) -> Result<Self, UnknownDetector> {
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| UnknownDetector(name.into()))
    }
}

impl TryFrom<String> for DetectorKind {
    type Error = UnknownDetector;

    fn try_from(name: String) -> Result<Self, UnknownDetector> {
        name.parse()
    }
}

impl fmt::Display for DetectorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
