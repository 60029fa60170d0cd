//! Keeping each object's identity through occlusion, covers and swaps. Its points are those of the scene.
//!
//! It never hears the operator. An answer or a retraction is a line, which only the bank's beliefs apply. The tracker
//! says when two tracks last could have been swapped, and the harness asks again only if that is later.

mod covers;
mod layout;
mod matching;
mod nesting;
mod newcomers;
mod passes;
mod pieces;
mod rivals;

use std::sync::Arc;

use layout::Layout;
use matching::{Match, Matching};
use newcomers::{Identity, Newcomer};
use passes::Passes;

use super::{
    frame::Frame,
    grasps::Grasps,
    look::{Look, Place},
    tracklet::Tracklet,
};
use crate::{
    classes::{ClassTable, Role},
    geometry::{Bounds, Point, Similarity, nearest},
    sampling::TickSpec,
    stamp::Stamp,
    window::{Pass, Presence, RobotSample, Track},
};

/// Past this, the object that has been out of sight for longest is forgotten.
const MAX_TRACKS: usize = 256;
/// Two things can be swapped in this time, or in a little over two of the pack's strides if that is longer.
const SWAP_SECONDS: f64 = 0.5;
const SWAP_STRIDES: f64 = 2.25;

pub struct Tracker {
    table: Arc<ClassTable>,
    swap_seconds: f64,
    tracklets: Vec<Tracklet>,
    pub grasps: Grasps,
    passes: Passes,
    last_id: u32,
    last_frame: Option<Stamp>,
    /// The last frame that came after time enough for a swap, in which there was none.
    resumed_at: Option<Stamp>,
}

impl Tracker {
    pub fn new(table: Arc<ClassTable>, tick: TickSpec) -> Self {
        Self {
            table,
            swap_seconds: SWAP_SECONDS.max(SWAP_STRIDES * tick.frame_stride),
            tracklets: vec![],
            grasps: Grasps::default(),
            passes: Passes::default(),
            last_id: 0,
            last_frame: None,
            resumed_at: None,
        }
    }

    pub fn tracks(&self, to_picture: Similarity) -> Vec<Track> {
        self.tracklets.iter().filter_map(|it| it.track(to_picture)).collect()
    }

    pub fn passes(&self) -> Vec<Pass> {
        self.passes.all.clone()
    }

    pub fn count_in_the_open(&self) -> usize {
        self.tracklets.iter().filter(|it| it.is_in_the_open()).count()
    }

    /// The class and the place of each object that stands in view.
    pub fn resting(&self) -> impl Iterator<Item = (&str, Point)> {
        let resting = self.tracklets.iter().filter(|it| it.is_in_the_open() && it.is_seen() && !it.is_moving());
        resting.map(|it| (it.class.as_str(), it.course.rest.centre))
    }

    /// Where the next frame cannot show the bench, whatever the detector finds: each object's place, and the
    /// surroundings of one that something hides.
    pub fn taken_places(&self) -> impl Iterator<Item = Bounds> {
        let present = self.tracklets.iter().filter(|it| it.is_in_the_open() && it.vacant.is_none());
        let standing = present.filter(|it| !it.is_seen() || it.role != Role::Fixture && !it.course.is_astir());
        standing.map(|it| it.course.bounds.grown(if it.is_seen() { 0.0 } else { 0.5 * it.size }))
    }

    /// How the resting objects have all moved in the scene, if they have. Only the camera can do that.
    pub fn shared_motion(&mut self, frame: &Frame) -> Option<Similarity> {
        let is_held = self.held();
        match layout::of(&self.tracklets, &is_held, frame, self.follows_a_gap(frame.stamp)) {
            Layout::Shifted(motion) => {
                layout::take_back_seeming_ways(&mut self.tracklets, &is_held, motion, frame);
                return Some(motion);
            }
            Layout::Ambiguous => rivals::mix_all(&mut self.tracklets, frame.stamp),
            Layout::Unchanged => {}
        }
        None
    }

    pub fn handle_sample(&mut self, sample: &RobotSample) {
        self.grasps.handle_sample(sample, &mut self.tracklets);
    }

    /// A phase's first frame is believed at once, as a subgoal is due on it.
    pub fn handle_frame(&mut self, frame: &Frame, opens_phase: bool) {
        let stamp = frame.stamp;
        if self.follows_a_gap(stamp) {
            self.resumed_at = Some(stamp);
        }
        self.last_frame = Some(stamp);
        if opens_phase {
            self.end_phase(stamp);
        }
        self.grasps.follow_hands(frame);
        self.associate(frame);
        if opens_phase {
            self.tracklets.iter_mut().for_each(|it| it.believe_at_once(stamp));
        }
        self.identify_newcomers(frame, opens_phase);
        self.grasps.handle_frame(frame, &mut self.tracklets);
        let is_held = self.held();
        for (tracklet, is_held) in self.tracklets.iter_mut().zip(&is_held) {
            if opens_phase && tracklet.is_seen() {
                tracklet.believe_at_once(stamp);
            } else if *is_held {
                tracklet.let_go_at = None;
            } else if !self.grasps.is_stuck(tracklet) {
                tracklet.come_to_rest(stamp);
            }
            tracklet.look_back(frame);
        }
        self.note_falls(frame);
        covers::update(&mut self.tracklets, &is_held, stamp);
        self.passes.handle_frame(stamp, &self.tracklets, |it| self.grasps.holds(it));
    }

    /// The phase's first frame shows nothing new, so the one before it is believed.
    pub fn open_phase_unseen(&mut self, stamp: Stamp) {
        self.end_phase(stamp);
        self.tracklets.iter_mut().for_each(|it| it.believe_at_once(stamp));
    }

    /// Whether no frame has come for as long as a swap takes.
    fn follows_a_gap(&self, stamp: Stamp) -> bool {
        self.last_frame.is_some_and(|last| stamp.seconds_since(last) >= self.swap_seconds)
    }

    fn end_phase(&mut self, stamp: Stamp) {
        self.grasps.end_phase(stamp);
        self.passes = Passes::default();
    }

    fn note_falls(&mut self, frame: &Frame) {
        let fixtures: Vec<Bounds> =
            self.tracklets.iter().filter(|it| it.role == Role::Fixture).map(|it| it.course.rest).collect();
        // What has vanished while no frame came may have gone anywhere.
        let was_watched = |it: &Tracklet| self.resumed_at <= Some(it.last_seen());
        let has_fallen = |it: &&mut Tracklet| {
            it.let_go_at.is_some() && !it.is_seen() && was_watched(it) && it.has_left_its_way(frame)
        };
        for fallen in self.tracklets.iter_mut().filter(has_fallen) {
            let gap = |fixture: &Bounds| fixture.gap(fallen.course.bounds);
            let below = nearest(fixtures.iter().copied(), gap);
            fallen.fell_into = below.filter(|fixture| gap(fixture) <= fallen.course.bounds.longer_side());
        }
    }

    fn held(&self) -> Vec<bool> {
        self.tracklets.iter().map(|it| self.grasps.holds(it)).collect()
    }

    fn associate(&mut self, frame: &Frame) {
        let is_held = self.held();
        let steps: Vec<Option<Point>> = self.tracklets.iter().map(|it| self.grasps.step_of(it)).collect();
        let carried: Vec<Option<Point>> =
            self.tracklets.iter().zip(&steps).map(|(it, step)| step.map(|step| it.point() + step)).collect();
        let Matching { matches, strangers } = matching::match_boxes(&self.table, &self.tracklets, &carried, frame);
        let is_kept: Vec<bool> =
            self.tracklets.iter().map(|it| self.grasps.is_in_a_watched_hand(it, frame.stamp)).collect();
        rivals::note(&mut self.tracklets, &matches, &is_kept, frame, self.swap_seconds);

        for at in 0..self.tracklets.len() {
            match matches[at] {
                Some(found) => see(&mut self.tracklets[at], found, frame),
                None => {
                    let place = place_of(&self.tracklets, &matches, at, frame);
                    miss(&mut self.tracklets[at], frame, place, is_held[at], steps[at]);
                }
            }
        }
        self.tracklets.retain(|it| it.id.is_some() || it.is_seen());
        for found in strangers.iter().filter(|found| self.table.is_in_work_area(found.bounds.centre)) {
            let mut newcomer = Tracklet::new(found, self.table.classes[found.class].role, frame.stamp);
            newcomer.note_look(frame);
            self.tracklets.push(newcomer);
        }
        while self.tracklets.len() > MAX_TRACKS {
            let worth = |it: &Tracklet| (it.presence == Presence::Covered, it.last_seen());
            let Some(stalest) = (0..self.tracklets.len()).min_by_key(|&at| worth(&self.tracklets[at])) else { break };
            self.tracklets.remove(stalest);
        }
    }

    fn identify_newcomers(&mut self, frame: &Frame, opens_phase: bool) {
        let mut at = 0;
        while at < self.tracklets.len() {
            if self.tracklets[at].id.is_some() {
                at += 1;
                continue;
            }
            let newcomer = Newcomer {
                table: &self.table,
                tracklets: &self.tracklets,
                is_held: &self.held(),
                own: &self.tracklets[at],
                is_at_an_arm: frame.has_arm_at(self.tracklets[at].course.bounds),
                stamp: frame.stamp,
                opens_phase,
            };
            match newcomer.identify() {
                Identity::Known(old) => {
                    if !self.grasps.is_in_a_watched_hand(&self.tracklets[old], frame.stamp) {
                        let place = self.tracklets[at].point();
                        rivals::note_return(&mut self.tracklets, old, place, frame.stamp);
                    }
                    self.find_again(old, at);
                }
                Identity::PutBack(old) => {
                    rivals::forget_those_of_this_way(&mut self.tracklets, old);
                    self.find_again(old, at);
                }
                Identity::Stayed(old) => {
                    self.grasps.take_back(&self.tracklets[old]);
                    let sighted = self.tracklets[at].clone();
                    self.tracklets[old].stay_as(sighted);
                    self.tracklets.remove(at);
                }
                Identity::New => {
                    self.last_id += 1;
                    self.tracklets[at].id = Some(self.last_id);
                    rivals::note_newcomer(&mut self.tracklets, at, frame.stamp);
                }
                Identity::Double => {
                    self.tracklets[at].doubled_at = Some(frame.stamp);
                    at += 1;
                }
                Identity::Undecided => at += 1,
            }
        }
    }

    fn find_again(&mut self, old: usize, newcomer: usize) {
        let sighted = self.tracklets[newcomer].clone();
        self.tracklets[old].find_again(sighted);
        self.tracklets.remove(newcomer);
    }

    /// The camera has moved by an unknown amount. Each object is taken to be the box of its class that fits the
    /// layout best, and nothing is known of which look-alike is which.
    pub fn relocate(&mut self, frame: &Frame) {
        /// In pixels. It is beyond any frame, so every object gets a box while there is one.
        const ANYWHERE: f32 = 4096.0;
        self.tracklets.retain(|it| it.id.is_some());
        let mean = |points: Vec<Point>| {
            points.iter().fold(Point::default(), |sum, it| sum + *it * (1.0 / points.len() as f32))
        };
        let open: Vec<usize> = (0..self.tracklets.len()).filter(|&at| self.tracklets[at].is_in_the_open()).collect();
        let shift = mean(frame.objects.iter().map(|it| it.bounds.centre).collect())
            - mean(open.iter().map(|&at| self.tracklets[at].point()).collect());
        let cost = |row: usize, column: usize| {
            let (it, found) = (&self.tracklets[open[row]], &frame.objects[column]);
            if it.class == found.class { (it.point() + shift).distance(found.bounds.centre) / ANYWHERE } else { 2.0 }
        };
        let chosen = matching::assign(open.len(), frame.objects.len(), cost);
        for (&at, column) in open.iter().zip(chosen) {
            let shifted = self.tracklets[at].course.bounds.at(self.tracklets[at].point() + shift);
            self.tracklets[at].relocate(column.map_or(shifted, |column| frame.objects[column].bounds), frame.stamp);
        }
        rivals::mix_all(&mut self.tracklets, frame.stamp);
    }
}

fn see(tracklet: &mut Tracklet, found: Match, frame: &Frame) {
    tracklet.is_sure |= found.is_sure;
    tracklet.see(found.bounds, frame);
    if !found.is_shared {
        tracklet.note_look(frame);
    }
    // A drawer that is still opening shows only the front of its floor.
    let is_whole =
        tracklet.course.has_paused() && !frame.has_arm_at(found.bounds.grown(-0.15 * tracklet.course.side()));
    if tracklet.role == Role::Fixture && is_whole && Look::is_plain(frame.camera, found.bounds) {
        tracklet.clear_at = Some(frame.stamp);
    }
}

/// What the pixels say of the place of an object that has no box. A look-alike that has come there looks just the same.
fn place_of(tracklets: &[Tracklet], matches: &[Option<Match>], at: usize, frame: &Frame) -> Option<Place> {
    let missed = &tracklets[at];
    let is_there = |(other, found): (&Tracklet, &Option<Match>)| {
        other.class == missed.class && found.is_some_and(|found| found.bounds.is_same_box(missed.course.bounds))
    };
    match missed.place(frame) {
        Some(Place::Unchanged) if tracklets.iter().zip(matches).any(is_there) => Some(Place::Hidden),
        place => place,
    }
}

/// `step` is that of the hand which holds it.
fn miss(tracklet: &mut Tracklet, frame: &Frame, place: Option<Place>, is_held: bool, step: Option<Point>) {
    if place == Some(Place::Unchanged) && tracklet.is_in_the_open() {
        // The detector has missed what the pixels still show.
        return tracklet.see(tracklet.course.bounds, frame);
    }
    if let Some(step) = step {
        tracklet.course.carry(step, frame.stamp);
    }
    tracklet.miss(frame, place, is_held);
}
