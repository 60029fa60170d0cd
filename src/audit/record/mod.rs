//! A bag of gamma's as a stream of whole ticks, with their numbering checked.

mod joiner;
mod lane;

use anyhow::{Result, ensure};
use gamma_episode::{Directive, Episode, Mark};
use gamma_harness::verdict::Gate;
use gamma_storage::{
    bag::{Bag, Record},
    messages::ArmStatus,
    setup::Setup,
    topics::{ARM, EPISODE, GATE, MARK, NEW_LINES, RECORDED_CAMERA, SETUP, SUBGOAL, WINDOW},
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
    Directive(Box<Directive>),
    Arm(Stamp, ArmStatus),
    Gate(Gate),
}

/// The topics of the items that belong to no tick.
const ASIDES: [&str; 6] = [SETUP.name, EPISODE.name, MARK.name, SUBGOAL.name, ARM.name, GATE.name];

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
    ensure!(
        bag.topics().contains_key(&WINDOW.in_bag()),
        "it holds no {}, so it is no record of gamma's; make one with `gamma replay --out`",
        WINDOW.in_bag()
    );
    let names = joiner::TOPICS.into_iter().chain(ASIDES).chain(with_frames.then_some(RECORDED_CAMERA.name));
    let topics: Vec<String> = names.map(|name| format!("/{name}")).collect();

    let mut joiner = Joiner::new(bag.topics().contains_key(&NEW_LINES.in_bag()));
    let cut = bag.read_checked(&topics.iter().map(String::as_str).collect::<Vec<_>>(), |record| {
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
        name if name == SUBGOAL.name => record.message().map(|it| Item::Directive(Box::new(it))),
        name if name == ARM.name => record.message().map(|it| Item::Arm(record.log_time, it)),
        name if name == GATE.name => record.message().map(Item::Gate),
        _ => return None,
    })
}
