//! One episode's bag. It goes on where a killed recorder stopped, and writes nothing twice.

use std::{
    collections::{BTreeMap, VecDeque},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use gamma_bank::Bank;
use gamma_episode::{Episode, HoldCause, Mark, Tags};
use gamma_storage::{
    bag::{Bag, BagWriter},
    bagless,
    messages::{ArmStatus, Frames},
    run_record,
    setup::Setup,
    topics,
};
use gamma_world::{
    stamp::Stamp,
    window::{Tick, Window},
};

use crate::board::Mail;

/// An episode's last messages may come after its end, as they travel on other topics.
pub const LINGER: Duration = Duration::from_millis(500);
/// How long to wait for those of a tick that is known to have been decided.
const PATIENCE: Duration = Duration::from_secs(10);

/// Writes a message that belongs to no window, at the time that it is given.
pub type Aside = Box<dyn FnOnce(&mut BagWriter, Stamp) -> Result<()> + Send>;

/// How far a bag has come.
#[derive(Default)]
struct Progress {
    windows: u32,
    decisions: u32,
    /// Of the last window.
    end: Option<Stamp>,
}

fn progress(folder: &Path) -> Result<Progress> {
    let (mut progress, [windows, decisions]) =
        (Progress::default(), [topics::WINDOW.in_bag(), topics::DECISION.in_bag()]);
    Bag::open(folder)?.read(&[&windows, &decisions], |record| {
        let tick = record.message::<Tick>()?;
        let count = if record.topic == windows { &mut progress.windows } else { &mut progress.decisions };
        *count = tick.seq.saturating_add(1);
        progress.end = progress.end.max(Some(tick.end));
        Ok(())
    })?;
    Ok(progress)
}

#[derive(Default)]
pub struct Recording {
    folder: PathBuf,
    episode: Episode,
    /// Made with the first window, so that an episode with none leaves no bag.
    bag: Option<BagWriter>,
    is_noted_as_bagless: bool,
    written: Progress,
    mail: VecDeque<Mail>,
    /// Each waits for the other.
    windows: BTreeMap<u32, (Option<Window>, Option<Frames>)>,
    /// The last decided tick's.
    bank: Option<Bank>,
    /// An aside with no time gets the last window's.
    asides: VecDeque<(Option<Stamp>, Aside)>,
    /// The newest window's end, and when it came.
    clock: Option<(Stamp, Duration)>,
    /// The time of the last aside that had one.
    last_aside: Option<Stamp>,
    /// Where a killed recorder stopped. The next one hears the earlier windows again, and dates nothing by them.
    resumed_at: Stamp,
    last_news: Duration,
    has_news: bool,
    is_abandoned: bool,
    has_its_end: bool,
}

impl Recording {
    pub fn new<'a>(folder: PathBuf, episode: Episode, setups: impl Iterator<Item = &'a Setup>, now: Duration) -> Self {
        let mut recording = Self { folder, episode, last_news: now, ..Self::default() };
        setups.for_each(|setup| recording.add_setup(setup.clone()));
        recording
    }

    pub fn id(&self) -> &str {
        &self.episode.id
    }

    /// Whether a tick has been decided since the last save.
    pub fn has_news(&self) -> bool {
        self.has_news
    }

    /// Whether it has a bag, or is about to.
    pub fn has_frames(&self) -> bool {
        self.episode.ticks > 0 || self.bag.is_some() || !self.windows.is_empty()
    }

    pub fn add_mail(&mut self, episode: &Episode, mail: VecDeque<Mail>, now: Duration) {
        if *episode != self.episode || !mail.is_empty() {
            self.episode = episode.clone();
            self.last_news = now;
        }
        for mail in mail {
            match mail {
                Mail::Window(window) => {
                    // Each comes twice: from grounding, and from the conductor.
                    if self.clock.is_none_or(|(end, _)| end < window.tick.end) {
                        self.clock = Some((window.tick.end, now));
                    }
                    let pair = self.windows.entry(window.tick.seq).or_default();
                    pair.0 = Some(*window);
                }
                Mail::Frames(frames) => {
                    let pair = self.windows.entry(frames.tick.seq).or_default();
                    pair.1 = Some(*frames);
                }
                mail => {
                    self.has_news |= matches!(mail, Mail::Directive(_));
                    self.mail.push_back(mail);
                }
            }
        }
    }

    pub fn add_setup(&mut self, setup: Setup) {
        self.asides.push_back((None, Box::new(move |bag, now| bag.write(&topics::SETUP, now, &setup))));
    }

    pub fn add_mark(&mut self, mark: Mark) {
        self.asides.push_back((None, Box::new(move |bag, now| bag.write(&topics::MARK, now, &mark))));
    }

    pub fn add_tags(&mut self, tags: Tags) {
        self.asides.push_back((None, Box::new(move |bag, now| bag.write(&topics::TAGS, now, &tags))));
    }

    pub fn add_arm_status(&mut self, status: ArmStatus, now: Duration) {
        self.add_aside(Box::new(move |bag, now| bag.write(&topics::ARM, now, &status)), now);
    }

    /// It is logged on the camera's clock, as that runs on from the newest window. A window that comes late would set
    /// that clock back, and so put the asides out of their order.
    pub fn add_aside(&mut self, aside: Aside, now: Duration) {
        self.last_aside = self.last_aside.max(self.clock.map(|(end, came)| end + now.saturating_sub(came)));
        self.asides.push_back((self.last_aside, aside));
    }

    /// No more of it will be heard.
    pub fn abandon(&mut self) {
        self.is_abandoned = true;
    }

    /// Writes what has come, and says whether the bag is finished. While the disk is full, it can be tried again.
    pub fn save(&mut self, now: Duration) -> Result<bool> {
        self.has_news = false;
        if !self.has_its_end {
            self.open()?;
            self.write()?;
        }
        let has_all = self.written.windows.min(self.written.decisions) >= self.episode.ticks;
        let is_quiet = now >= self.last_news + if has_all { LINGER } else { PATIENCE };
        let is_over = self.is_abandoned || self.has_its_end || !self.episode.is_running() && is_quiet;
        if is_over && !self.has_its_end {
            self.write_windows(u32::MAX)?;
        }
        let Some((bag, end)) = self.bag.as_mut().zip(self.written.end) else { return Ok(is_over) };
        if !is_over {
            return bag.flush().map(|()| false);
        }
        if !std::mem::replace(&mut self.has_its_end, true) {
            if let Some(bank) = &self.bank {
                run_record::write_last_bank(bag, bank)?;
            }
            bag.write(&topics::EPISODE, end, &self.episode)?;
        }
        bag.finish()?;
        log::info!("recorded {}", self.folder.display());
        Ok(true)
    }

    fn open(&mut self) -> Result<()> {
        if self.bag.is_some() {
            return Ok(());
        }
        let all_bags = self.folder.parent().context("the bag is in no folder")?;
        let Some(first) = self.windows.values().find_map(|(window, _)| Some(window.as_ref()?.tick.end)) else {
            if !self.is_noted_as_bagless {
                bagless::note(all_bags, self.id())?;
                self.is_noted_as_bagless = true;
            }
            return Ok(());
        };
        self.written = progress(&self.folder).unwrap_or_default();
        self.resumed_at = self.written.end.unwrap_or_default();
        let mut bag = BagWriter::reopen(&self.folder)?;
        bag.write(&topics::EPISODE, *self.written.end.get_or_insert(first), &self.episode)?;
        self.bag = Some(bag);
        bagless::clear(all_bags)
    }

    fn write(&mut self) -> Result<()> {
        let (Some(bag), Some(last_end)) = (&mut self.bag, self.written.end) else { return Ok(()) };
        for (time, aside) in self.asides.drain(..) {
            aside(bag, time.unwrap_or(last_end).max(self.resumed_at))?;
        }
        // Frames come in order, so none will come for an earlier window.
        let newest_frames = self.windows.iter().rfind(|(_, (_, frames))| frames.is_some()).map(|(seq, _)| *seq);
        if let Some(seq) = newest_frames {
            self.write_windows(seq)?;
        }
        self.write_mail(last_end)
    }

    /// Those up to `last_seq`. One whose frames have died with the grounding node is written without them.
    fn write_windows(&mut self, last_seq: u32) -> Result<()> {
        let Self { bag: Some(bag), written, .. } = self else { return Ok(()) };
        for (seq, (window, frames)) in self.windows.range(..=last_seq) {
            if let Some(window) = window
                && *seq >= written.windows
            {
                run_record::write_window(bag, window, frames.as_ref().unwrap_or(&Frames::default()))?;
                written.windows = seq.saturating_add(1);
                written.end = Some(window.tick.end);
            }
        }
        self.windows.retain(|seq, _| *seq >= written.windows);
        Ok(())
    }

    fn write_mail(&mut self, last_end: Stamp) -> Result<()> {
        let Self { bag: Some(bag), written, .. } = self else { return Ok(()) };
        for mail in self.mail.drain(..) {
            match mail {
                Mail::TickRecord(record) => {
                    if record.decision.tick.seq >= written.decisions {
                        run_record::write_stages(bag, &record)?;
                        written.decisions = record.decision.tick.seq.saturating_add(1);
                    }
                    self.bank = Some(record.bank);
                }
                Mail::Directive(directive) if directive.hold_cause() != Some(HoldCause::Starting) => {
                    // A hold before the first decision rests on no window, and so has no time of its own.
                    let has_no_window = directive.tick == Tick { episode: self.episode.id.clone(), ..Tick::default() };
                    bag.write(&topics::SUBGOAL, if has_no_window { last_end } else { directive.tick.end }, &directive)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
