//! Keeping each object's identity through occlusion, covers and swaps.

use std::{sync::Arc, time::Duration};

use pathfinding::{kuhn_munkres::kuhn_munkres_min, matrix::Matrix};

use super::{
    grasps::Grasps,
    handling::Handling,
    passes::Passes,
    sight::Sight,
    tracklet::{FRAMES_TO_BELIEVE, Tracklet},
};
use crate::{
    classes::{ClassTable, Role},
    geometry::{Bounds, nearest},
    stamp::Stamp,
    window::{Detection, Grasp, Pass, Presence, RobotSample, Track, View},
};

/// Past this, a flickering detector would make each frame's matching slow. New objects are then ignored.
const MAX_TRACKS: usize = 256;
/// How long after it went an object may turn up elsewhere and still be itself.
const RECALL: Duration = Duration::from_secs(5);
/// A box that takes in a touching neighbour is over 1.4 times the object's own, and a still one's varies by 0.1.
const MERGED_AREA: f32 = 1.25;
/// The surprise below which a detection of another class may be the same object.
const MISTAKEN: f32 = 0.4;

pub struct Tracker {
    table: Arc<ClassTable>,
    tracklets: Vec<Tracklet>,
    grasps: Grasps,
    passes: Passes,
    last_id: u32,
}

impl Tracker {
    pub fn new(table: Arc<ClassTable>) -> Self {
        Self { table, tracklets: vec![], grasps: Grasps::default(), passes: Passes::default(), last_id: 0 }
    }

    pub fn tracks(&self) -> Vec<Track> {
        self.tracklets.iter().filter_map(Tracklet::track).collect()
    }

    pub fn grasps(&self) -> Vec<Grasp> {
        self.grasps.recent()
    }

    pub fn handling(&self) -> &Handling {
        &self.grasps.handling
    }

    pub fn passes(&self) -> Vec<Pass> {
        self.passes.all.clone()
    }

    pub fn handle_sample(&mut self, sample: &RobotSample) {
        self.grasps.handle_sample(sample, &mut self.tracklets);
    }

    /// A phase's first frame is believed at once, as a subgoal is due on it.
    pub fn handle_view(&mut self, view: &View, opens_phase: bool) {
        let sight = Sight::new(&self.table, view);
        if opens_phase {
            self.grasps.end_phase(view.stamp);
            self.passes = Passes::default();
        }
        self.grasps.carry(sight.hand, &mut self.tracklets);
        self.associate(&sight, view.stamp);
        if opens_phase {
            self.tracklets.iter_mut().for_each(|it| it.give_up_if_lost(view.stamp));
        }
        self.confirm(if opens_phase { 1 } else { FRAMES_TO_BELIEVE }, view.stamp);
        self.confuse(view.stamp);
        self.cover(view.stamp);
        self.grasps.handle_view(sight.hand, view.stamp, &mut self.tracklets);
        self.passes.handle_view(view.stamp, &self.tracklets, |it| self.grasps.holds(it));
        if opens_phase {
            self.tracklets.iter_mut().filter(|it| it.seen > 0).for_each(|it| it.believe_at_once(view.stamp));
        }
    }

    fn associate(&mut self, sight: &Sight, stamp: Stamp) {
        let mut matches: Vec<Option<Bounds>> = vec![None; self.tracklets.len()];
        let mut strangers = vec![];
        for (class, spec) in &self.table.classes {
            let mut found: Vec<&Detection> =
                sight.objects.iter().copied().filter(|found| found.class == *class).collect();
            if spec.count.is_some() {
                // Of more newcomers than there are things, the first get the tracks.
                found.sort_by(|a, b| b.score.total_cmp(&a.score));
            }
            let known: Vec<usize> =
                (0..self.tracklets.len()).filter(|&at| self.tracklets[at].class == *class).collect();
            let surprise = |found_at: usize, known_at: usize| {
                self.tracklets[known[known_at]].surprise(found[found_at], sight.is_sure_of(found[found_at]))
            };
            for (found, known_at) in found.iter().zip(assign(found.len(), known.len(), surprise)) {
                match known_at {
                    Some(known_at) => {
                        matches[known[known_at]] = Some(found.bounds());
                        self.tracklets[known[known_at]].is_sure |= sight.is_sure_of(found);
                    }
                    None => strangers.push((*found, spec.role)),
                }
            }
            self.share_merged_boxes(&known, &mut matches);
        }
        let mut newcomers = vec![];
        for (found, role) in strangers {
            let mut alike =
                self.tracklets.iter().zip(&matches).filter(|(it, _)| it.class == found.class && it.id.is_some());
            let is_twice_boxed = alike.any(|(_, matched)| matched.is_some_and(|it| it.contains(found.centre())));
            match self.mistaken_for(found, &matches) {
                Some(at) => matches[at] = Some(found.bounds()),
                None if is_twice_boxed || !self.table.is_in_work_area(found.centre()) => {}
                None => newcomers.push(Tracklet::new(found, role, sight.is_sure_of(found), stamp)),
            }
        }
        for (tracklet, found) in self.tracklets.iter_mut().zip(matches) {
            let held = self.grasps.holds(tracklet);
            match found {
                Some(found) => tracklet.see(found, stamp, held),
                None => tracklet.miss(held || sight.is_blocked(tracklet.point, tracklet.size), stamp),
            }
        }
        self.tracklets.retain(|tracklet| tracklet.id.is_some() || tracklet.unseen == 0);
        self.tracklets.extend(newcomers);
        self.tracklets.truncate(MAX_TRACKS);
    }

    /// An object that was seen a moment ago, just there, and has now been given another class of its group.
    fn mistaken_for(&self, found: &Detection, matches: &[Option<Bounds>]) -> Option<usize> {
        let group = self.table.classes.get(&found.class)?.group.as_ref()?;
        self.tracklets.iter().zip(matches).position(|(it, matched)| {
            let is_missed = matched.is_none() && it.id.is_some() && it.presence == Presence::Seen;
            is_missed && self.table.is_a(&it.class, group) && it.surprise(found, true) < MISTAKEN
        })
    }

    /// Two objects of one class that stand side by side may be detected as one. Each is then seen where it stood.
    fn share_merged_boxes(&self, alike: &[usize], matches: &mut [Option<Bounds>]) {
        for (&owner, &other) in alike.iter().flat_map(|owner| alike.iter().map(move |other| (owner, other))) {
            let (Some(merged), None) = (matches[owner], matches[other]) else { continue };
            let part = |at: usize| {
                let stood = self.tracklets[at].standing()?;
                (merged.contains(stood.centre) && merged.area() > MERGED_AREA * stood.area()).then_some(stood)
            };
            if let (Some(first), Some(second)) = (part(owner), part(other)) {
                (matches[owner], matches[other]) = (Some(first), Some(second));
            }
        }
    }

    /// A newcomer that has been seen often enough is a lost object of its class, if there is one, or else a new one.
    fn confirm(&mut self, sightings: u32, stamp: Stamp) {
        let mut next = 0;
        while let Some(at) = (next..self.tracklets.len())
            .find(|&at| self.tracklets[at].id.is_none() && self.tracklets[at].seen >= sightings)
        {
            let newcomer = &self.tracklets[at];
            next = at;
            let lost = (0..self.tracklets.len()).filter(|&old| self.may_be(&self.tracklets[old], newcomer, stamp));
            if let Some(old) = nearest(lost, |&old| self.tracklets[old].point.distance(newcomer.point)) {
                let bounds = Bounds { centre: newcomer.point, ..newcomer.rest };
                self.tracklets[old].find_again(bounds, stamp);
                self.tracklets.remove(at);
            } else if newcomer.is_sure && !self.are_all_tracked(&newcomer.class) {
                self.last_id += 1;
                self.tracklets[at].id = Some(self.last_id);
            } else {
                next += 1;
            }
        }
    }

    /// Whether there are as many tracks of the class as the pack says that there are things.
    fn are_all_tracked(&self, class: &str) -> bool {
        let tracked = self.tracklets.iter().filter(|it| it.id.is_some() && it.class == class).count();
        self.table.classes[class].count.is_some_and(|count| tracked >= count)
    }

    fn may_be(&self, old: &Tracklet, newcomer: &Tracklet, stamp: Stamp) -> bool {
        let may_have_left = match old.presence {
            Presence::Gone => {
                stamp < old.presence_since + RECALL || old.touched_at.is_some() || self.are_all_tracked(&old.class)
            }
            Presence::Seen | Presence::Covered => true,
            // Behind the arm, it most likely stands where it stood.
            Presence::Occluded => old.moving || old.touched_at.is_some_and(|touched| touched + RECALL > old.last_seen),
        };
        let may_have_left = may_have_left && (newcomer.is_sure || old.role != Role::Fixture);
        old.id.is_some() && old.class == newcomer.class && old.last_seen < newcomer.first_seen && may_have_left
    }

    /// Look-alikes that are unaccounted for at the same time may come back in each other's places.
    fn confuse(&mut self, stamp: Stamp) {
        let is_adrift = |it: &&Tracklet| {
            let has_left = if it.presence == Presence::Gone { stamp < it.presence_since + RECALL } else { it.moving };
            has_left && it.unseen > FRAMES_TO_BELIEVE && it.role.is_graspable() && !self.grasps.holds(it)
        };
        let adrift: Vec<_> =
            self.tracklets.iter().filter(is_adrift).filter_map(|it| Some((it.id?, it.class.clone()))).collect();
        for tracklet in self.tracklets.iter_mut().filter(|it| adrift.iter().any(|(id, _)| it.id == Some(*id))) {
            for (rival, _) in adrift.iter().filter(|(id, class)| *class == tracklet.class && tracklet.id != Some(*id)) {
                tracklet.confused_at = Some(stamp);
                tracklet.rivals.extend((!tracklet.rivals.contains(rival)).then_some(rival));
            }
        }
    }

    /// The operator knows that `hidden` is under `cover`. What was under that goes to the cover that it had.
    pub fn handle_answer(&mut self, hidden: u32, cover: u32) {
        let Some(believed) = self.tracklets.iter().find(|it| it.id == Some(hidden)).and_then(|it| it.cover) else {
            return;
        };
        for it in
            self.tracklets.iter_mut().filter_map(|it| it.cover.as_mut()).filter(|it| [believed, cover].contains(it))
        {
            *it = if *it == believed { cover } else { believed };
        }
    }

    /// An unseen object goes under a cover that rests on its place, and from then on goes where that cover goes.
    fn cover(&mut self, stamp: Stamp) {
        let covers: Vec<Tracklet> = self.tracklets.iter().filter(|it| it.role == Role::Cover).cloned().collect();
        for hidden in self.tracklets.iter_mut().filter(|it| it.role == Role::Object && it.unseen >= FRAMES_TO_BELIEVE) {
            if hidden.cover.is_none() && !self.grasps.holds(hidden) {
                let settled =
                    covers.iter().filter(|it| it.id.is_some() && it.seen > 0 && !it.moving && !self.grasps.holds(it));
                let over = settled.filter(|cover| cover.rest.contains(hidden.point));
                let was_there = hidden.presence != Presence::Gone || stamp < hidden.presence_since + RECALL;
                if let Some(cover) = nearest(over, |cover| cover.point.distance(hidden.point)).filter(|_| was_there) {
                    hidden.set_presence(Presence::Covered, stamp);
                    hidden.cover = cover.id;
                }
            }
            if let Some(cover) = covers.iter().find(|cover| cover.id.is_some() && cover.id == hidden.cover) {
                (hidden.point, hidden.rest.centre, hidden.moving) = (cover.point, cover.rest.centre, false);
            }
        }
    }
}

/// For each of `rows`, its column in the matching of least total cost. A cost of 1 or more is no match.
fn assign(rows: usize, columns: usize, cost: impl Fn(usize, usize) -> f32) -> Vec<Option<usize>> {
    const NO_MATCH: i64 = 1_000_000;
    if rows == 0 {
        return vec![];
    }
    // Squared, so that two objects that both move a little beat one that stays and one that jumps.
    let weight =
        |(row, column)| if column < columns { (cost(row, column).min(2.0).powi(2) * 1e6) as i64 } else { NO_MATCH };
    let (_, chosen) = kuhn_munkres_min(&Matrix::from_fn(rows, columns + rows, weight));
    chosen.into_iter().map(|column| (column < columns).then_some(column)).collect()
}
