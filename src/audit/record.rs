//! A bag of gamma's as a stream of whole ticks, with their numbering checked.

use std::{collections::VecDeque, mem};

use anyhow::{Result, ensure};
use gamma_memory::{
    agents::{Claims, Proposal},
    bank::Bank,
    episode::{Directive, Episode, Mark},
    harness::{Decision, Gate, Verdicts},
    setup::Setup,
    stamp::Stamp,
    tick::TickRecord,
    window::{Tick, Window},
};
use gamma_storage::{
    bag::{Bag, Record},
    cdr::Message,
    messages::{ArmStatus, CompressedImage, Frames},
    topics::{
        ARM, BANK, CLAIMS, DECISION, EPISODE, GATE, MARK, PROPOSAL, RECORDED_CAMERA, SETUP, SUBGOAL, VERDICTS, WINDOW,
    },
};

/// One stage's messages may be this far ahead of another's. The live graph keeps no more.
const MAX_WAITING: usize = 256;

pub struct RecordedTick {
    pub window: Window,
    pub frames: Frames,
    pub stages: TickRecord,
}

pub enum Item {
    Tick(Box<RecordedTick>),
    Setup(Setup),
    Episode(Episode),
    Mark(Mark),
    Directive(Box<Directive>),
    Arm(Stamp, ArmStatus),
    Gate(Gate),
}

/// How reading ended.
#[derive(Default)]
pub struct Ending {
    /// The file is cut or damaged.
    pub damage: Option<String>,
    /// The `seq` of the first tick that has a message missing, doubled, misplaced or malformed, and which it is.
    pub fault: Option<(u32, String)>,
}

/// No tick is visited from a fault on. Frames are empty unless they are asked for.
pub fn read(bag: &Bag, with_frames: bool, mut visit: impl FnMut(Item) -> Result<()>) -> Result<Ending> {
    ensure!(
        bag.topics().keys().any(|topic| *topic == WINDOW.in_bag()),
        "it holds no {}, so it is no record of gamma's; make one with `gamma replay --out`",
        WINDOW.in_bag()
    );
    let of_ticks = [WINDOW.name, CLAIMS.name, VERDICTS.name, BANK.name, PROPOSAL.name, DECISION.name];
    let others = [SETUP.name, EPISODE.name, MARK.name, SUBGOAL.name, ARM.name, GATE.name];
    let names = of_ticks.into_iter().chain(others).chain(with_frames.then_some(RECORDED_CAMERA.name));
    let topics: Vec<String> = names.map(|name| format!("/{name}")).collect();

    let (mut joiner, mut fault) = (Joiner::default(), None::<(u32, String)>);
    let damage = bag.read_checked(&topics.iter().map(String::as_str).collect::<Vec<_>>(), |record| {
        match joiner.take(&record) {
            Ok(item) => item.map(&mut visit).transpose().map(drop)?,
            Err(found) => fault = fault.take().into_iter().chain([found]).min_by_key(|(seq, _)| *seq),
        }
        while let Some(tick) = joiner.next_before(fault.as_ref().map_or(u32::MAX, |(seq, _)| *seq)) {
            visit(Item::Tick(Box::new(tick)))?;
        }
        Ok(())
    })?;
    Ok(Ending { fault: fault.or_else(|| joiner.lacking().filter(|_| damage.is_none())), damage })
}

/// One topic's messages, which must count up from 0.
struct Lane<M> {
    waiting: VecDeque<M>,
    count: u32,
    is_broken: bool,
}

impl<M> Default for Lane<M> {
    fn default() -> Self {
        Self { waiting: VecDeque::new(), count: 0, is_broken: false }
    }
}

impl<M> Lane<M> {
    fn push(
        &mut self,
        Record { topic, data, .. }: &Record,
        read: impl FnOnce(&[u8]) -> Result<M>,
    ) -> Result<(), (u32, String)> {
        let due = self.count;
        let message = Tick::from_cdr(data).and_then(|tick| {
            ensure!(tick.seq == due, "the message of tick {} stands where that of tick {due} should", tick.seq);
            read(data)
        });
        if self.is_broken {
            return Ok(());
        }
        // Past this, another lane has stopped short, which the end of the bag will show.
        self.is_broken = message.is_err() || self.waiting.len() >= MAX_WAITING;
        self.waiting.push_back(message.map_err(|error| (due, format!("on {topic}, {error:#}")))?);
        self.count += 1;
        Ok(())
    }
}

#[derive(Default)]
struct Joiner {
    images: Vec<CompressedImage>,
    windows: Lane<(Window, Vec<CompressedImage>)>,
    claims: Lane<Claims>,
    verdicts: Lane<Verdicts>,
    banks: Lane<Bank>,
    proposals: Lane<Proposal>,
    decisions: Lane<Decision>,
    joined: u32,
}

impl Joiner {
    fn take(&mut self, record: &Record) -> Result<Option<Item>, (u32, String)> {
        let (name, data, seq) = (record.topic.trim_start_matches('/'), &*record.data, self.joined);
        let item = match name {
            _ if name == WINDOW.name => {
                let images = mem::take(&mut self.images);
                return self.windows.push(record, |data| Ok((Window::from_cdr(data)?, images))).map(|()| None);
            }
            _ if name == CLAIMS.name => return self.claims.push(record, Claims::from_cdr).map(|()| None),
            _ if name == VERDICTS.name => return self.verdicts.push(record, Verdicts::from_cdr).map(|()| None),
            _ if name == BANK.name => return self.banks.push(record, Bank::from_cdr).map(|()| None),
            _ if name == PROPOSAL.name => return self.proposals.push(record, Proposal::from_cdr).map(|()| None),
            _ if name == DECISION.name => return self.decisions.push(record, Decision::from_cdr).map(|()| None),
            _ if name == SETUP.name => Setup::from_cdr(data).map(|it| Some(Item::Setup(it))),
            _ if name == EPISODE.name => Episode::from_cdr(data).map(|it| Some(Item::Episode(it))),
            _ if name == MARK.name => Mark::from_cdr(data).map(|it| Some(Item::Mark(it))),
            _ if name == SUBGOAL.name => Directive::from_cdr(data).map(|it| Some(Item::Directive(Box::new(it)))),
            _ if name == ARM.name => ArmStatus::from_cdr(data).map(|it| Some(Item::Arm(record.log_time, it))),
            _ if name == GATE.name => Gate::from_cdr(data).map(|it| Some(Item::Gate(it))),
            _ => CompressedImage::from_cdr(data).map(|image| self.images.push(image)).map(|()| None),
        };
        item.map_err(|error| (seq, format!("on {}, {error:#}", record.topic)))
    }

    fn counts(&self) -> [(&'static str, u32); 6] {
        [
            (WINDOW.name, self.windows.count),
            (CLAIMS.name, self.claims.count),
            (VERDICTS.name, self.verdicts.count),
            (BANK.name, self.banks.count),
            (PROPOSAL.name, self.proposals.count),
            (DECISION.name, self.decisions.count),
        ]
    }

    fn next_before(&mut self, seq: u32) -> Option<RecordedTick> {
        if self.joined >= seq || self.counts().iter().any(|(_, count)| *count == self.joined) {
            return None;
        }
        self.joined += 1;
        let (window, images) = self.windows.waiting.pop_front()?;
        let stages = TickRecord {
            claims: self.claims.waiting.pop_front()?,
            verdicts: self.verdicts.waiting.pop_front()?,
            bank: self.banks.waiting.pop_front()?,
            proposal: self.proposals.waiting.pop_front()?,
            decision: self.decisions.waiting.pop_front()?,
        };
        Some(RecordedTick { frames: Frames { tick: window.tick.clone(), images }, window, stages })
    }

    /// Windows may outlast the episode, but the other stages are recorded together or not at all.
    fn lacking(&self) -> Option<(u32, String)> {
        let counts = self.counts();
        let (name, _) = counts.iter().find(|(_, count)| *count == self.joined)?;
        let is_begun = counts[1..].iter().any(|(_, count)| *count > self.joined);
        is_begun.then(|| (self.joined, format!("/{name} lacks this tick's message")))
    }
}
