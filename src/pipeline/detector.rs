//! The detector's back ends.

use anyhow::{Result, bail, ensure};
use gamma_memory::{
    pack::{ColorRange, Pack},
    window::Detection,
    yaml::suggestion,
};
use gamma_vision::{Frame, color};

use crate::catalog::PackFolder;

const BACK_ENDS: [&str; 2] = ["compact", "color"];

pub trait Detector {
    /// What a window records of it.
    fn name(&self) -> &str;

    /// `frame` is in the pack's frame.
    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>>;
}

/// Builds a back end by name. Which function a program passes decides whether it links libtorch.
pub type Factory = fn(&str, &PackFolder) -> Result<Box<dyn Detector>>;

/// An empty name is the pack's own choice.
pub fn open(factory: Factory, name: &str, pack: &PackFolder) -> Result<Box<dyn Detector>> {
    factory(if name.is_empty() { &pack.pack.spec().detector.default } else { name }, pack)
}

pub fn without_torch(name: &str, PackFolder { pack, .. }: &PackFolder) -> Result<Box<dyn Detector>> {
    match name {
        "color" => Ok(Box::new(Color::new(pack)?)),
        "compact" => {
            bail!("the compact detector needs libtorch, and this gamma was built without it; see docs/install.md")
        }
        _ => bail!("`{name}` is no detector; {}", suggestion(name, BACK_ENDS)),
    }
}

struct Color(Vec<(String, ColorRange)>);

impl Color {
    fn new(pack: &Pack) -> Result<Self> {
        let classes = pack.spec().classes.iter();
        let ranges: Vec<_> = classes.clone().filter_map(|(name, class)| Some((name.clone(), class.color?))).collect();
        ensure!(!ranges.is_empty(), "the color detector needs a `color` range on at least one of the pack's classes");
        let unseen: Vec<&str> =
            classes.filter(|(_, class)| class.color.is_none()).map(|(name, _)| name.as_str()).collect();
        if !unseen.is_empty() {
            log::warn!(
                "these classes have no `color` range, so the color detector will never see them: {}",
                unseen.join(", ")
            );
        }
        Ok(Self(ranges))
    }
}

impl Detector for Color {
    fn name(&self) -> &str {
        "color"
    }

    fn detect(&mut self, frame: &Frame) -> Result<Vec<Detection>> {
        color::detect(frame, &self.0)
    }
}
