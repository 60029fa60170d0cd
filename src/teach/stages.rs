//! The two stages that make a pack of a lesson: following and training.

use std::{fs, ops::Range, path::PathBuf, rc::Rc};

use anyhow::{Result, ensure};
use gamma_grounding::labels::Score;
use gamma_models::{Compute, Device, compact::Recipe};
use gamma_storage::files;
use rayon::prelude::*;

use crate::{
    digest,
    draft::Draft,
    follow::Follower,
    layout::Followed,
    lesson::Lesson,
    losses::{self, Loss},
    options::Options,
    progress::{Meter, Progress, Stage},
    scenes::Scenes,
    shot::Shot,
    trail::{MASKS_FOLDER, Trail},
    training::{self, BATCH},
};

/// The shots in memory have no more pixels than 600 of the usual frame, however long the recordings are.
const MAX_SHOT_PIXELS: usize = 600 * 256 * 256;
/// Of each run of this many frames, a few in a row are held out. One alone would be too like its neighbours.
const RUN_OF_FRAMES: usize = 24;
const HELD_OUT: Range<usize> = 8..12;

/// The models and their settings.
pub struct Teacher {
    pub follower: Follower,
    device: Device,
    steps: u32,
    seed: u64,
}

impl Teacher {
    pub fn load(options: &Options) -> Result<Self> {
        gamma_models::keep_freed_memory();
        let compute: Rc<Compute> = Compute::new(&options.device, &options.precision)?;
        log::info!("loading {} on {compute}", options.sam2_model);
        let follower = Follower::load(&compute, options)?;
        Ok(Self { follower, device: compute.device(), steps: options.steps, seed: options.seed })
    }
}

impl Lesson {
    pub fn save_marks(&self) -> Result<()> {
        self.folder.save_marks(&self.marks.to_file(&self.index.recordings))
    }

    pub fn followed(&self, recording: usize, method: &str) -> Result<Vec<Followed<'_>>> {
        let things = self.marks.things_in(recording);
        things.map(|thing| Followed::new(thing, &self.index.recordings[recording], method)).collect()
    }

    pub fn trails(&self, recording: usize, method: &str) -> Vec<Trail<'_>> {
        let things = self.marks.things_in(recording);
        things.flat_map(|thing| Trail::all_of(thing, &self.index.recordings[recording], method)).collect()
    }

    /// The pack that it would make, or why there can be none.
    pub fn draft(&self) -> Result<Draft> {
        ensure!(!self.marks.things.is_empty(), "nothing is marked yet; draw a box round each thing");
        Draft::new(self)
    }

    /// Follows what has not been yet, and says where things are lost.
    pub fn follow(&self, follower: &Follower, listener: &dyn Fn(Progress)) -> Result<Vec<Loss>> {
        let recordings = &self.index.recordings;
        let trails: Vec<_> = (0..recordings.len()).map(|index| self.trails(index, &follower.method)).collect();
        let missing = trails.iter().flatten().map(Trail::masks_missing).sum();
        let (mut meter, mut done) = (Meter::start(Stage::Following, missing, listener), 0);
        let mut lost = vec![];
        for (index, (recording, trails)) in recordings.iter().zip(&trails).enumerate() {
            if trails.is_empty() {
                log::warn!("{} has no mark, so nothing is learnt from it", recording.name);
            }
            follower.follow(recording, trails, &mut || {
                done += 1;
                meter.reach(done);
            })?;
            lost.extend(losses::find(recording, &self.followed(index, &follower.method)?)?);
        }
        Ok(lost)
    }

    /// After following. Writes the pack, and gives its detector's score on the held-out frames.
    pub fn train(&self, teacher: &Teacher, listener: &dyn Fn(Progress)) -> Result<Score> {
        let (draft, method) = (self.draft()?, &teacher.follower.method);
        let classes: Vec<String> = self.marks.classes.keys().cloned().collect();
        let roles: Vec<_> = self.marks.classes.values().map(|class| class.role).collect();
        let (shots, held_out) = self.shots(method)?;
        for (class, name) in classes.iter().enumerate() {
            ensure!(
                shots.iter().flat_map(|shot| &shot.parts).any(|part| part.class == class),
                "SAM 2.1 finds no `{name}` that shows in the pack's frame. Draw its box again, or a larger --frame"
            );
        }

        let Teacher { device, steps, seed, .. } = *teacher;
        let frame = [self.frame.height, self.frame.width];
        let recipe = Recipe { classes: classes.clone(), frame, steps, batch: BATCH, seed, device, earlier: None };
        let all_checkpoints = self.folder.kept().join("training");
        let frames: Vec<_> = self.index.recordings.iter().map(|recording| &recording.times).collect();
        let taught = format!("{:?} {classes:?} {roles:?} {frames:?} {:?}", self.marks.things, self.frame);
        let identity = format!("{taught} {method} {steps} {seed}");
        let checkpoints = all_checkpoints.join(digest(&identity));
        let scenes = Scenes::new(&shots, &roles);
        let mut meter = Meter::start(Stage::Training, steps as usize, listener);
        let weights = training::train(recipe, &scenes, &checkpoints, &mut |step| meter.reach(step as usize))?;

        let score = training::score(&weights, &draft.pack, &classes, &held_out)?;
        // The user may have edited the pack in the meantime.
        self.draft()?.write(self, &weights)?;
        remove_all_but(all_checkpoints, &[checkpoints])?;
        for (index, recording) in self.index.recordings.iter().enumerate() {
            let in_use: Vec<PathBuf> = self.trails(index, method).into_iter().map(|trail| trail.folder).collect();
            remove_all_but(recording.folder.join(MASKS_FOLDER), &in_use)?;
        }
        Ok(score)
    }

    /// Those to train on, and those that are held out. A marked frame is always trained on.
    fn shots(&self, method: &str) -> Result<(Vec<Shot>, Vec<Shot>)> {
        let frames: usize = self.index.recordings.iter().map(|recording| recording.times.len()).sum();
        let every = (frames * (self.frame.height * self.frame.width) as usize).div_ceil(MAX_SHOT_PIXELS);
        let (mut shots, mut held_out) = (vec![], vec![]);
        for (index, recording) in self.index.recordings.iter().enumerate() {
            let (things, trails) = (self.followed(index, method)?, self.trails(index, method));
            if things.is_empty() {
                continue;
            }
            let is_marked = |frame: usize| trails.iter().any(|trail| trail.marked == frame);
            let used = (0..recording.times.len()).filter(|frame| is_marked(*frame) || frame.is_multiple_of(every));
            let (tested, trained): (Vec<usize>, Vec<usize>) =
                used.partition(|frame| !is_marked(*frame) && HELD_OUT.contains(&(frame / every % RUN_OF_FRAMES)));
            let take = |frames: Vec<usize>| -> Result<Vec<Shot>> {
                let shot = |frame| Shot::take(recording, &things, frame, &self.marks, self.frame);
                frames.into_par_iter().map(shot).collect()
            };
            shots.extend(take(trained)?);
            held_out.extend(take(tested)?);
        }
        Ok((shots, held_out))
    }
}

/// Of the folders that teaching has made in this one, removes those that no mark leads to any more.
fn remove_all_but(folder: PathBuf, in_use: &[PathBuf]) -> Result<()> {
    if folder.exists() {
        for stale in files::list(&folder)?.into_iter().filter(|path| path.is_dir() && !in_use.contains(path)) {
            fs::remove_dir_all(stale)?;
        }
    }
    Ok(())
}
