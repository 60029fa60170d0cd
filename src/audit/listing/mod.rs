//! What a folder of runs holds, from the few messages that each bag's index leads to. Nothing is verified here.

pub mod groups;
mod policy;
mod status;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use gamma_episode::{Episode, Mark, Outcome, Tags};
use gamma_storage::{
    bag::{Bag, BagWriter, NewerFormat, Record, Ros1},
    files,
    run_record::date_of,
    setup::Setup,
    topics::{EPISODE, MARK, SETUP, TAGS, WINDOW},
};
use gamma_world::{stamp::Stamp, window::Window};
use jiff::Timestamp;
pub use policy::policy_of;
use rayon::prelude::*;
use serde::Serialize;
pub use status::{NO_END, Status};

use crate::json::{as_path, as_stored, as_text};

/// One bag of the folder.
#[derive(Clone, Serialize)]
pub struct Listed {
    /// For a bag that names none, its own name.
    pub episode: String,
    #[serde(serialize_with = "as_path")]
    pub bag: PathBuf,
    pub instruction: String,
    pub outcome: Status,
    /// Why it ended so, or what is wrong with the bag.
    pub reason: String,
    /// `None` where neither a mark nor an outcome tells.
    pub succeeded: Option<bool>,
    #[serde(serialize_with = "as_stored")]
    pub mark: Option<Mark>,
    /// By the date in its id or, without one, by when the bag was written.
    #[serde(serialize_with = "as_text")]
    pub started: Timestamp,
    pub seconds: Option<f64>,
    pub policy: Option<String>,
    pub tags: Vec<String>,
}

/// Oldest first. `folder` may also be one bag.
pub fn list(folder: &Path) -> Result<Vec<Listed>> {
    fs::metadata(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut bags = Bag::all_in(folder)?;
    if bags.is_empty() && Bag::is_at(folder) {
        bags.push(folder.into());
    }
    for inner in inner_folders(folder) {
        log::warn!("{} holds runs of its own, which are left out; name it to read them", inner.display());
    }
    let mut runs: Vec<Listed> = bags.par_iter().map(|bag| Listed::read(bag)).collect();
    // An id's date has whole seconds.
    runs.sort_by_cached_key(|run| (run.started, written_at(&run.bag)));
    Ok(runs)
}

impl Listed {
    pub fn read(bag: &Path) -> Self {
        // Asked first: a recorder that ends while the bag is read must not leave it looking unfinished.
        let is_being_written = BagWriter::is_at_work(bag);
        let mut facts = Facts::default();
        let (outcome, reason) = match facts.read(bag) {
            _ if is_being_written && facts.episode.outcome == Outcome::Running => (Status::Running, String::new()),
            Ok(ending) => ending,
            Err(error) if error.is::<NewerFormat>() => (Status::Newer, error.root_cause().to_string()),
            Err(error) if error.is::<Ros1>() => (Status::Foreign, Ros1.to_string()),
            Err(error) => (Status::Damaged, format!("{error:#}")),
        };
        let Facts { episode, mark, tags, setups, span } = facts;
        let name = bag.file_name().unwrap_or_default().to_string_lossy();
        let instruction = episode.as_asked().into();
        let id = if episode.id.is_empty() { name.into() } else { episode.id };
        Self {
            started: date_of(&id).or_else(|| written_at(bag)).unwrap_or_default(),
            episode: id,
            bag: bag.into(),
            instruction,
            succeeded: outcome.succeeded(mark.as_ref()),
            outcome,
            reason,
            mark,
            seconds: span.map(|[first, last]| last.seconds_since(first)),
            policy: policy_of(&setups),
            tags,
        }
    }

    /// Whether its id is a live episode's, which no other run has. Every replay has the same.
    pub fn is_live(&self) -> bool {
        date_of(&self.episode).is_some()
    }

    /// The name of its bag, which is its id unless it is a replay or has been renamed.
    pub fn name(&self) -> String {
        self.bag.file_name().unwrap_or(self.bag.as_os_str()).to_string_lossy().into()
    }
}

/// The folders within `folder` that hold runs of their own, which [`list`] leaves out.
fn inner_folders(folder: &Path) -> Vec<PathBuf> {
    let mut inner = files::list(folder).unwrap_or_default();
    inner.retain(|path| !Bag::is_at(path) && Bag::all_in(path).is_ok_and(|bags| !bags.is_empty()));
    inner
}

/// When the oldest of a bag's files was last written. A mark does not change that.
fn written_at(bag: &Path) -> Option<Timestamp> {
    let files = if bag.is_dir() { files::list(bag).ok()? } else { vec![bag.into()] };
    files.iter().filter_map(|file| file.metadata().ok()?.modified().ok()).min()?.try_into().ok()
}

#[derive(Default)]
struct Facts {
    episode: Episode,
    mark: Option<Mark>,
    tags: Vec<String>,
    setups: Vec<Setup>,
    /// The first and the last time at which a message was logged.
    span: Option<[Stamp; 2]>,
}

impl Facts {
    /// Gives how the run ended, and why.
    fn read(&mut self, path: &Path) -> Result<(Status, String)> {
        let bag = Bag::open(path)?;
        let is_unfinished = BagWriter::is_unfinished(path);
        let topics = [EPISODE.in_bag(), SETUP.in_bag(), MARK.in_bag(), TAGS.in_bag()];
        let mut cuts = bag.read_past_cuts(&topics.each_ref().map(String::as_str), |record| self.take(&record))?;
        if !bag.topics().contains_key(&WINDOW.in_bag()) {
            let foreign =
                || (Status::Foreign, format!("it holds no {}, so it is no record of gamma's", WINDOW.in_bag()));
            return Ok(cuts.pop().map_or_else(foreign, |cut| (Status::Damaged, cut)));
        }
        if self.episode.outcome == Outcome::Running {
            // Only its windows tell how far it came.
            bag.read_past_cuts(&[&WINDOW.in_bag()], |record| self.take(&record))?;
        }
        Ok(match cuts.pop() {
            Some(cut) if !is_unfinished => (Status::Damaged, cut),
            _ if self.episode.outcome == Outcome::Running => (Status::Unfinished, NO_END.into()),
            _ => (Status::of(self.episode.outcome), self.episode.reason.clone()),
        })
    }

    fn take(&mut self, record: &Record) -> Result<()> {
        match record.topic.trim_start_matches('/') {
            name if name == EPISODE.name => self.episode = record.message()?,
            name if name == SETUP.name => self.setups.push(record.message()?),
            name if name == MARK.name => self.mark = Some(record.message()?),
            name if name == TAGS.name => self.tags = record.message::<Tags>()?.tags,
            _ if self.episode.id.is_empty() => {
                let Window { tick, instruction, .. } = record.message()?;
                self.episode = Episode { id: tick.episode, instruction, ..Episode::default() };
            }
            _ => {}
        }
        let [first, last] = self.span.unwrap_or([record.log_time; 2]);
        self.span = Some([first.min(record.log_time), last.max(record.log_time)]);
        Ok(())
    }
}
