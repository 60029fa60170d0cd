//! The arguments of `gamma teach`.

use std::path::PathBuf;

use clap::{Parser, value_parser};
use gamma_back_ends::PRECISIONS;
use gamma_grounding::speed::Speed;
use gamma_models::sam2::SIDE_STEP;
use gamma_tasks::validate::FRAME_SIDE;
use gamma_world::sampling::{Fit, FrameSpec};

const DEFAULT_FRAME: FrameSpec = FrameSpec { height: 256, width: 256, fit: Fit::Pad };

/// Make a pack from videos or bags, by drawing a box round each thing
#[derive(Parser)]
#[command(name = "gamma teach", bin_name = "gamma teach")]
pub struct Options {
    /// Videos, bags or LeRobot data sets of the bench. A pack that has been taught needs none
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    /// A new folder, or a pack to add to
    #[arg(long, value_name = "PACK")]
    pub out: PathBuf,
    /// Take the boxes from this JSON file, and open no page
    #[arg(long, value_name = "FILE")]
    pub marks: Option<PathBuf>,
    #[command(flatten)]
    pub speed: Speed,
    /// The camera, if a bag or a data set has several
    #[arg(long, visible_alias = "camera", value_name = "TOPIC")]
    pub image_topic: Option<String>,
    /// Which of a LeRobot data set's episodes to teach from [default: 0]
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    pub episodes: Vec<u64>,
    /// The policy's image frame [default: the pack's, or 256x256]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = frame)]
    frame: Option<[u32; 2]>,
    /// How a picture is brought into that frame: pad, crop or squash [default: the pack's, or pad]
    #[arg(long, value_parser = |text: &str| serde_yaml::from_str::<Fit>(text))]
    fit: Option<Fit>,
    /// The page's port on 127.0.0.1 [default: a free one]
    #[arg(long, conflicts_with = "marks")]
    pub port: Option<u16>,
    /// Print the page's address, and start no browser
    #[arg(long, conflicts_with = "marks")]
    pub no_browser: bool,

    /// How many frames of each source are followed [default: 2 a second, and at least 120]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(2..=10_000), help_heading = "Effort")]
    pub frames: Option<u16>,
    /// The side of the square in which SAM 2.1 follows things, up to 1024
    #[arg(long, value_name = "PIXELS", default_value = "384", value_parser = side, help_heading = "Effort")]
    pub sam2_size: u32,
    /// The detector's training steps
    #[arg(long, default_value = "1700", value_parser = value_parser!(u32).range(1..=1_000_000), help_heading = "Effort")]
    pub steps: u32,
    #[arg(long, default_value_t = 0, help_heading = "Effort")]
    pub seed: u64,

    /// SAM 2.1's weights: a folder or a hub name
    #[arg(long, value_name = "MODEL", default_value = "facebook/sam2.1-hiera-tiny", help_heading = "Models")]
    pub sam2_model: String,
    /// auto, cpu or cuda:N
    #[arg(long, default_value = "auto", help_heading = "Models")]
    pub device: String,
    /// SAM 2.1's. auto is bf16 on a GPU that has it, and else f32
    #[arg(long, default_value = "auto", value_parser = PRECISIONS, help_heading = "Models")]
    pub precision: String,
}

impl Options {
    /// `earlier` is the frame of the pack that is added to.
    pub fn frame(&self, earlier: Option<FrameSpec>) -> FrameSpec {
        let earlier = earlier.unwrap_or(DEFAULT_FRAME);
        let [width, height] = self.frame.unwrap_or([earlier.width, earlier.height]);
        FrameSpec { height, width, fit: self.fit.unwrap_or(earlier.fit) }
    }
}

fn frame(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| FRAME_SIDE.contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("give two sides of {} to {}, such as 224x224", FRAME_SIDE.start(), FRAME_SIDE.end()))
}

fn side(text: &str) -> Result<u32, String> {
    match text.parse::<u32>() {
        Ok(side @ 128..=1024) if side.is_multiple_of(SIDE_STEP) => Ok(side),
        _ => Err(format!("give a multiple of {SIDE_STEP} from 128 to 1024")),
    }
}
