//! A small U-shaped network, as it is trained. `frozen.rs` has the same layers, so a change here is one there too.

use gamma_convolution::Window;
use tch::{
    Tensor,
    nn::{self, BatchNorm, Conv2D, ConvConfig, ModuleT, Path},
};

/// Pixels to a cell of the output.
pub const STRIDE: f32 = 4.0;
/// A class's heat, then the four numbers of a box's shape.
pub const MAPS_A_CLASS: i64 = 5;
/// What is taken from each colour, which runs from 0 to 1.
pub const INPUT_MEAN: f32 = 0.5;
/// What a batch norm adds to a variance.
pub const NORM_EPSILON: f64 = 1e-5;
/// Every cell starts out as 2% likely, or the empty ones would swamp the first steps.
const HEAT_PRIOR: f64 = -4.0;

pub struct Block {
    pub conv: Conv2D,
    pub norm: BatchNorm,
    pub window: Window,
}

impl Block {
    fn new(path: Path, [inputs, outputs]: [i64; 2], window: Window) -> Self {
        let (kernel, stride, dilation) = match window {
            Window::Point => (1, 1, 1),
            Window::Halving => (3, 2, 1),
            Window::Around { dilation } => (3, 1, dilation as i64),
        };
        let config =
            ConvConfig { stride, dilation, padding: dilation * (kernel / 2), bias: false, ..Default::default() };
        let norm = nn::BatchNormConfig { ws_init: nn::Init::Const(1.0), eps: NORM_EPSILON, ..Default::default() };
        Self {
            conv: nn::conv2d(&path / "conv", inputs, outputs, kernel, config),
            norm: nn::batch_norm2d(&path / "norm", outputs, norm),
            window,
        }
    }

    fn forward(&self, x: &Tensor, train: bool) -> Tensor {
        self.norm.forward_t(&x.apply(&self.conv), train).relu_()
    }
}

/// Halves the picture, then looks around in it.
pub struct Down {
    pub shrink: Block,
    pub residuals: Vec<Block>,
}

impl Down {
    fn new(path: Path, [inputs, outputs]: [i64; 2], dilations: &[usize]) -> Self {
        let residual =
            |(at, &dilation): (usize, &usize)| Block::new(&path / at, [outputs; 2], Window::Around { dilation });
        Self {
            shrink: Block::new(&path / "shrink", [inputs, outputs], Window::Halving),
            residuals: dilations.iter().enumerate().map(residual).collect(),
        }
    }

    fn forward(&self, x: &Tensor, train: bool) -> Tensor {
        self.residuals.iter().fold(self.shrink.forward(x, train), |x, block| block.forward(&x, train) + x)
    }
}

/// Brings a coarse level's context to a finer one.
pub struct Up {
    pub narrow: Block,
    pub merge: Block,
}

impl Up {
    fn new(path: Path, [coarse, fine, outputs]: [i64; 3]) -> Self {
        Self {
            narrow: Block::new(&path / "narrow", [coarse, fine], Window::Point),
            merge: Block::new(&path / "merge", [fine, outputs], Window::Around { dilation: 1 }),
        }
    }

    fn forward(&self, coarse: &Tensor, fine: &Tensor, train: bool) -> Tensor {
        let context = self.narrow.forward(coarse, train).upsample_nearest2d(&fine.size()[2..], None, None);
        self.merge.forward(&(context + fine), train)
    }
}

pub struct Network {
    pub stem: Block,
    pub down: [Down; 3],
    pub up: [Up; 2],
    pub head: Conv2D,
    classes: i64,
}

impl Network {
    pub fn new(root: &Path, classes: i64) -> Self {
        let small = ConvConfig { ws_init: nn::Init::Randn { mean: 0.0, stdev: 0.01 }, ..Default::default() };
        let head = nn::conv2d(root / "head", 48, classes * MAPS_A_CLASS, 1, small);
        if let Some(bias) = &head.bs {
            tch::no_grad(|| drop(bias.view([classes, MAPS_A_CLASS]).select(1, 0).fill_(HEAT_PRIOR)));
        }
        Self {
            stem: Block::new(root / "stem", [3, 16], Window::Halving),
            down: [
                Down::new(root / "down4", [16, 32], &[1]),
                Down::new(root / "down8", [32, 64], &[1]),
                Down::new(root / "down16", [64, 96], &[1, 2]),
            ],
            up: [Up::new(root / "up8", [96, 64, 64]), Up::new(root / "up4", [64, 32, 48])],
            head,
            classes,
        }
    }

    /// [batch, 3, height, width] to [batch, class, map, height / 4, width / 4].
    pub fn forward(&self, frames: &Tensor, train: bool) -> Tensor {
        let by4 = self.down[0].forward(&self.stem.forward(&(frames - f64::from(INPUT_MEAN)), train), train);
        let by8 = self.down[1].forward(&by4, train);
        let by16 = self.down[2].forward(&by8, train);
        let features = self.up[1].forward(&self.up[0].forward(&by16, &by8, train), &by4, train);
        features.apply(&self.head).unflatten(1, [self.classes, MAPS_A_CLASS])
    }
}
