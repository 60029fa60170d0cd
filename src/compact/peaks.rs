//! Finding objects in the heat maps.

use gamma_convolution::Features;

/// It bounds the time that noise takes. Several times fewer are already too many to track, and are refused.
const MAX_PEAKS: usize = 512;

/// A cell that is at least as hot as the eight around it.
pub struct Peak {
    pub class: usize,
    /// Row and column.
    pub cell: [usize; 2],
    pub score: f32,
}

/// Best first. The first channels of `heats` are the logits of the `classes`.
pub fn peaks(heats: &Features, classes: usize, min_score: f32) -> Vec<Peak> {
    let min_logit = (min_score / (1.0 - min_score)).ln();
    let mut peaks = vec![];
    for row in 0..heats.height() {
        for (col, logits) in heats.row(row).chunks_exact(heats.channels()).enumerate() {
            for (class, &logit) in logits[..classes].iter().enumerate() {
                if logit >= min_logit && is_peak(heats, class, [row, col]) {
                    peaks.push(Peak { class, cell: [row, col], score: 1.0 / (1.0 + (-logit).exp()) });
                }
            }
        }
    }
    peaks.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.class.cmp(&b.class)));
    peaks.truncate(MAX_PEAKS);
    peaks
}

fn is_peak(heats: &Features, class: usize, [row, col]: [usize; 2]) -> bool {
    let logit = heats.pixel(row, col)[class];
    let around = |at: usize, len: usize| at.saturating_sub(1)..(at + 2).min(len);
    around(row, heats.height()).all(|row| around(col, heats.width()).all(|col| heats.pixel(row, col)[class] <= logit))
}
