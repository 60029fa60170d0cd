//! The trained network as it runs beside a robot, on `gamma-convolution`.

use anyhow::{Result, ensure};
use gamma_convolution::{Activation, Features, Filters, Layer, Window};

use crate::{
    class_box::ClassBox,
    layout::{self, COLOURS, DOWN, HEAD_INPUTS, INPUT_MEAN, MAPS_A_CLASS, NORM_EPSILON, STEM, UP},
    peaks::{Peak, peaks},
    weights::Weights,
};

/// A detector that can learn no more, and is faster for it.
pub struct Frozen {
    classes: Vec<String>,
    frame: [u32; 2],
    input: Features,
    stem: Layer,
    down: [Down; 3],
    up: [Up; 2],
    /// The head's first map of each class.
    heats: Layer,
    /// The whole head. It runs only at the peaks.
    head: Layer,
}

impl Frozen {
    pub fn new(weights: &Weights) -> Result<Self> {
        let maps = weights.classes.len() * MAPS_A_CLASS;
        let head = Filters {
            window: Window::Point,
            inputs: HEAD_INPUTS,
            weights: weights.numbers("head.weight", maps * HEAD_INPUTS)?,
            biases: weights.numbers("head.bias", maps)?,
            activation: Activation::Linear,
        };
        let heats = Filters {
            weights: head.weights.chunks(HEAD_INPUTS).step_by(MAPS_A_CLASS).flatten().copied().collect(),
            biases: head.biases.iter().step_by(MAPS_A_CLASS).copied().collect(),
            ..head
        };
        let [height, width] = weights.frame;
        Ok(Self {
            classes: weights.classes.clone(),
            frame: weights.frame,
            input: Features::zeros(height as usize, width as usize, COLOURS),
            stem: fold(weights, "", &STEM)?,
            down: [Down::new(weights, &DOWN[0])?, Down::new(weights, &DOWN[1])?, Down::new(weights, &DOWN[2])?],
            up: [Up::new(weights, &UP[0])?, Up::new(weights, &UP[1])?],
            heats: layer(&heats)?,
            head: layer(&head)?,
        })
    }

    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The boxes with their scores, best first. `rgb` is one frame, row by row.
    pub fn detect(&mut self, rgb: &[u8], min_score: f32) -> Result<Vec<(ClassBox, f32)>> {
        check_size(rgb, self.frame)?;
        // Within the pool of threads, no layer has to wake it and then wait to be woken.
        Ok(rayon::scope(|_| self.boxes(rgb, min_score)))
    }

    fn boxes(&mut self, rgb: &[u8], min_score: f32) -> Vec<(ClassBox, f32)> {
        for (row, bytes) in rgb.chunks_exact(self.input.width() * COLOURS).enumerate() {
            for (value, byte) in self.input.row_mut(row).iter_mut().zip(bytes) {
                *value = f32::from(*byte) / 255.0 - INPUT_MEAN;
            }
        }

        let ([down4, down8, down16], [up8, up4]) = (&mut self.down, &mut self.up);
        let by4 = down4.apply(self.stem.apply(&self.input));
        let by8 = down8.apply(by4);
        let by16 = down16.apply(by8);
        let features = up4.apply(up8.apply(by16, by8), by4);

        let peaks = peaks(self.heats.apply(features), self.classes.len(), min_score);
        let mut at_peak = Features::zeros(1, 1, features.channels());
        let to_box = |Peak { class, cell: [row, col], score }| {
            at_peak.row_mut(0).copy_from_slice(features.pixel(row, col));
            let maps = &self.head.apply(&at_peak).pixel(0, 0)[class * MAPS_A_CLASS..];
            (ClassBox::from_cell(class, [row, col], std::array::from_fn(|map| maps[map + 1])), score)
        };
        peaks.into_iter().map(to_box).collect()
    }
}

struct Down {
    shrink: Layer,
    residuals: Vec<Layer>,
}

impl Down {
    fn new(weights: &Weights, layout::Down { name, shrink, residuals }: &layout::Down) -> Result<Self> {
        let fold = |block| fold(weights, &format!("{name}."), block);
        Ok(Self { shrink: fold(shrink)?, residuals: residuals.iter().map(fold).collect::<Result<_>>()? })
    }

    fn apply(&mut self, input: &Features) -> &mut Features {
        let mut features = self.shrink.apply(input);
        for residual in &mut self.residuals {
            let sum = residual.apply(features);
            sum.add(features);
            features = sum;
        }
        features
    }
}

struct Up {
    narrow: Layer,
    merge: Layer,
}

impl Up {
    fn new(weights: &Weights, layout::Up { name, narrow, merge }: &layout::Up) -> Result<Self> {
        let fold = |block| fold(weights, &format!("{name}."), block);
        Ok(Self { narrow: fold(narrow)?, merge: fold(merge)? })
    }

    /// `fine` is overwritten.
    fn apply(&mut self, coarse: &Features, fine: &mut Features) -> &Features {
        fine.add_doubled(self.narrow.apply(coarse));
        self.merge.apply(fine)
    }
}

/// A trained batch norm only scales and shifts each output, which the convolution's weights and biases can do.
fn fold(stored: &Weights, prefix: &str, block: &layout::Block) -> Result<Layer> {
    let &layout::Block { name, inputs, outputs, window } = block;
    let of_an_output = inputs * window.side().pow(2);
    let mut weights = stored.numbers(&format!("{prefix}{name}.conv.weight"), outputs * of_an_output)?;
    let norm = |part: &str| stored.numbers(&format!("{prefix}{name}.norm.{part}"), outputs);
    let (gains, mut biases) = (norm("weight")?, norm("bias")?);
    let (means, variances) = (norm("running_mean")?, norm("running_var")?);
    for (output, weights) in weights.chunks_mut(of_an_output).enumerate() {
        let scale = gains[output] / (variances[output] + NORM_EPSILON as f32).sqrt();
        weights.iter_mut().for_each(|weight| *weight *= scale);
        biases[output] -= means[output] * scale;
    }
    layer(&Filters { window, inputs, weights, biases, activation: Activation::Relu })
}

fn layer(filters: &Filters) -> Result<Layer> {
    let is_finite = filters.weights.iter().chain(&filters.biases).all(|it| it.is_finite());
    ensure!(is_finite, "the weights hold numbers that are not finite; train them again");
    Ok(Layer::new(filters))
}

/// `frame` is a height and a width.
pub fn check_size(rgb: &[u8], frame: [u32; 2]) -> Result<()> {
    let [height, width] = frame.map(|side| side as usize);
    ensure!(rgb.len() == height * width * COLOURS, "the detector takes frames of {width}x{height}");
    Ok(())
}
