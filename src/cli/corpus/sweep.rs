//! Working through many bags on every core, and past those that cannot be used.

use super::bags::Bags;
use gamma_world::detector::DetectorKind;
use std::{
    collections::HashSet,
    num::NonZero,
    ops::AddAssign,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

use anyhow::{Result, anyhow, ensure};
use gamma_agents::Reader;
use gamma_catalog::PackFolder;
use gamma_grounding::replay::Replay;
use gamma_harness::tick::{Memory, TickError};
use gamma_storage::bag::Bag;
use regex::Regex;
use serde::Serialize;

use super::{episode::Episode, folder::CannotWrite};

#[derive(Default, Serialize)]
pub struct Summary<T> {
    episodes: usize,
    /// Done before, not asked for, or given twice.
    passed_over: usize,
    skipped_bags: usize,
    skipped_sentences: usize,
    #[serde(flatten)]
    sum: T,
}

pub struct Sweep<'a> {
    bags: &'a Bags,
    pack: &'a PackFolder,
    sentences: Regex,
    /// The next is the last.
    waiting: Mutex<Vec<PathBuf>>,
    seen: Mutex<HashSet<String>>,
}

impl<'a> Sweep<'a> {
    pub fn new(bags: &'a Bags, pack: &'a PackFolder) -> Result<Self> {
        bags.instruction.iter().try_for_each(|instruction| pack.pack.task(instruction).map(drop))?;
        let mut paths = vec![];
        for path in &bags.bags {
            let inside = Bag::all_in(path)?;
            paths.extend(if inside.is_empty() { vec![path.clone()] } else { inside });
        }
        paths.sort();
        let mut waiting: Vec<PathBuf> = bags.shard.of(paths.into_iter()).collect();
        waiting.reverse();
        let sentences = Reader::new(&pack.pack)?.subgoals_words()?;
        Ok(Self { bags, pack, sentences, waiting: Mutex::new(waiting), seen: Mutex::default() })
    }

    /// Each job has a detector and a memory of its own.
    pub fn run<T: Default + AddAssign + Send>(
        self,
        memory: impl Fn() -> Result<Memory> + Sync,
        is_wanted: impl Fn(&Episode) -> bool + Sync,
        work: impl Fn(&Episode, &mut Replay, &mut Memory) -> Result<T> + Sync,
    ) -> Result<Summary<T>> {
        let summary = Mutex::new(Summary::<T>::default());
        let job = || {
            let (mut memory, (mut replay, _)) = (memory()?, self.bags.reading.replay_of_any(self.pack, true)?);
            while let Some(path) = self.next() {
                let opened = Episode::open(&path, self.bags, &self.pack.pack, &self.sentences);
                let done = opened.and_then(|episode| {
                    let is_due = lock(&self.seen).insert(episode.id.clone()) && is_wanted(&episode);
                    is_due.then(|| work(&episode, &mut replay, &mut memory).map(|made| (episode, made))).transpose()
                });
                lock(&summary).add(&path, done)?;
            }
            anyhow::Ok(())
        };
        thread::scope(|scope| {
            let stopping_all = || job().inspect_err(|_| lock(&self.waiting).clear());
            let jobs: Vec<_> = (0..self.jobs()).map(|_| scope.spawn(stopping_all)).collect();
            jobs.into_iter().try_for_each(|job| job.join().map_err(|_| anyhow!("a job has crashed"))?)
        })?;
        let summary = summary.into_inner().unwrap_or_else(PoisonError::into_inner);
        let skipped = summary.skipped_bags;
        ensure!(skipped == 0 || summary.episodes + summary.passed_over > 0, "no bag could be used; {skipped} skipped");
        Ok(summary)
    }

    fn jobs(&self) -> usize {
        let cores = if self.bags.detector(self.pack) == DetectorKind::Sam3 {
            None
        } else {
            thread::available_parallelism().ok()
        };
        self.bags.jobs.or(cores).map_or(1, NonZero::get).min(lock(&self.waiting).len())
    }

    fn next(&self) -> Option<PathBuf> {
        lock(&self.waiting).pop()
    }
}

impl<T: AddAssign> Summary<T> {
    /// A failure of an agent or of the disk would come again with each bag, and so ends the sweep.
    fn add(&mut self, path: &Path, done: Result<Option<(Episode, T)>>) -> Result<()> {
        let bag = path.display();
        match done {
            Ok(Some((episode, made))) => {
                for sentence in &episode.unparsed {
                    log::warn!("{bag}: {sentence:?} is none of the pack's sentences, and is skipped");
                }
                self.skipped_sentences += episode.unparsed.len();
                self.episodes += 1;
                self.sum += made;
                log::info!("{bag} is done");
            }
            Ok(None) => self.passed_over += 1,
            Err(error) if error.is::<TickError>() || error.is::<CannotWrite>() => return Err(error),
            Err(error) => {
                log::warn!("{bag} is skipped: {error:#}");
                self.skipped_bags += 1;
            }
        }
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
