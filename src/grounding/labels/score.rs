//! Precision and recall of a detector against labels.

use std::{collections::BTreeMap, fmt};

use gamma_world::{geometry::nearest, window::Detection};

/// A detection finds a label of its class whose centre is within this many of the label's sizes.
const HIT: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Tally {
    pub labels: u32,
    pub detections: u32,
    pub hits: u32,
}

#[derive(Debug, Default)]
pub struct Score(BTreeMap<String, Tally>);

impl Score {
    /// With a row for each, even if nothing of it is labelled or found.
    pub fn of_classes(classes: &[String]) -> Self {
        Self(classes.iter().map(|class| (class.clone(), Tally::default())).collect())
    }

    pub fn add(&mut self, labels: &[Detection], detections: &[Detection]) {
        labels.iter().for_each(|label| self.0.entry(label.class.clone()).or_default().labels += 1);
        let mut unfound: Vec<&Detection> = labels.iter().collect();
        for found in detections {
            let distance =
                |at: &usize| unfound[*at].centre().distance(found.centre()) / unfound[*at].bounds().longer_side();
            let near = (0..unfound.len()).filter(|at| unfound[*at].class == found.class && distance(at) <= HIT);
            let hit = nearest(near, distance).map(|at| unfound.swap_remove(at));
            let tally = self.0.entry(found.class.clone()).or_default();
            tally.detections += 1;
            tally.hits += u32::from(hit.is_some());
        }
    }

    pub fn by_class(&self) -> impl Iterator<Item = (&str, Tally)> {
        self.0.iter().map(|(class, tally)| (class.as_str(), *tally))
    }

    pub fn total(&self) -> Tally {
        let sum = |count: fn(&Tally) -> u32| self.0.values().map(count).sum();
        Tally { labels: sum(|it| it.labels), detections: sum(|it| it.detections), hits: sum(|it| it.hits) }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share =
            |hits: u32, of: u32| if of == 0 { "-".into() } else { format!("{:.3}", f64::from(hits) / f64::from(of)) };
        write!(f, "{:<20} {:>7} {:>9} {:>6}", "class", "labels", "precision", "recall")?;
        for (class, tally) in self.by_class().chain([("all", self.total())]) {
            let (precision, recall) = (share(tally.hits, tally.detections), share(tally.hits, tally.labels));
            write!(f, "\n{class:<20} {:>7} {precision:>9} {recall:>6}", tally.labels)?;
        }
        Ok(())
    }
}
