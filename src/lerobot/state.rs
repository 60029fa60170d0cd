//! A data set's measured numbers, as named joints.

use anyhow::{Result, ensure};
use gamma_storage::messages::{Header, JointState};
use serde_yaml::Value;

use crate::{data_set::DataSet, episode::Episode, info::Feature};

/// More than any robot's joints. A longer list is something else, such as a point cloud.
const MAX_NUMBERS: usize = 256;

pub struct State {
    /// Each feature's key, and how many numbers it has.
    features: Vec<(String, usize)>,
    /// Of all their numbers, in order.
    pub names: Vec<String>,
}

impl State {
    /// Every list of numbers that is an observation. Actions are what the robot was told, and are not read.
    pub fn of(data_set: &DataSet) -> Self {
        let mut state = Self { features: vec![], names: vec![] };
        for (key, feature) in &data_set.info.features {
            if let [count @ 1..=MAX_NUMBERS] = feature.shape[..]
                && ["float32", "float64"].contains(&feature.dtype.as_str())
                && (key.starts_with("observation") || key.ends_with("state"))
            {
                let names = own_names(feature, count, &state.names);
                let numbered = |at| if count == 1 { key.clone() } else { format!("{key}[{at}]") };
                state.names.extend(
                    (0..count).map(|at| names[at].map_or_else(|| numbered(at), String::from)).collect::<Vec<_>>(),
                );
                state.features.push((key.clone(), count));
            }
        }
        state
    }

    /// Gives one for each of an episode's frames.
    pub fn read<'a>(&'a self, episode: &'a Episode) -> Result<impl Iterator<Item = Result<JointState>> + 'a> {
        let mut columns = episode.columns(self.features.iter().map(|(key, _)| key.as_str()))?;
        Ok((0..episode.frames).map(move |frame| {
            let mut position = vec![];
            for (column, (key, count)) in columns.iter_mut().zip(&self.features) {
                let numbers = column.numbers()?;
                let found = numbers.len();
                ensure!(found == *count, "frame {frame} has {found} numbers in `{key}`, whose shape is {count}");
                position.extend(numbers);
            }
            let header = Header { stamp: episode.stamp_of(frame), frame_id: String::new() };
            Ok(JointState { header, name: self.names.clone(), position, ..JointState::default() })
        }))
    }
}

/// `None` for a number with no name of its own: the list does not fit the shape, or another number has that name.
fn own_names<'f>(feature: &'f Feature, count: usize, taken: &[String]) -> Vec<Option<&'f str>> {
    let lists = feature.names.as_mapping().map_or(vec![&feature.names], |groups| groups.values().collect());
    let names: Vec<&str> =
        lists.into_iter().filter_map(Value::as_sequence).flatten().filter_map(Value::as_str).collect();
    if names.len() != count {
        return vec![None; count];
    }
    let is_own = |name: &str| names.iter().filter(|it| **it == name).count() == 1 && !taken.iter().any(|it| it == name);
    names.iter().map(|name| is_own(name).then_some(*name)).collect()
}
