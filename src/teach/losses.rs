//! The stretches of a recording in which SAM has no mask of a thing that it had.

use std::fmt;

use anyhow::Result;
use gamma_vision::mask::Extent;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    layout::{Followed, lay_out},
    recording::Recording,
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loss {
    pub source: String,
    pub name: String,
    pub thing: u32,
    /// In the source's own seconds.
    pub from: f64,
    /// `None` if it is not found again.
    pub until: Option<f64>,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { source, name, thing, from, until } = self;
        write!(f, "SAM 2.1 loses `{name}` (thing {thing}) at {from:.1} s of {source}, ")?;
        match until {
            Some(until) => write!(f, "and finds it again at {until:.1} s"),
            None => write!(f, "and does not find it again"),
        }
    }
}

/// A thing that has not come into view yet is not lost, unless its marked frame has passed.
pub fn find(recording: &Recording, things: &[Followed]) -> Result<Vec<Loss>> {
    let mut losses: Vec<Loss> = vec![];
    let mut was_seen = vec![false; things.len()];
    let mut open: Vec<Option<usize>> = vec![None; things.len()];
    let extents_in = |frame| Ok(Extent::of_each_value(&lay_out(recording, things, frame)?.things));
    let all_extents = (0..recording.times.len()).into_par_iter().map(extents_in).collect::<Result<Vec<_>>>()?;
    for (frame, (&time, extents)) in recording.times.iter().zip(all_extents).enumerate() {
        for (index, followed @ Followed { thing, .. }) in things.iter().enumerate() {
            let is_seen = extents.get(index + 1).is_some_and(Option::is_some);
            was_seen[index] |= is_seen || recording.frame_nearest(thing.boxes[0].0) == frame;
            if is_seen {
                if let Some(ended) = open[index].take() {
                    losses[ended].until = Some(time);
                }
            } else if was_seen[index] && open[index].is_none() && followed.is_followed_in(frame) {
                open[index] = Some(losses.len());
                let (source, name) = (recording.name.clone(), thing.name.clone());
                losses.push(Loss { source, name, thing: thing.number, from: time, until: None });
            }
        }
    }
    Ok(losses)
}
