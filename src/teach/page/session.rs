//! What the page's requests and the models' work share.

use std::{
    fmt::Write,
    sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, mpsc::Sender},
};

use anyhow::{Context, Result, ensure};
use gamma_grounding::labels::Tally;
use gamma_text::yaml::TextFile;
use gamma_vision::mask::Extent;
use image::GrayImage;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    digest, layout::lay_out, lesson::Lesson, losses::Loss, marks::Marks, marks_file::MarksFile, progress::Progress,
    stages::Teacher, training,
};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Follow,
    /// Follows first, if need be.
    Train,
    Finish,
}

#[derive(Clone, Default, Serialize)]
pub struct Status {
    is_busy: bool,
    progress: Option<Progress>,
    /// Why the last job failed.
    error: Option<String>,
    /// Whether every mark has its masks.
    is_followed: bool,
    losses: Vec<Loss>,
    /// Of the pack that these marks have made.
    score: Option<Vec<(String, Tally)>>,
    doubts: Vec<String>,
}

pub struct Session {
    lesson: RwLock<Lesson>,
    method: String,
    status: Mutex<Status>,
    jobs: Sender<Job>,
}

impl Session {
    pub fn new(lesson: Lesson, method: String, jobs: Sender<Job>) -> Result<Self> {
        let session = Self { lesson: RwLock::new(lesson), method, status: Mutex::default(), jobs };
        if session.is_followed() {
            // It has nothing to find, and says what was lost.
            session.begin(Job::Follow)?;
        }
        Ok(session)
    }

    fn lesson(&self) -> RwLockReadGuard<'_, Lesson> {
        self.lesson.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_followed(&self) -> bool {
        let lesson = self.lesson();
        let mut trails = (0..lesson.index.recordings.len()).flat_map(|index| lesson.trails(index, &self.method));
        !lesson.marks.things.is_empty() && trails.all(|trail| trail.masks_missing() == 0)
    }

    /// The pack's folder, its recordings, and its marks with their revision.
    pub fn describe(&self) -> Result<Value> {
        let lesson = self.lesson();
        let text = marks_text(&lesson)?;
        Ok(json!({
            "pack": lesson.folder.path.to_string_lossy(),
            "recordings": lesson.index.recordings,
            "marks": serde_json::from_str::<Value>(&text)?,
            "revision": digest(&text),
        }))
    }

    pub fn frame(&self, recording: usize, frame: usize) -> Result<Vec<u8>> {
        let lesson = self.lesson();
        let recording = lesson.index.recordings.get(recording).filter(|it| frame < it.times.len());
        Ok(std::fs::read(recording.context("there is no such frame")?.frame_file(frame))?)
    }

    /// Each thing's mask as an SVG path, in a picture of the size that is given with them.
    pub fn masks(&self, index: usize, frame: usize) -> Result<Value> {
        let lesson = self.lesson();
        let recording = lesson.index.recordings.get(index).filter(|it| frame < it.times.len());
        let recording = recording.context("there is no such frame")?;
        let things = lesson.followed(index, &self.method)?;
        let layout = lay_out(recording, &things, frame)?.things;
        let mut masks = vec![];
        for ((value, followed), extent) in (1..).zip(&things).zip(Extent::of_each_value(&layout).into_iter().skip(1)) {
            let Some(extent) = extent else { continue };
            let (name, thing) = (&followed.thing.name, followed.thing.number);
            masks.push(json!({ "name": name, "thing": thing, "top": [extent.centre()[0], extent.top], "path": path_of(&layout, value)? }));
        }
        Ok(json!({ "size": recording.mask_size(), "masks": masks }))
    }

    /// `text` is a whole marks file, which was edited from `revision`. Gives the new revision.
    pub fn set_marks(&self, revision: &str, text: String) -> Result<String> {
        ensure!(!self.status().is_busy, "the marks cannot change while they are being worked on");
        let file = MarksFile::parse(&TextFile { name: "the marks".into(), text })?;
        let mut lesson = self.lesson.write().unwrap_or_else(PoisonError::into_inner);
        ensure!(revision == digest(&marks_text(&lesson)?), "the marks have changed in another tab; reload this one");
        lesson.marks = Marks::check(&file, &lesson.index.recordings)?;
        lesson.save_marks()?;
        let new_revision = digest(&marks_text(&lesson)?);
        drop(lesson);
        if new_revision != revision {
            let (is_followed, mut status) = (self.is_followed(), self.status());
            *status = Status { is_followed, losses: std::mem::take(&mut status.losses), ..Status::default() };
        }
        Ok(new_revision)
    }

    /// Whether the pack has been made from the marks as they are.
    pub fn is_trained(&self) -> bool {
        self.status().score.is_some()
    }

    pub fn begin(&self, job: Job) -> Result<()> {
        if job == Job::Train {
            self.lesson().draft()?;
        }
        let mut status = self.status();
        ensure!(!status.is_busy, "the last job has not ended");
        *status = Status { is_busy: true, progress: None, error: None, ..status.clone() };
        self.jobs.send(job).ok().context("`gamma teach` is ending")
    }

    pub fn work(&self, job: Job, teacher: &Teacher) {
        let outcome = self.try_work(job, teacher);
        let (is_followed, mut status) = (self.is_followed(), self.status());
        let error = outcome.err().map(|error| format!("{error:#}"));
        *status = Status { is_busy: false, progress: None, error, is_followed, ..status.clone() };
    }

    fn try_work(&self, job: Job, teacher: &Teacher) -> Result<()> {
        let (lesson, listener) = (self.lesson(), |progress| self.status().progress = Some(progress));
        let losses = lesson.follow(&teacher.follower, &listener)?;
        self.status().losses = losses;
        if job == Job::Train {
            let score = lesson.train(teacher, &listener)?;
            crate::report(&lesson, &score);
            let mut status = self.status();
            status.score = Some(score.by_class().map(|(class, tally)| (class.into(), tally)).collect());
            status.doubts = training::doubts(&score);
        }
        Ok(())
    }
}

fn marks_text(lesson: &Lesson) -> Result<String> {
    lesson.marks.to_file(&lesson.index.recordings).to_json()
}

/// A rectangle for each run of pixels with this value.
fn path_of(layout: &GrayImage, value: u8) -> Result<String> {
    let mut path = String::new();
    for (y, row) in layout.chunks(layout.width() as usize).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(PartialEq::eq) {
            if run[0] == value {
                write!(path, "M{x} {y}h{0}v1h-{0}z", run.len())?;
            }
            x += run.len();
        }
    }
    Ok(path)
}
