//! A run as a bag. The recorder, a replay and `gamma serve` all write it this way.

use std::{fmt::Display, path::Path};

use anyhow::Result;
use gamma_memory::{
    episode::{Directive, Episode, Mark},
    setup::Setup,
    stamp::Stamp,
    tick::TickRecord,
    window::Window,
};
use gamma_storage::{bag::BagWriter, messages::Frames, topics};

/// A new run's name, which sorts by time. The `tail` tells apart those of one second.
pub fn dated_name(tail: impl Display) -> String {
    format!("{}_{tail}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ"))
}

/// A window comes after its frames, so that a reader has both at once.
pub fn write_window(bag: &mut BagWriter, window: &Window, frames: &Frames) -> Result<()> {
    frames.images.iter().try_for_each(|image| bag.write(&topics::RECORDED_CAMERA, image.header.stamp, image))?;
    bag.write(&topics::WINDOW, window.tick.end, window)
}

pub fn write_stages(bag: &mut BagWriter, record: &TickRecord) -> Result<()> {
    let end = record.decision.tick.end;
    bag.write(&topics::CLAIMS, end, &record.claims)?;
    bag.write(&topics::VERDICTS, end, &record.verdicts)?;
    bag.write(&topics::BANK, end, &record.bank)?;
    bag.write(&topics::PROPOSAL, end, &record.proposal)?;
    bag.write(&topics::DECISION, end, &record.decision)
}

/// The record of a run in one process. The bag is made with the first tick, so that a refusal leaves nothing behind.
pub struct RunWriter {
    folder: Box<Path>,
    setups: Vec<Setup>,
    /// With the last tick's end.
    bag: Option<(BagWriter, Stamp)>,
}

impl RunWriter {
    pub fn new(folder: &Path, setups: Vec<Setup>) -> Self {
        Self { folder: folder.into(), setups, bag: None }
    }

    pub fn write_tick(&mut self, window: &Window, frames: &Frames, record: &TickRecord) -> Result<()> {
        let (bag, end) = match &mut self.bag {
            Some(open) => open,
            None => self.bag.insert((BagWriter::create(&self.folder)?, Stamp(0))),
        };
        *end = window.tick.end;
        self.setups.drain(..).try_for_each(|setup| bag.write(&topics::SETUP, *end, &setup))?;
        write_window(bag, window, frames)?;
        write_stages(bag, record)?;
        bag.write(&topics::SUBGOAL, *end, &Directive::from(&record.decision))?;
        bag.flush()
    }

    pub fn finish(self, episode: &Episode, mark: Option<&Mark>) -> Result<()> {
        let Some((mut bag, end)) = self.bag else { return Ok(()) };
        bag.write(&topics::EPISODE, end, episode)?;
        mark.map(|mark| bag.write(&topics::MARK, end, mark)).transpose()?;
        bag.finish()
    }
}
