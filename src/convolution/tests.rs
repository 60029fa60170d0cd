//! Every method, on every set of instructions that this machine has, against the definition of a convolution.

use fastrand::Rng;
use fearless_simd::Level;

use crate::{Activation, Features, Filters, Layer, Window};

/// Among them are whole tiles and parts of tiles, and rows that end in each size of group.
const SIZES: [[usize; 2]; 7] = [[1, 1], [2, 3], [4, 8], [7, 5], [16, 16], [9, 22], [21, 19]];
const TOLERANCE: f64 = 1e-3;

fn instruction_sets() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let older = [best.as_sse4_2().map(Level::Sse4_2), Some(Level::baseline())];
    #[cfg(not(target_arch = "x86_64"))]
    let older = [Some(Level::baseline())];
    older.into_iter().flatten().chain([best]).collect()
}

fn random_numbers(rng: &mut Rng, len: usize) -> Vec<f32> {
    (0..len).map(|_| rng.f32() - 0.5).collect()
}

fn random_features(rng: &mut Rng, [height, width]: [usize; 2], channels: usize) -> Features {
    let mut features = Features::zeros(height, width, channels);
    for row in 0..height {
        features.row_mut(row).copy_from_slice(&random_numbers(rng, width * channels));
    }
    features
}

fn by_definition(filters: &Filters, input: &Features, [row, col, output]: [usize; 3]) -> f64 {
    let Some(bias) = filters.biases.get(output) else { return 0.0 };
    let (side, stride) = (filters.window.side(), filters.window.stride());
    let dilation = if let Window::Around { dilation } = filters.window { dilation } else { 1 };
    let read = |at: usize, tap: usize, len: usize| {
        (at * stride + tap * dilation).checked_sub(side / 2 * dilation).filter(|it| *it < len)
    };
    let mut sum = f64::from(*bias);
    for tap in 0..side * side {
        let pixel = read(row, tap / side, input.height()).zip(read(col, tap % side, input.width()));
        let Some((row, col)) = pixel else { continue };
        for (channel, value) in input.pixel(row, col).iter().enumerate() {
            sum += f64::from(value * filters.weights[(output * filters.inputs + channel) * side * side + tap]);
        }
    }
    if filters.activation == Activation::Relu { sum.max(0.0) } else { sum }
}

fn assert_as_defined(filters: &Filters, input: &Features, output: &Features) {
    let stride = filters.window.stride();
    assert_eq!([output.height(), output.width()], [input.height(), input.width()].map(|len| len.div_ceil(stride)));
    for row in 0..output.height() {
        for col in 0..output.width() {
            for (channel, found) in output.pixel(row, col).iter().enumerate() {
                let expected = by_definition(filters, input, [row, col, channel]);
                assert!((f64::from(*found) - expected).abs() < TOLERANCE, "{found} for {expected} at {row}, {col}");
            }
        }
    }
}

fn check(window: Window, inputs: usize, outputs: usize) {
    let mut rng = Rng::with_seed(0);
    for activation in [Activation::Linear, Activation::Relu] {
        let weights = random_numbers(&mut rng, outputs * inputs * window.side().pow(2));
        let filters = Filters { window, inputs, weights, biases: random_numbers(&mut rng, outputs), activation };
        let mut layer = Layer::new(&filters);
        for size in SIZES {
            for instructions in instruction_sets() {
                let input = random_features(&mut rng, size, inputs);
                assert_as_defined(&filters, &input, layer.apply_with(instructions, &input));
            }
        }
    }
}

#[test]
fn a_point_window_is_as_defined_and_fills_its_last_block_with_zeros() {
    check(Window::Point, 48, 21);
}

#[test]
fn a_halving_window_is_as_defined_for_any_number_of_inputs() {
    check(Window::Halving, 3, 16);
    check(Window::Halving, 16, 32);
}

#[test]
fn winograds_method_is_as_defined_at_any_dilation() {
    for dilation in 1..=3 {
        check(Window::Around { dilation }, 32, 48);
    }
}

#[test]
fn a_doubled_pixel_covers_four_unless_the_edge_cuts_them() {
    let (mut fine, mut coarse) = (Features::zeros(3, 3, 1), Features::zeros(2, 2, 1));
    fine.row_mut(0).fill(10.0);
    coarse.row_mut(0).copy_from_slice(&[1.0, 2.0]);
    coarse.row_mut(1).copy_from_slice(&[3.0, 4.0]);
    fine.add_doubled(&coarse);
    assert_eq!([0, 1, 2].map(|row| fine.row(row)), [[11.0, 11.0, 12.0], [1.0, 1.0, 2.0], [3.0, 3.0, 4.0]]);
}
