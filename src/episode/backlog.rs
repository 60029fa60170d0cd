//! The windows that have no decision yet, and the stage that they wait for.

use std::{collections::VecDeque, fmt, time::Duration};

/// The stage that a tick waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Writer,
    Ruling,
    Bank,
    Reasoner,
    Deciding,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Writer => "writer",
            Self::Ruling | Self::Deciding => "harness",
            Self::Bank => "bank",
            Self::Reasoner => "reasoner",
        })
    }
}

#[derive(Default)]
pub struct Backlog {
    /// Each window's `seq`, and when it came.
    undecided: VecDeque<(u32, Duration)>,
    awaited: (u32, Stage),
}

impl Backlog {
    pub fn windows(&self) -> usize {
        self.undecided.len()
    }

    pub fn awaited(&self) -> Stage {
        self.awaited.1
    }

    /// `decided` counts the episode's ticks so far. A repeat is ignored.
    pub fn add(&mut self, seq: u32, decided: u32, now: Duration) {
        if self.undecided.back().map_or(decided, |(last, _)| last + 1) <= seq {
            self.undecided.push_back((seq, now));
        }
    }

    pub fn reach(&mut self, seq: u32, stage: Stage) {
        self.awaited = self.awaited.max((seq, stage));
    }

    /// Gives when that tick's window came, if it has.
    pub fn decide(&mut self, seq: u32) -> Option<Duration> {
        let came = self.undecided.iter().find(|(waiting, _)| *waiting == seq).map(|(_, came)| *came);
        self.undecided.retain(|(waiting, _)| *waiting > seq);
        self.reach(seq + 1, Stage::Writer);
        came
    }
}
