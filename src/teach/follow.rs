//! Following boxes through a recording with SAM 2.1. Each mask is saved as it is found, so a later run goes on from there.

use std::{collections::BTreeSet, rc::Rc};

use anyhow::Result;
use gamma_models::{
    Compute,
    sam2::{Masks, Memories, Sam2, Scale},
};

use crate::{
    options::Options,
    recording::Recording,
    stillness::{Sighting, thumbnail},
    trail::{Direction, Trail},
};

/// SAM 2.1 recalls six. The chosen frames are further apart than a camera's, and each one recalled costs time.
const RECENT_FRAMES: usize = 3;

pub struct Follower {
    model: Sam2,
    /// A marked frame is outlined at full size, where a small thing comes out whole.
    full: Scale,
    working: Scale,
    /// All that decides the masks, but the marks.
    pub method: String,
}

/// A trail, on its way in one direction.
struct Pursuit<'a> {
    trail: &'a Trail<'a>,
    outline: &'a Masks,
    /// The last frame that has a mask.
    reached: usize,
    /// `None` until this run has to find a mask of its own.
    state: Option<(Memories, Sighting)>,
}

impl Follower {
    pub fn load(compute: &Rc<Compute>, options: &Options) -> Result<Self> {
        let mut model = Sam2::load(compute, &gamma_catalog::expand_home(&options.sam2_model).to_string_lossy())?;
        model.limit_recall(RECENT_FRAMES);
        Ok(Self {
            full: model.scale(model.trained_side())?,
            working: model.scale(options.sam2_size)?,
            method: format!("{} {} {RECENT_FRAMES}", options.sam2_model, options.sam2_size),
            model,
        })
    }

    /// Finds every mask that these trails of one recording lack, and calls `found` for each.
    pub fn follow(&self, recording: &Recording, trails: &[Trail], found: &mut dyn FnMut()) -> Result<()> {
        let unfinished: Vec<&Trail> = trails.iter().filter(|trail| trail.masks_missing() > 0).collect();
        let outlines = self.outline(recording, &unfinished, found)?;
        let frames = 0..recording.times.len();
        for (direction, order) in
            [(Direction::Forward, frames.clone().collect::<Vec<_>>()), (Direction::Backward, frames.rev().collect())]
        {
            let mut pursuits: Vec<Pursuit> = outlines
                .iter()
                .map(|(trail, outline)| Pursuit { trail, outline, reached: trail.marked, state: None })
                .collect();
            for frame in order {
                let mut due = vec![];
                for pursuit in &mut pursuits {
                    if !pursuit.trail.is_followed_into(frame, direction) {
                        pursuit.state = None;
                    } else if pursuit.trail.has_mask(frame) {
                        pursuit.state = None;
                        pursuit.reached = frame;
                    } else {
                        due.push(pursuit);
                    }
                }
                self.advance(recording, frame, &mut due)?;
                due.iter().for_each(|_| found());
            }
        }
        Ok(())
    }

    fn outline<'a>(
        &self,
        recording: &Recording,
        trails: &[&'a Trail],
        found: &mut dyn FnMut(),
    ) -> Result<Vec<(&'a Trail<'a>, Masks)>> {
        let ([width, height], [mask_width, mask_height]) = (recording.size.map(f64::from), recording.mask_size());
        let mut outlines = vec![];
        for frame in trails.iter().map(|trail| trail.marked).collect::<BTreeSet<_>>() {
            let features = self.model.look(&self.full, &recording.frame(frame)?);
            for trail in trails.iter().filter(|trail| trail.marked == frame) {
                let [left, top, right, bottom] = trail.edges;
                let edges = [left / width, top / height, right / width, bottom / height].map(|edge| edge as f32);
                let outline = self.model.outline(&self.full, &features, edges);
                if !trail.has_mask(frame) {
                    trail.save_mask(frame, &outline.pictures(mask_width, mask_height)?[0])?;
                    found();
                }
                outlines.push((*trail, outline));
            }
        }
        Ok(outlines)
    }

    /// From the marked frame and, if an earlier run got further, from its last mask.
    fn begin(&self, Pursuit { trail, outline, reached, .. }: &Pursuit) -> Result<(Memories, Sighting)> {
        let look = |picture| self.model.look(&self.working, picture);
        let (marked, latest) = (trail.recording.frame(trail.marked)?, trail.recording.frame(*reached)?);
        let mut memories = self.model.mark(&self.working, &look(&marked), outline);
        let mask = trail.mask(*reached)?;
        if *reached != trail.marked {
            self.model.remind(&self.working, &look(&latest), &mask, &mut memories);
        }
        Ok((memories, Sighting { mask, thumbnail: thumbnail(&latest)? }))
    }

    fn advance(&self, recording: &Recording, frame: usize, pursuits: &mut [&mut Pursuit]) -> Result<()> {
        if pursuits.is_empty() {
            return Ok(());
        }
        let picture = recording.frame(frame)?;
        let now = thumbnail(&picture)?;
        for pursuit in pursuits.iter_mut().filter(|pursuit| pursuit.state.is_none()) {
            pursuit.state = Some(self.begin(pursuit)?);
        }
        let states = pursuits.iter_mut().filter_map(|pursuit| pursuit.state.as_mut());
        let stirred = states.filter(|(_, sighting)| !sighting.stands_in(&now));
        let (mut memories, sightings): (Vec<_>, Vec<_>) =
            stirred.map(|(memories, sighting)| (memories, sighting)).unzip();
        if !memories.is_empty() {
            let masks = self.model.follow(&self.working, &self.model.look(&self.working, &picture), &mut memories);
            let [width, height] = recording.mask_size();
            for (sighting, mask) in sightings.into_iter().zip(masks.pictures(width, height)?) {
                *sighting = Sighting { mask, thumbnail: Rc::clone(&now) };
            }
        }
        for pursuit in pursuits {
            if let Some((_, sighting)) = &pursuit.state {
                pursuit.trail.save_mask(frame, &sighting.mask)?;
            }
            pursuit.reached = frame;
        }
        Ok(())
    }
}
