//! The network on libtorch. `gamma_compact::Frozen` joins the same layers, so a change here is one there too.

use gamma_compact::layout::{self, DOWN, HEAD_INPUTS, INPUT_MEAN, NORM_EPSILON, STEM, UP};
use gamma_convolution::Window;
use tch::{
    Tensor,
    nn::{self, BatchNorm, Conv2D, ConvConfig, ModuleT, Path},
};

const MAPS_A_CLASS: i64 = layout::MAPS_A_CLASS as i64;
/// Every cell starts out as 2% likely, or the empty ones would swamp the first steps.
const HEAT_PRIOR: f64 = -4.0;

pub struct Block {
    pub conv: Conv2D,
    norm: BatchNorm,
}

impl Block {
    fn new(level: &Path, block: &layout::Block) -> Self {
        let (path, inputs, outputs) = (level / block.name, block.inputs as i64, block.outputs as i64);
        let (kernel, stride, dilation) = match block.window {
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
        }
    }

    fn forward(&self, x: &Tensor, train: bool) -> Tensor {
        self.norm.forward_t(&x.apply(&self.conv), train).relu_()
    }
}

struct Down {
    shrink: Block,
    residuals: Vec<Block>,
}

impl Down {
    fn new(root: &Path, layout::Down { name, shrink, residuals }: &layout::Down) -> Self {
        let block = |block| Block::new(&(root / name), block);
        Self { shrink: block(shrink), residuals: residuals.iter().map(block).collect() }
    }

    fn forward(&self, x: &Tensor, train: bool) -> Tensor {
        self.residuals.iter().fold(self.shrink.forward(x, train), |x, block| block.forward(&x, train) + x)
    }
}

struct Up {
    narrow: Block,
    merge: Block,
}

impl Up {
    fn new(root: &Path, layout::Up { name, narrow, merge }: &layout::Up) -> Self {
        Self { narrow: Block::new(&(root / name), narrow), merge: Block::new(&(root / name), merge) }
    }

    fn forward(&self, coarse: &Tensor, fine: &Tensor, train: bool) -> Tensor {
        let context = self.narrow.forward(coarse, train).upsample_nearest2d(&fine.size()[2..], None, None);
        self.merge.forward(&(context + fine), train)
    }
}

pub struct Network {
    pub stem: Block,
    down: [Down; 3],
    up: [Up; 2],
    head: Conv2D,
    classes: i64,
}

impl Network {
    pub fn new(root: &Path, classes: i64) -> Self {
        let small = ConvConfig { ws_init: nn::Init::Randn { mean: 0.0, stdev: 0.01 }, ..Default::default() };
        let head = nn::conv2d(root / "head", HEAD_INPUTS as i64, classes * MAPS_A_CLASS, 1, small);
        if let Some(bias) = &head.bs {
            tch::no_grad(|| drop(bias.view([classes, MAPS_A_CLASS]).select(1, 0).fill_(HEAT_PRIOR)));
        }
        Self {
            stem: Block::new(root, &STEM),
            down: DOWN.map(|level| Down::new(root, &level)),
            up: UP.map(|level| Up::new(root, &level)),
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
