//! The layers of the small U-shaped network. Training and detecting both build it from this table.

use gamma_convolution::Window;

/// Pixels to a cell of the output.
pub const STRIDE: f32 = 4.0;
/// A class's heat, then the four numbers of a box's shape.
pub const MAPS_A_CLASS: usize = 5;
pub const COLOURS: usize = 3;
/// What is taken from each colour, which runs from 0 to 1.
pub const INPUT_MEAN: f32 = 0.5;
/// What a batch norm adds to a variance.
pub const NORM_EPSILON: f64 = 1e-5;

/// A convolution, a batch norm and a ReLU.
pub struct Block {
    /// Its tensors are `LEVEL.NAME.conv.weight` and so on.
    pub name: &'static str,
    pub inputs: usize,
    pub outputs: usize,
    pub window: Window,
}

/// Halves the picture, then looks around in it.
pub struct Down {
    pub name: &'static str,
    pub shrink: Block,
    pub residuals: &'static [Block],
}

/// Brings a coarse level's context to a finer one.
pub struct Up {
    pub name: &'static str,
    pub narrow: Block,
    pub merge: Block,
}

pub const STEM: Block = halving("stem", COLOURS, 16);

pub const DOWN: [Down; 3] = [
    Down { name: "down4", shrink: halving("shrink", 16, 32), residuals: &[residual("0", 32, 1)] },
    Down { name: "down8", shrink: halving("shrink", 32, 64), residuals: &[residual("0", 64, 1)] },
    Down {
        name: "down16",
        shrink: halving("shrink", 64, 96),
        residuals: &[residual("0", 96, 1), residual("1", 96, 2)],
    },
];

pub const UP: [Up; 2] = [up("up8", [96, 64, 64]), up("up4", [64, 32, HEAD_INPUTS])];

/// The head is a 1x1 convolution with biases, which gives each class's maps.
pub const HEAD_INPUTS: usize = 48;

const fn halving(name: &'static str, inputs: usize, outputs: usize) -> Block {
    Block { name, inputs, outputs, window: Window::Halving }
}

const fn residual(name: &'static str, channels: usize, dilation: usize) -> Block {
    Block { name, inputs: channels, outputs: channels, window: Window::Around { dilation } }
}

const fn up(name: &'static str, [coarse, fine, outputs]: [usize; 3]) -> Up {
    Up {
        name,
        narrow: Block { name: "narrow", inputs: coarse, outputs: fine, window: Window::Point },
        merge: Block { name: "merge", inputs: fine, outputs, window: Window::Around { dilation: 1 } },
    }
}
