//! The flag of every command that may read a video.

use std::path::Path;

use anyhow::Result;
use gamma_storage::{bag::Bag, video::SPEEDS};

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Speed {
    /// For a video: how many times faster than real time it plays
    #[arg(long = "speed", value_name = "N", default_value = "1", value_parser = parse, allow_negative_numbers = true)]
    pub times: f64,
}

impl Speed {
    /// A bag, or a video as a bag of one camera.
    pub fn open(self, path: &Path) -> Result<Bag> {
        Bag::open_at_speed(path, self.times)
    }
}

fn parse(text: &str) -> Result<f64, String> {
    match text.parse() {
        Ok(times) if SPEEDS.contains(&times) => Ok(times),
        _ => Err(format!("give a number from {} to {}, such as 5", SPEEDS.start(), SPEEDS.end())),
    }
}
