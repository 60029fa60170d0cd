//! A small U-shaped network.

use tch::{
    Tensor,
    nn::{self, BatchNorm, Conv2D, ConvConfig, ModuleT, Path},
};

/// Pixels to a cell of the output.
pub const STRIDE: f32 = 4.0;
/// A class's heat, then the four numbers of a box's shape.
const MAPS_A_CLASS: i64 = 5;
/// Every cell starts out as 2% likely, or the empty ones would swamp the first steps.
const HEAT_PRIOR: f64 = -4.0;

struct Block {
    conv: Conv2D,
    norm: BatchNorm,
}

impl Block {
    fn new(path: Path, [inputs, outputs]: [i64; 2], kernel: i64, stride: i64, dilation: i64) -> Self {
        let config =
            ConvConfig { stride, dilation, padding: dilation * (kernel / 2), bias: false, ..Default::default() };
        let norm = nn::BatchNormConfig { ws_init: nn::Init::Const(1.0), ..Default::default() };
        Self {
            conv: nn::conv2d(&path / "conv", inputs, outputs, kernel, config),
            norm: nn::batch_norm2d(&path / "norm", outputs, norm),
        }
    }

    fn forward(&self, x: &Tensor, train: bool) -> Tensor {
        self.norm.forward_t(&x.apply(&self.conv), train).relu_()
    }
}

/// Halves the picture, then looks around in it.
struct Down {
    shrink: Block,
    residuals: Vec<Block>,
}

impl Down {
    fn new(path: Path, [inputs, outputs]: [i64; 2], dilations: &[i64]) -> Self {
        let residual = |(at, dilation): (usize, &i64)| Block::new(&path / at, [outputs; 2], 3, 1, *dilation);
        Self {
            shrink: Block::new(&path / "shrink", [inputs, outputs], 3, 2, 1),
            residuals: dilations.iter().enumerate().map(residual).collect(),
        }
    }

    fn forward(&self, x: &Tensor, train: bool) -> Tensor {
        self.residuals.iter().fold(self.shrink.forward(x, train), |x, block| block.forward(&x, train) + x)
    }
}

/// Brings a coarse level's context to a finer one.
struct Up {
    narrow: Block,
    merge: Block,
}

impl Up {
    fn new(path: Path, [coarse, fine, outputs]: [i64; 3]) -> Self {
        Self {
            narrow: Block::new(&path / "narrow", [coarse, fine], 1, 1, 1),
            merge: Block::new(&path / "merge", [fine, outputs], 3, 1, 1),
        }
    }

    fn forward(&self, coarse: &Tensor, fine: &Tensor, train: bool) -> Tensor {
        let context = self.narrow.forward(coarse, train).upsample_nearest2d(&fine.size()[2..], None, None);
        self.merge.forward(&(context + fine), train)
    }
}

pub struct Network {
    stem: Block,
    down: [Down; 3],
    up: [Up; 2],
    head: Conv2D,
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
            stem: Block::new(root / "stem", [3, 16], 3, 2, 1),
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
        let by4 = self.down[0].forward(&self.stem.forward(&(frames - 0.5), train), train);
        let by8 = self.down[1].forward(&by4, train);
        let by16 = self.down[2].forward(&by8, train);
        let features = self.up[1].forward(&self.up[0].forward(&by16, &by8, train), &by4, train);
        features.apply(&self.head).unflatten(1, [self.classes, MAPS_A_CLASS])
    }
}
