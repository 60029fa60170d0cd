//! The trained network as it runs beside a robot: the layers of `network.rs`, on `gamma-convolution` in place of libtorch.

use anyhow::{Context, Result, ensure};
use gamma_convolution::{Activation, Features, Filters, Layer, Window};
use tch::Tensor;

use super::{
    ClassBox, Compact, check_size,
    network::{self, INPUT_MEAN, MAPS_A_CLASS, NORM_EPSILON},
    peaks::{Peak, peaks},
};

const COLOURS: usize = 3;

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
    pub fn new(model: &Compact) -> Result<Self> {
        let _no_grad = tch::no_grad_guard();
        let network::Network { stem, down, up, head, .. } = &model.network;
        let head = Filters {
            window: Window::Point,
            inputs: head.ws.size()[1] as usize,
            weights: numbers(&head.ws)?,
            biases: numbers(head.bs.as_ref().context("the head has no biases")?)?,
            activation: Activation::Linear,
        };
        let heats = Filters {
            weights: head.weights.chunks(head.inputs).step_by(MAPS_A_CLASS as usize).flatten().copied().collect(),
            biases: head.biases.iter().step_by(MAPS_A_CLASS as usize).copied().collect(),
            ..head
        };
        let [height, width] = model.frame;
        Ok(Self {
            classes: model.classes.clone(),
            frame: model.frame,
            input: Features::zeros(height as usize, width as usize, COLOURS),
            stem: fold(stem)?,
            down: [Down::new(&down[0])?, Down::new(&down[1])?, Down::new(&down[2])?],
            up: [Up::new(&up[0])?, Up::new(&up[1])?],
            heats: Layer::new(&heats),
            head: Layer::new(&head),
        })
    }

    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The boxes with their scores, best first. `rgb` is one frame, row by row.
    pub fn detect(&mut self, rgb: &[u8], min_score: f32) -> Result<Vec<(ClassBox, f32)>> {
        check_size(rgb, self.frame)?;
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
            let maps = &self.head.apply(&at_peak).pixel(0, 0)[class * MAPS_A_CLASS as usize..];
            (ClassBox::from_cell(class, [row, col], std::array::from_fn(|map| maps[map + 1])), score)
        };
        Ok(peaks.into_iter().map(to_box).collect())
    }
}

struct Down {
    shrink: Layer,
    residuals: Vec<Layer>,
}

impl Down {
    fn new(network::Down { shrink, residuals }: &network::Down) -> Result<Self> {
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
    fn new(network::Up { narrow, merge }: &network::Up) -> Result<Self> {
        Ok(Self { narrow: fold(narrow)?, merge: fold(merge)? })
    }

    /// `fine` is overwritten.
    fn apply(&mut self, coarse: &Features, fine: &mut Features) -> &Features {
        fine.add_doubled(self.narrow.apply(coarse));
        self.merge.apply(fine)
    }
}

/// A trained batch norm only scales and shifts each output, which the convolution's weights and biases can do.
fn fold(network::Block { conv, norm, window }: &network::Block) -> Result<Layer> {
    let (gains, shifts) = norm.ws.as_ref().zip(norm.bs.as_ref()).context("a batch norm has no weights")?;
    let scales = gains / (&norm.running_var + NORM_EPSILON).sqrt();
    Ok(Layer::new(&Filters {
        window: *window,
        inputs: conv.ws.size()[1] as usize,
        weights: numbers(&(&conv.ws * scales.view([-1, 1, 1, 1])))?,
        biases: numbers(&(shifts - &norm.running_mean * scales))?,
        activation: Activation::Relu,
    }))
}

fn numbers(tensor: &Tensor) -> Result<Vec<f32>> {
    let numbers = Vec::<f32>::try_from(tensor.flatten(0, -1))?;
    ensure!(numbers.iter().all(|it| it.is_finite()), "the weights hold numbers that are not finite; train them again");
    Ok(numbers)
}
