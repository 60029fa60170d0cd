//! CenterNet's loss: a focal loss on the heat maps, and an L1 loss on each box's shape.

use anyhow::Result;
use gamma_compact::{ClassBox, layout::STRIDE};
use tch::{Kind, Tensor};

/// `maps` is the network's output, and `labels` holds each frame's boxes.
/// `is_labelled` is [frame, class]: 0 where that class may be in that frame with no box, and 1 elsewhere.
pub fn loss(maps: &Tensor, labels: &[Vec<ClassBox>], is_labelled: &Tensor) -> Result<Tensor> {
    let (batch, classes, _, rows, cols) = maps.size5()?;
    let targets = Targets::new(labels, [classes, rows, cols].map(|len| len as usize));
    let device = maps.device();
    let boxes = labels.iter().map(Vec::len).sum::<usize>().max(1) as f64;

    let logits = maps.select(2, 0);
    let (warm, heat) = (Tensor::from_slice(&targets.warm).to(device), Tensor::from_slice(&targets.heat).to(device));
    let cold = Tensor::zeros([batch * classes * rows * cols], (Kind::Float, device));
    let wanted = cold.internal_scatter_reduce(0, &warm, &heat, "amax", true).view([batch, classes, rows, cols]);
    let at_centres = logits.neg().sigmoid().square() * logits.log_sigmoid();
    let elsewhere = (wanted.neg() + 1.0).pow_tensor_scalar(4) * logits.sigmoid().square() * logits.neg().log_sigmoid();
    let elsewhere = elsewhere * is_labelled.view([batch, classes, 1, 1]);
    let focal = at_centres.where_self(&wanted.eq(1.0), &elsewhere).sum(Kind::Float).neg() / boxes;
    if targets.cells.is_empty() {
        return Ok(focal);
    }

    let cells = Tensor::from_slice(&targets.cells).view([-1, 4]).to(device);
    let shapes =
        maps.narrow(2, 1, 4).permute([0, 1, 3, 4, 2]).index(&[0, 1, 2, 3].map(|axis| Some(cells.select(1, axis))));
    let error = (shapes - Tensor::from_slice(&targets.shapes).view([-1, 4]).to(device)).abs().mean(Kind::Float);
    Ok(focal + error * 4.0)
}

#[derive(Default)]
struct Targets {
    /// The cells around each centre, as indices into [frame, class, row, col], and their heat.
    warm: Vec<i64>,
    heat: Vec<f32>,
    /// The cells at which a shape is learnt, four indices each, and those shapes.
    cells: Vec<i64>,
    shapes: Vec<f32>,
}

impl Targets {
    fn new(labels: &[Vec<ClassBox>], [classes, rows, cols]: [usize; 3]) -> Self {
        let mut targets = Self::default();
        for (frame, label) in
            labels.iter().enumerate().flat_map(|(frame, boxes)| boxes.iter().map(move |it| (frame, it)))
        {
            let cell = |pixel: f32, len: usize| ((pixel / STRIDE).round().max(0.0) as usize).min(len - 1);
            let centre = [cell(label.row, rows), cell(label.col, cols)];
            let sigma = (label.height.min(label.width) / STRIDE / 6.0).max(0.7);
            let reach = (3.0 * sigma) as usize;
            let around = |at: usize, len: usize| at.saturating_sub(reach)..(at + reach + 1).min(len);
            for (row, col) in around(centre[0], rows).flat_map(|row| around(centre[1], cols).map(move |col| (row, col)))
            {
                let squared = (row.abs_diff(centre[0]).pow(2) + col.abs_diff(centre[1]).pow(2)) as f32;
                targets.warm.push((((frame * classes + label.class) * rows + row) * cols + col) as i64);
                targets.heat.push((-squared / (2.0 * sigma * sigma)).exp());
                // The peak may land a cell off, so the neighbours learn the shape too.
                if squared <= 1.0 {
                    targets.cells.extend([frame, label.class, row, col].map(|index| index as i64));
                    targets.shapes.extend(label.shape_at([row, col]));
                }
            }
        }
        targets
    }
}
