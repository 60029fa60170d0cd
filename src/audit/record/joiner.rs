//! Joining the stages' messages into ticks, and their lines into the bank.

use std::mem;

use gamma_bank::{Bank, NewLines, line::BankLine};
use gamma_harness::{
    claim::{Claims, Proposal},
    decision::Decision,
    tick::TickRecord,
    verdict::Verdicts,
};
use gamma_storage::{
    bag::Record,
    messages::{CompressedImage, Frames},
    topics::{BANK, CLAIMS, DECISION, NEW_LINES, PROPOSAL, VERDICTS, WINDOW},
};
use gamma_world::window::Window;

use super::lane::{Fault, Lane};

pub const TOPICS: [&str; 7] =
    [WINDOW.name, CLAIMS.name, VERDICTS.name, BANK.name, NEW_LINES.name, PROPOSAL.name, DECISION.name];

pub struct RecordedTick {
    pub window: Window,
    pub frames: Frames,
    pub stages: TickRecord,
}

/// How a tick's bank is recorded.
enum BankMessage {
    /// In a bag that gamma wrote, from format 3 on.
    New(NewLines),
    /// In an older bag, and in any recording of the live topics.
    Whole(Bank),
}

#[derive(Default)]
pub struct Joiner {
    has_new_lines: bool,
    /// The frames of the window that comes next.
    images: Vec<CompressedImage>,
    windows: Lane<(Window, Vec<CompressedImage>)>,
    claims: Lane<Claims>,
    verdicts: Lane<Verdicts>,
    banks: Lane<BankMessage>,
    proposals: Lane<Proposal>,
    decisions: Lane<Decision>,
    joined: u32,
    /// As the joined ticks have left it.
    bank: Bank,
    /// With `has_new_lines`, the whole bank as the bag was finished. A recorder that was restarted leaves several.
    last_banks: Vec<Bank>,
    /// The earliest so far.
    fault: Option<Fault>,
}

impl Joiner {
    /// `has_new_lines` says whether the bag has that topic.
    pub fn new(has_new_lines: bool) -> Self {
        Self { has_new_lines, ..Self::default() }
    }

    /// Takes a message of one of [`TOPICS`], or a frame.
    pub fn take(&mut self, record: &Record) {
        let taken = match record.topic.trim_start_matches('/') {
            name if name == WINDOW.name => {
                let images = mem::take(&mut self.images);
                self.windows.push(record, record.message().map(|window| (window, images)))
            }
            name if name == CLAIMS.name => self.claims.push(record, record.message()),
            name if name == VERDICTS.name => self.verdicts.push(record, record.message()),
            name if name == NEW_LINES.name => self.banks.push(record, record.message().map(BankMessage::New)),
            name if name == BANK.name && !self.has_new_lines => {
                self.banks.push(record, record.message().map(BankMessage::Whole))
            }
            name if name == BANK.name => match record.message() {
                Ok(bank) => return self.last_banks.push(bank),
                Err(error) => return self.refuse(record, &error),
            },
            name if name == PROPOSAL.name => self.proposals.push(record, record.message()),
            name if name == DECISION.name => self.decisions.push(record, record.message()),
            _ => match record.message() {
                Ok(image) => return self.images.push(image),
                Err(error) => return self.refuse(record, &error),
            },
        };
        if let Err(fault) = taken {
            self.add_fault(fault);
        }
    }

    /// For a malformed message that has no tick of its own. It is a fault of the tick that comes next.
    pub fn refuse(&mut self, record: &Record, error: &anyhow::Error) {
        self.add_fault(Fault::on(record, self.joined, error));
    }

    fn add_fault(&mut self, fault: Fault) {
        if self.fault.as_ref().is_none_or(|first| fault.seq < first.seq) {
            self.fault = Some(fault);
        }
    }

    /// The next tick, once every stage's message for it has come.
    pub fn next_tick(&mut self) -> Option<RecordedTick> {
        let is_before_any_fault = self.fault.as_ref().is_none_or(|fault| self.joined < fault.seq);
        if !is_before_any_fault || self.awaited().is_some() {
            return None;
        }
        let new_lines = match self.banks.pop()? {
            BankMessage::New(new_lines) => new_lines,
            BankMessage::Whole(bank) => {
                if let Some(what) = first_change(self.bank.lines(), bank.lines()) {
                    self.add_fault(Fault { seq: self.joined, what });
                    return None;
                }
                NewLines { tick: bank.tick().clone(), lines: bank.lines()[self.bank.lines().len()..].into() }
            }
        };
        self.bank.extend(new_lines);
        self.joined += 1;
        let (window, images) = self.windows.pop()?;
        let stages = TickRecord {
            claims: self.claims.pop()?,
            verdicts: self.verdicts.pop()?,
            bank: self.bank.clone(),
            proposal: self.proposals.pop()?,
            decision: self.decisions.pop()?,
        };
        Some(RecordedTick { frames: Frames { tick: window.tick.clone(), images }, window, stages })
    }

    /// The bag has ended. One that `is_cut` may end anywhere.
    pub fn finish(self, is_cut: bool) -> Option<Fault> {
        if self.fault.is_some() || is_cut {
            return self.fault;
        }
        self.lacking().or_else(|| self.last_banks.iter().find_map(|last| self.check_last_bank(last)))
    }

    fn counts(&self) -> [(&'static str, u32); 6] {
        [
            (WINDOW.name, self.windows.count),
            (CLAIMS.name, self.claims.count),
            (VERDICTS.name, self.verdicts.count),
            (if self.has_new_lines { NEW_LINES.name } else { BANK.name }, self.banks.count),
            (PROPOSAL.name, self.proposals.count),
            (DECISION.name, self.decisions.count),
        ]
    }

    /// A topic that lacks the next tick's message.
    fn awaited(&self) -> Option<&'static str> {
        self.counts().into_iter().find(|(_, count)| *count == self.joined).map(|(name, _)| name)
    }

    /// Windows may outlast the episode, but the other stages are recorded together or not at all.
    fn lacking(&self) -> Option<Fault> {
        let name = self.awaited()?;
        let is_begun = self.counts().iter().any(|(topic, count)| *topic != WINDOW.name && *count > self.joined);
        is_begun.then(|| Fault { seq: self.joined, what: format!("/{name} lacks this tick's message") })
    }

    fn check_last_bank(&self, last: &Bank) -> Option<Fault> {
        let seq = last.tick().seq;
        if seq >= self.joined {
            return Some(Fault {
                seq: self.joined,
                what: format!("the bank is of the tick with seq {seq}, and the record ends here"),
            });
        }
        let lines = self.bank.lines();
        let written = &lines[..lines.partition_point(|line| line.seq <= seq)];
        let extra = last.lines().get(written.len()).map(|line| format!("no tick wrote line {}", line.index));
        let what = first_change(written, last.lines()).or(extra)?;
        Some(Fault { seq, what: format!("on /{}, {what}", BANK.name) })
    }
}

/// The first line that a later copy of the bank does not have as it was written.
fn first_change(written: &[BankLine], copy: &[BankLine]) -> Option<String> {
    let (at, line) = written.iter().enumerate().find(|(at, line)| copy.get(*at) != Some(line))?;
    Some(format!("line {at}, \"{}\", is changed, moved or missing", line.entry.text))
}
