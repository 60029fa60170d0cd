//! The frozen detector against the libtorch network that it was made from.

use anyhow::Result;
use gamma_compact::{Frozen, Weights};
use image::imageops::{self, FilterType};
use tch::Device;

use super::{ClassBox, Compact};

const BUNDLED: [&[u8]; 3] = [
    include_bytes!("../../../config/packs/robomemarena/compact.safetensors"),
    include_bytes!("../../../config/packs/robomme/compact.safetensors"),
    TABLETOP,
];
const TABLETOP: &[u8] = include_bytes!("../../../config/packs/tabletop/compact.safetensors");
const TABLE: &[u8] = include_bytes!("../../../test/data/teach_format_1/teach/0edfec2d8d861b84/frames/0.jpg");
/// So low that weights find something on a table that they have never seen.
const MIN_SCORE: f32 = 0.02;
const SCORE_TOLERANCE: f32 = 1e-4;
const PIXEL_TOLERANCE: f32 = 0.01;

fn table([height, width]: [u32; 2]) -> Result<Vec<u8>> {
    let picture = image::load_from_memory(TABLE)?.into_rgb8();
    Ok(imageops::resize(&picture, width, height, FilterType::Triangle).into_raw())
}

fn frozen(model: &Compact) -> Result<Frozen> {
    Frozen::new(&Weights::read(&model.to_bytes()?)?)
}

fn is_alike((a, a_score): &(ClassBox, f32), (b, b_score): &(ClassBox, f32)) -> bool {
    let differences = [a.row - b.row, a.col - b.col, a.height - b.height, a.width - b.width];
    a.class == b.class
        && (a_score - b_score).abs() < SCORE_TOLERANCE
        && differences.iter().all(|it| it.abs() < PIXEL_TOLERANCE)
}

/// Gives the number of boxes.
fn assert_same_boxes(model: &Compact) -> Result<usize> {
    let rgb = table(model.frame)?;
    let (expected, found) = (model.detect(&rgb, MIN_SCORE)?, frozen(model)?.detect(&rgb, MIN_SCORE)?);
    assert_eq!(found.len(), expected.len(), "in a frame of {:?}", model.frame);
    for wanted in &expected {
        assert!(found.iter().any(|it| is_alike(it, wanted)), "{wanted:?} is not among {found:?}");
    }
    Ok(found.len())
}

#[test]
fn the_bundled_weights_give_the_boxes_that_they_give_in_libtorch() -> Result<()> {
    for weights in BUNDLED {
        assert!(assert_same_boxes(&Compact::from_bytes(weights, Device::Cpu)?)? > 0);
    }
    Ok(())
}

#[test]
fn frames_that_do_not_halve_evenly_give_the_boxes_that_they_give_in_libtorch() -> Result<()> {
    let mut model = Compact::from_bytes(TABLETOP, Device::Cpu)?;
    for frame in [[240, 320], [180, 318], [201, 227], [97, 131]] {
        model.frame = frame;
        assert!(assert_same_boxes(&model)? > 0);
    }
    Ok(())
}

#[test]
fn a_frame_gives_the_same_bits_whatever_came_before_it() -> Result<()> {
    let model = Compact::from_bytes(TABLETOP, Device::Cpu)?;
    let (rgb, mut used) = (table(model.frame)?, frozen(&model)?);
    used.detect(&vec![255; rgb.len()], MIN_SCORE)?;
    assert_eq!(used.detect(&rgb, MIN_SCORE)?, frozen(&model)?.detect(&rgb, MIN_SCORE)?);
    Ok(())
}

#[test]
fn a_frame_of_another_size_is_refused() -> Result<()> {
    let mut frozen = frozen(&Compact::from_bytes(TABLETOP, Device::Cpu)?)?;
    let refusal = frozen.detect(&table([128, 128])?, MIN_SCORE).unwrap_err();
    assert_eq!(refusal.to_string(), "the detector takes frames of 256x256");
    Ok(())
}

#[test]
fn weights_that_are_not_finite_are_refused() -> Result<()> {
    let model = Compact::from_bytes(TABLETOP, Device::Cpu)?;
    tch::no_grad(|| drop(model.network.stem.conv.ws.get(0).fill_(f64::NAN)));
    assert!(frozen(&model).is_err_and(|refusal| refusal.to_string().contains("not finite")));
    Ok(())
}
