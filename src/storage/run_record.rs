//! A run as a bag. The recorder, a replay and `gamma serve` all write it this way.

use crate::{
    bag::{Bag, BagWriter},
    cdr::Message,
    messages::Frames,
    setup::Setup,
    topics::{self, Topic},
};
use anyhow::{Context, Result};
use gamma_bank::{Bank, NewLines};
use gamma_episode::{Directive, Episode, Mark};
use gamma_harness::{decision::Decision, tick::TickRecord};
use gamma_world::window::Window;
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use std::{fmt::Display, ops::ControlFlow, path::Path};

/// How many of the plan's later steps a recorded decision keeps. With all of them, a long plan's bag would grow with
/// the square of its length.
pub const RECORDED_LATER_STEPS: usize = 10;

const DATE_IN_A_NAME: &str = "%Y%m%dT%H%M%SZ";

/// A new run's name, which sorts by time. The `tail` tells apart those of one second.
pub fn dated_name(tail: impl Display) -> String {
    format!("{}_{tail}", Timestamp::now().strftime(DATE_IN_A_NAME))
}

/// When a [`dated_name`] was made.
pub fn date_of(name: &str) -> Option<Timestamp> {
    let (date, _) = name.split_once('_')?;
    TimeZone::UTC.to_timestamp(DateTime::strptime(DATE_IN_A_NAME, date).ok()?).ok()
}

/// The setup that names and holds a run's pack. A bag that gamma did not record has none.
pub fn harness_setup(bag: &Bag) -> Option<Setup> {
    let topic = topics::SETUP.in_bag();
    let mut harness = None;
    if bag.topics().contains_key(&topic) {
        bag.skim(&[&topic], |record| {
            harness = record.message::<Setup>().ok().filter(|setup| setup.node == "harness");
            if harness.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }
    harness
}

/// Adds a mark or tags to the record of a run that is over, as one more file.
pub fn amend<M: Message>(folder: &Path, topic: &Topic<M>, message: &M) -> Result<()> {
    let bag = Bag::open(folder)?;
    BagWriter::ensure_gammas(folder)?;
    // A finished bag's last message is of its episode, and the index leads straight to that.
    let last = if BagWriter::is_unfinished(folder) { topics::WINDOW.in_bag() } else { topics::EPISODE.in_bag() };
    let mut end = None;
    bag.read(&[&last], |record| {
        end = end.max(Some(record.log_time));
        Ok(())
    })?;
    let end = end.with_context(|| format!("{} holds no tick", folder.display()))?;
    let mut writer = BagWriter::reopen(folder)?;
    writer.write(topic, end, message)?;
    writer.finish()
}

/// A window comes after its frames, so that a reader has both at once.
pub fn write_window(bag: &mut BagWriter, window: &Window, frames: &Frames) -> Result<()> {
    frames.images.iter().try_for_each(|image| bag.write(&topics::RECORDED_CAMERA, image.header.stamp, image))?;
    bag.write(&topics::WINDOW, window.tick.end, window)
}

pub fn write_stages(
    bag: &mut BagWriter,
    TickRecord { claims, verdicts, bank, proposal, decision }: &TickRecord,
) -> Result<()> {
    let end = decision.tick.end;
    bag.write(&topics::CLAIMS, end, claims)?;
    bag.write(&topics::VERDICTS, end, verdicts)?;
    bag.write(&topics::NEW_LINES, end, &NewLines { tick: bank.tick().clone(), lines: bank.new_lines().into() })?;
    bag.write(&topics::PROPOSAL, end, proposal)?;
    let remaining = decision.remaining.iter().take(RECORDED_LATER_STEPS).cloned().collect();
    bag.write(&topics::DECISION, end, &Decision { remaining, ..decision.clone() })
}

/// Once, at a bag's end, so that another tool finds the whole bank in one message.
pub fn write_last_bank(bag: &mut BagWriter, bank: &Bank) -> Result<()> {
    bag.write(&topics::BANK, bank.tick().end, bank)
}

/// The record of a run in one process. The bag is made with the first tick, so that a refusal leaves nothing behind.
pub struct RunWriter {
    folder: Box<Path>,
    setups: Vec<Setup>,
    bag: Option<BagWriter>,
    /// As the last tick left it.
    bank: Bank,
}

impl RunWriter {
    pub fn new(folder: &Path, setups: Vec<Setup>) -> Self {
        Self { folder: folder.into(), setups, bag: None, bank: Bank::default() }
    }

    pub fn write_tick(&mut self, window: &Window, frames: &Frames, record: &TickRecord) -> Result<()> {
        let bag = match &mut self.bag {
            Some(bag) => bag,
            None => self.bag.insert(BagWriter::create(&self.folder)?),
        };
        self.bank = record.bank.clone();
        for setup in self.setups.drain(..) {
            bag.write(&topics::SETUP, window.tick.end, &setup)?;
        }
        write_window(bag, window, frames)?;
        write_stages(bag, record)?;
        bag.write(&topics::SUBGOAL, window.tick.end, &Directive::from(&record.decision))?;
        bag.flush()
    }

    pub fn finish(self, episode: &Episode, mark: Option<&Mark>) -> Result<()> {
        let Some(mut bag) = self.bag else { return Ok(()) };
        let end = self.bank.tick().end;
        write_last_bank(&mut bag, &self.bank)?;
        bag.write(&topics::EPISODE, end, episode)?;
        if let Some(mark) = mark {
            bag.write(&topics::MARK, end, mark)?;
        }
        bag.finish()
    }
}
