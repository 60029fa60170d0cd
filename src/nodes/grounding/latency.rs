//! What the robot feels: the time from the arrival of a window's last frame until its subgoal is heard.
//!
//! Both ends are on this node's clock, so it holds across hosts too. It includes the subgoal's own hop.

use std::{collections::VecDeque, time::Duration};

use gamma_world::{
    stamp::Stamp,
    window::{Tick, Window},
};

/// Of each list. It bounds a node that hears of no subgoal, and a camera whose stamps are wrong.
const CAPACITY: usize = 1024;

#[derive(Default)]
pub struct Latency {
    /// When each frame since the last window came.
    arrivals: VecDeque<(Stamp, Duration)>,
    /// The same for the last frame of each window that has no subgoal yet.
    undecided: VecDeque<(Tick, Duration)>,
}

impl Latency {
    pub fn handle_frame(&mut self, stamp: Stamp, now: Duration) {
        push(&mut self.arrivals, (stamp, now));
    }

    /// A window with no new frame is not measured.
    pub fn handle_window(&mut self, window: &Window) {
        let last = window.views.last().map(|view| view.stamp);
        if let Some(at) = self.arrivals.iter().rposition(|(stamp, _)| Some(*stamp) == last) {
            push(&mut self.undecided, (window.tick.clone(), self.arrivals[at].1));
            self.arrivals.drain(..=at);
        }
    }

    /// The tick's latency, the first time that a directive rests on it.
    pub fn handle_directive(&mut self, tick: &Tick, now: Duration) -> Option<Duration> {
        let at = self.undecided.iter().position(|(undecided, _)| undecided == tick)?;
        let (_, arrival) = self.undecided.drain(..=at).next_back()?;
        Some(now.saturating_sub(arrival))
    }
}

fn push<T>(list: &mut VecDeque<T>, item: T) {
    list.drain(..list.len().saturating_sub(CAPACITY));
    list.push_back(item);
}
