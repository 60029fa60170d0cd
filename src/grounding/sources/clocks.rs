//! Whether a bag's robot is stamped by its camera's clock. The recorder's own clock is the measure of both.

use std::{collections::HashMap, ops::ControlFlow};

use gamma_storage::{bag::Bag, cdr::Message, messages::Header};
use gamma_world::stamp::Stamp;

use crate::robot_feed::{CLOCKS_APART, offset_in_words};

/// Enough that a few bad stamps do not matter.
const SAMPLES: usize = 9;
/// In seconds: more than a camera's usual delay, and enough to pair a grasp with the wrong picture.
const WORTH_A_WARNING: f64 = 0.5;

/// One topic's stamps, without those that are not set.
#[derive(Default)]
struct Stamps {
    /// The first few, each with the seconds that it is ahead of the recorder's clock.
    first: Vec<(Stamp, f64)>,
    last: Stamp,
}

impl Stamps {
    fn lead(&self) -> f64 {
        let mut leads: Vec<f64> = self.first.iter().map(|(_, lead)| *lead).collect();
        leads.sort_by(f64::total_cmp);
        leads.get(leads.len() / 2).copied().unwrap_or_default()
    }

    fn start(&self) -> Stamp {
        self.first.iter().map(|(stamp, _)| *stamp).min().unwrap_or_default()
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.start().seconds_since(other.last).max(other.start().seconds_since(self.last)) <= CLOCKS_APART
    }
}

/// Those of `states` that cannot be paired with the camera's frames, each with the reason.
///
/// A camera that is seconds late looks like another clock. So a topic that the user has named is kept if it overlaps.
pub fn on_other_clocks<'a>(bag: &Bag, camera: &str, states: &[&'a str], named: &[&str]) -> Vec<(&'a str, String)> {
    if states.is_empty() {
        return vec![];
    }
    let all = stamps_of(bag, camera, states);
    let mut faults = vec![];
    for topic in states {
        let (cameras, own) = (&all[camera], &all[topic]);
        let offset = own.lead() - cameras.lead();
        if cameras.first.is_empty() {
            break;
        } else if own.first.is_empty() {
            faults.push((*topic, "its stamps are not set".into()));
        } else if offset.abs() > CLOCKS_APART && !(named.contains(topic) && own.overlaps(cameras)) {
            faults.push((*topic, offset_in_words(offset)));
        } else if !own.overlaps(cameras) {
            // A converter may have logged each message at its own stamp.
            faults.push((*topic, offset_in_words(own.start().seconds_since(cameras.start()))));
        } else if offset.abs() > WORTH_A_WARNING {
            let offset = offset_in_words(offset);
            log::warn!("{topic}: {offset}. That is taken for a delay; if their clocks differ, a grasp may be misread");
        }
    }
    faults
}

/// It reads no more of the bag than it takes to see that all overlap with the camera.
fn stamps_of<'a>(bag: &Bag, camera: &'a str, states: &[&'a str]) -> HashMap<&'a str, Stamps> {
    let topics = [states, &[camera]].concat();
    let mut all: HashMap<&str, Stamps> = topics.iter().map(|topic| (*topic, Stamps::default())).collect();
    bag.skim(&topics, |record| {
        let stamp = Header::from_cdr(&record.data).map(|header| header.stamp).unwrap_or_default();
        if let Some(stamps) = all.get_mut(record.topic)
            && stamp != Stamp(0)
        {
            stamps.last = stamp;
            if stamps.first.len() < SAMPLES {
                stamps.first.push((stamp, stamp.seconds_since(record.log_time)));
            }
        }
        let is_known = |stamps: &Stamps| stamps.first.len() == SAMPLES && stamps.overlaps(&all[camera]);
        if all.values().all(is_known) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    all
}
