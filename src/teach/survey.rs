//! Choosing the frames that are worth following: many where much moves, and few where little does.

use anyhow::Result;
use gamma_vision::Frame;

use crate::source::{Source, shrunk};

const THUMBNAIL_SIDE: u32 = 96;
/// A sensor's noise and a codec's flicker stay under this many levels in a thumbnail.
const NOISE: u8 = 3;
/// The share of the frames that is spread evenly over time, so that a small or slow change gets some too.
const EVEN_SHARE: f64 = 0.3;
const FRAMES_A_SECOND: f64 = 2.0;
const LEAST_FRAMES: usize = 120;

#[derive(Default)]
pub struct Survey {
    times: Vec<f64>,
    /// For each frame, all the change up to it.
    changes: Vec<f64>,
}

impl Survey {
    pub fn of(source: &Source) -> Result<Self> {
        let (mut survey, mut last) = (Self::default(), None::<Frame>);
        source.read(shrunk(source.size, THUMBNAIL_SIDE), |time, thumbnail| {
            let pairs = last.iter().flat_map(|last| last.iter().zip(thumbnail.iter()));
            survey.add(time, pairs.map(|(before, now)| f64::from(before.abs_diff(*now).saturating_sub(NOISE))).sum());
            last = Some(thumbnail);
            Ok(())
        })?;
        Ok(survey)
    }

    fn add(&mut self, time: f64, change: f64) {
        self.times.push(time);
        self.changes.push(self.changes.last().unwrap_or(&0.0) + change);
    }

    /// To the end of the last frame, which is shown for as long as the one before it.
    pub fn seconds(&self) -> f64 {
        match self.times[..] {
            [.., before, last] => 2.0 * last - before,
            _ => 0.0,
        }
    }

    pub fn usual_count(&self, speed: f64) -> usize {
        LEAST_FRAMES.max((self.seconds() * speed * FRAMES_A_SECOND) as usize)
    }

    /// The times of about `count` frames, the first and the last among them, with equal change between each two.
    pub fn choose(&self, count: usize) -> Vec<f64> {
        if self.times.len() <= count {
            return self.times.clone();
        }
        let (length, change) = (self.times[self.times.len() - 1], self.changes[self.times.len() - 1]);
        let even_share = if change > 0.0 { EVEN_SHARE } else { 1.0 };
        let progress = |index: usize| {
            even_share * self.times[index] / length + (1.0 - even_share) * self.changes[index] / change.max(1.0)
        };
        let (mut chosen, mut last) = (vec![self.times[0]], 0);
        for index in 1..self.times.len() - 1 {
            // What a quick stretch cannot use, as it has too few frames, goes to the rest.
            let share = (1.0 - progress(last)) / (count - chosen.len()) as f64;
            if chosen.len() + 1 < count && progress(index) - progress(last) >= share {
                chosen.push(self.times[index]);
                last = index;
            }
        }
        chosen.push(length);
        chosen
    }

    pub fn frame_nearest(&self, time: f64) -> f64 {
        self.times[nearest(&self.times, time)]
    }
}

/// The index of the nearest of at least one rising time.
pub fn nearest(times: &[f64], time: f64) -> usize {
    let after = times.partition_point(|it| *it < time).min(times.len() - 1);
    if after > 0 && time - times[after - 1] < times[after] - time { after - 1 } else { after }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute_with(change: impl Fn(f64) -> f64) -> Survey {
        let mut survey = Survey::default();
        (0..1800).map(|frame| f64::from(frame) / 30.0).for_each(|time| survey.add(time, change(time)));
        survey
    }

    #[test]
    fn a_stretch_in_which_much_moves_gets_most_of_the_frames() {
        let chosen = minute_with(|time| if (20.0..30.0).contains(&time) { 500.0 } else { 0.0 }).choose(100);
        let within = chosen.iter().filter(|time| (20.0..30.0).contains(*time)).count();
        assert!((90..=100).contains(&chosen.len()) && within >= 60, "{within} of {}", chosen.len());
        assert!(chosen.windows(2).all(|pair| pair[1] > pair[0] && pair[1] - pair[0] < 2.5));
    }

    #[test]
    fn a_still_recording_gets_evenly_spaced_frames_from_its_first_to_its_last() {
        let chosen = minute_with(|_| 0.0).choose(7);
        assert_eq!(
            chosen.iter().map(|time| time.round()).collect::<Vec<_>>(),
            [0.0, 10.0, 20.0, 30.0, 40.0, 50.0, 60.0]
        );
    }
}
