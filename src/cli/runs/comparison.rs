//! `gamma runs --compare`.

use clap::ValueEnum;
use gamma_audit::listing::{
    Listed, Status,
    groups::{self, Estimate, Group},
};
use jiff::tz::TimeZone;

use super::table::aligned;

#[derive(Clone, Copy, ValueEnum)]
pub enum Grouping {
    /// A run with no executor is left out
    Policy,
    /// A run counts for each of its tags, and one with none is left out
    Tag,
    Instruction,
    Day,
}

impl Grouping {
    pub fn groups(self, runs: &[Listed]) -> Vec<Group> {
        let zone = TimeZone::system();
        groups::compare(runs, |run| match self {
            _ if matches!(run.outcome, Status::Foreign | Status::Newer) => vec![],
            Self::Policy => run.policy.iter().cloned().collect(),
            Self::Tag => run.tags.clone(),
            Self::Instruction if run.instruction.is_empty() => vec![],
            Self::Instruction => vec![in_plain_form(&run.instruction)],
            Self::Day => vec![zone.to_datetime(run.started).date().to_string()],
        })
    }
}

/// Letter case, spacing and a full stop make no other instruction.
fn in_plain_form(instruction: &str) -> String {
    instruction.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(['.', '!']).into()
}

pub fn table(groups: &[Group]) -> String {
    let Some(first) = groups.first() else { return "None of these runs is in any such group.\n".into() };
    let head = ["SUCCEEDED", "RATE", "95% INTERVAL", "MARKED", "NOT KNOWN", "GROUP"].map(String::from);
    let per_cent = |share: f64| format!("{:.0}%", 100.0 * share);
    let row = |it: &Group| {
        [
            format!("{} of {}", it.successes, it.runs),
            it.rate.map_or("-".into(), |rate| per_cent(rate.value)),
            it.rate.map_or("-".into(), |rate| format!("{} to {}", per_cent(rate.low), per_cent(rate.high))),
            it.marked.to_string(),
            it.unknown.to_string(),
            it.group.clone(),
        ]
    };
    let table = aligned(&[head].into_iter().chain(groups.iter().map(row)).collect::<Vec<_>>());
    let differences = groups.iter().filter_map(|it| Some(difference(&it.group, &first.group, it.difference?)));
    [table].into_iter().chain(differences).collect()
}

fn difference(group: &str, first: &str, Estimate { value, low, high }: Estimate) -> String {
    let verdict = if low > 0.0 || high < 0.0 { "That is more than chance" } else { "That may be chance" };
    let [value, low, high] = [value, low, high].map(|share| 100.0 * share);
    format!("\n\"{group}\" against \"{first}\": {value:+.0} points ({low:+.0} to {high:+.0}). {verdict}.\n")
}
