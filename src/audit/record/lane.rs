//! One stage's messages, which must count up from 0.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use gamma_storage::{bag::Record, cdr::Message};
use gamma_world::window::Tick;

/// One stage's messages may be this far ahead of another's. The live graph keeps no more.
const MAX_WAITING: usize = 256;

/// What is wrong with the messages of one tick.
#[derive(Debug)]
pub struct Fault {
    pub seq: u32,
    pub what: String,
}

impl Fault {
    pub fn on(record: &Record, seq: u32, error: &anyhow::Error) -> Self {
        Self { seq, what: format!("on {}, {error:#}", record.topic) }
    }
}

pub struct Lane<M> {
    waiting: VecDeque<M>,
    /// How many messages it has taken, and so the `seq` that is due.
    pub count: u32,
    is_closed: bool,
}

impl<M> Default for Lane<M> {
    fn default() -> Self {
        Self { waiting: VecDeque::new(), count: 0, is_closed: false }
    }
}

impl<M> Lane<M> {
    /// `message` is what was read from `record`. The lane takes nothing more after a fault.
    pub fn push(&mut self, record: &Record, message: Result<M>) -> Result<(), Fault> {
        if self.is_closed {
            return Ok(());
        }
        match self.check_number(record).and(message) {
            Ok(message) => {
                // This far ahead, another lane has stopped short, which the end of the bag will show.
                self.is_closed = self.waiting.len() >= MAX_WAITING;
                self.waiting.push_back(message);
                self.count += 1;
                Ok(())
            }
            Err(error) => {
                self.is_closed = true;
                Err(Fault::on(record, self.count, &error))
            }
        }
    }

    pub fn pop(&mut self) -> Option<M> {
        self.waiting.pop_front()
    }

    /// Every stage's message begins with its tick.
    fn check_number(&self, record: &Record) -> Result<()> {
        let Tick { seq, .. } = Tick::from_cdr(&record.migrated(Tick::TYPE)?)?;
        ensure!(seq == self.count, "the message of tick {seq} stands where that of tick {} should", self.count);
        Ok(())
    }
}
