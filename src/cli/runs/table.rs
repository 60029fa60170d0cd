//! Runs as rows in a terminal.

use gamma_audit::listing::{Listed, Status};
use gamma_episode::Mark;
use jiff::tz::TimeZone;

const NONE: &str = "-";

pub fn of_runs(runs: &[Listed]) -> String {
    let head = ["RUN", "STARTED", "OUTCOME", "MARK", "LENGTH", "POLICY", "TAGS", "INSTRUCTION"].map(String::from);
    let zone = TimeZone::system();
    let row = |run: &Listed| {
        let is_readable = run.outcome.is_over() || run.outcome == Status::Running;
        [
            run.name(),
            zone.to_datetime(run.started).strftime("%Y-%m-%d %H:%M").to_string(),
            run.outcome.to_string(),
            run.mark.as_ref().map_or(NONE, Mark::word).into(),
            run.seconds.map_or(NONE.into(), |seconds| format!("{seconds:.1} s")),
            run.policy.clone().unwrap_or(NONE.into()),
            if run.tags.is_empty() { NONE.into() } else { run.tags.join(", ") },
            if is_readable { run.instruction.clone() } else { format!("({})", run.reason) },
        ]
    };
    aligned(&[head].into_iter().chain(runs.iter().map(row)).collect::<Vec<_>>())
}

pub fn tally(runs: &[Listed]) -> String {
    let count = |succeeded| runs.iter().filter(|run| run.succeeded == succeeded).count();
    let unknown = match count(None) {
        0 => String::new(),
        unknown => format!(", {unknown} not known"),
    };
    format!("{} listed: {} succeeded, {} did not{unknown}.", runs.len(), count(Some(true)), count(Some(false)))
}

/// Each row is one line, whatever its cells hold.
pub fn aligned<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| {
            let padding = " ".repeat(width - cell.chars().count());
            format!("{}{padding}  ", cell.replace(char::is_whitespace, " "))
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
