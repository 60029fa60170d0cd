//! A bag of gamma's as a stream of whole ticks, with their numbering checked.

mod joiner;
mod lane;

use anyhow::{Result, bail};
use gamma_episode::{Directive, Episode, Mark, Tags};
use gamma_harness::verdict::Gate;
use gamma_storage::{
    bag::{Bag, Record},
    cdr::Message,
    messages::{ArmStatus, Timing},
    setup::Setup,
    topics::{
        ARM, ARM_COMMAND, ARM_GRIPPER, ARM_MEASURED, EPISODE, GATE, MARK, NEW_LINES, POLICY, RECORDED_CAMERA, SETUP,
        SUBGOAL, TAGS, TIMING, Topic, WINDOW,
    },
};
use gamma_world::stamp::Stamp;
use joiner::Joiner;
pub use joiner::RecordedTick;
pub use lane::Fault;

pub enum Item {
    Tick(Box<RecordedTick>),
    Setup(Setup),
    Episode(Episode),
    Mark(Mark),
    Tags(Tags),
    Directive(Box<Directive>),
    Arm(Stamp, ArmStatus),
    Gate(Gate),
    Timing(Timing),
}

/// The topics of the items that belong to no tick.
const ASIDES: [&str; 8] =
    [SETUP.name, EPISODE.name, MARK.name, TAGS.name, SUBGOAL.name, ARM.name, GATE.name, TIMING.name];

/// An audit uses nothing of these messages, but each must be whole.
const ONLY_READ: [(&str, Read); 5] = [
    only_read(&RECORDED_CAMERA),
    only_read(&POLICY),
    only_read(&ARM_COMMAND),
    only_read(&ARM_GRIPPER),
    only_read(&ARM_MEASURED),
];

type Read = fn(&Record) -> Result<()>;

const fn only_read<M: Message>(topic: &Topic<M>) -> (&'static str, Read) {
    (topic.name, |record| record.message::<M>().map(drop))
}

/// How reading ended.
#[derive(Default)]
pub struct Ending {
    /// Why a file could not be read to its end.
    pub cut: Option<String>,
    /// The first tick that has a message missing, doubled, misplaced or malformed.
    pub fault: Option<Fault>,
}

/// No tick is visited from a fault on. Frames are empty unless they are asked for.
pub fn read(bag: &Bag, with_frames: bool, mut visit: impl FnMut(Item) -> Result<()>) -> Result<Ending> {
    if !bag.topics().contains_key(&WINDOW.in_bag()) {
        if let Ok(Some(cut)) = bag.read_checked(&[], |_| Ok(())) {
            bail!("{cut}, and what is left holds no {}", WINDOW.in_bag());
        }
        bail!("it holds no {}, so it is no record of gamma's; make one with `gamma replay --out`", WINDOW.in_bag());
    }
    let names = joiner::TOPICS.into_iter().chain(ASIDES).chain(ONLY_READ.map(|(name, _)| name));
    let topics: Vec<String> = names.map(|name| format!("/{name}")).collect();

    let mut joiner = Joiner::new(bag.topics().contains_key(&NEW_LINES.in_bag()));
    let cut = bag.read_checked(&topics.iter().map(String::as_str).collect::<Vec<_>>(), |record| {
        let name = record.topic.trim_start_matches('/');
        let is_wanted_frame = with_frames && name == RECORDED_CAMERA.name;
        if !is_wanted_frame && let Some((_, read)) = ONLY_READ.iter().find(|(topic, _)| *topic == name) {
            if let Err(error) = read(&record) {
                joiner.refuse(&record, &error);
            }
            return Ok(());
        }
        match aside(&record) {
            Some(Ok(item)) => visit(item)?,
            Some(Err(error)) => joiner.refuse(&record, &error),
            None => joiner.take(&record),
        }
        while let Some(tick) = joiner.next_tick() {
            visit(Item::Tick(Box::new(tick)))?;
        }
        Ok(())
    })?;
    Ok(Ending { fault: joiner.finish(cut.is_some()), cut })
}

/// `None` for a message of a tick.
fn aside(record: &Record) -> Option<Result<Item>> {
    Some(match record.topic.trim_start_matches('/') {
        name if name == SETUP.name => record.message().map(Item::Setup),
        name if name == EPISODE.name => record.message().map(Item::Episode),
        name if name == MARK.name => record.message().map(Item::Mark),
        name if name == TAGS.name => record.message().map(Item::Tags),
        name if name == SUBGOAL.name => record.message().map(|it| Item::Directive(Box::new(it))),
        name if name == ARM.name => record.message().map(|it| Item::Arm(record.log_time, it)),
        name if name == GATE.name => record.message().map(Item::Gate),
        name if name == TIMING.name => record.message().map(Item::Timing),
        _ => return None,
    })
}
