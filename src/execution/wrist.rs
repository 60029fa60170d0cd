//! The wrist camera's picture, for Baton's gate.

use anyhow::Result;
use gamma_baton::WristView;
use gamma_grounding::{detector::Detector, picture::Picture};
use gamma_vision::{decode, fit::fit};
use gamma_world::sampling::FrameSpec;

pub fn view(picture: &Picture, frame: FrameSpec, detector: &mut dyn Detector) -> Result<WristView> {
    let frame = fit(picture.decode()?, frame)?;
    Ok(WristView { png: decode::to_png(&frame)?, detections: detector.detect(&frame)? })
}
