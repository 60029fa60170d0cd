//! Which of a folder's runs are meant.

use std::path::Path;

use anyhow::{Context, Result};
use clap::{Args, builder::PossibleValuesParser};
use gamma_audit::listing::{Listed, Status};
use jiff::{
    Span, Timestamp, Zoned,
    civil::{DateTime, Time},
    tz::TimeZone,
};

#[derive(Args)]
#[command(next_help_heading = "Filters, which must all fit")]
pub struct Filter {
    /// Those that did not succeed, by your mark or else by their outcome
    #[arg(long, conflicts_with = "succeeded")]
    failed: bool,
    /// Those that did
    #[arg(long)]
    succeeded: bool,
    /// Those with no mark of yours
    #[arg(long)]
    unmarked: bool,
    /// Those with any of these outcomes
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(Status::ALL.map(Status::name)))]
    outcome: Vec<String>,
    /// Those whose id or bag has this name. Repeat it for several
    #[arg(long, value_name = "ID")]
    episode: Vec<String>,
    /// Those whose instruction has this text, in any letter case
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instruction: Option<String>,
    /// The same for their policy
    #[arg(long, value_name = "TEXT")]
    policy: Option<String>,
    /// Those with this tag. Repeat it for several
    #[arg(long)]
    tag: Vec<String>,
    /// Those that started from then on: a local 2027-01-31, 2027-01-31T14:00 or today's 14:00, or a time ago such as 2h or 30d
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Those that started before then
    #[arg(long, value_name = "TIME", value_parser = moment)]
    before: Option<Timestamp>,
    /// The newest of those that fit
    #[arg(long, value_name = "N")]
    last: Option<usize>,
}

impl Filter {
    pub fn apply(&self, mut runs: Vec<Listed>) -> Vec<Listed> {
        runs.retain(|run| self.fits(run));
        let older = self.last.map_or(0, |last| runs.len().saturating_sub(last));
        runs.split_off(older)
    }

    fn fits(&self, run: &Listed) -> bool {
        let has = |text: &str, part: &String| text.to_lowercase().contains(&part.trim().to_lowercase());
        let is_its_name = |id: &String| *id == run.episode || Path::new(id).file_name() == run.bag.file_name();
        let conditions = [
            !self.failed || run.succeeded == Some(false),
            !self.succeeded || run.succeeded == Some(true),
            !self.unmarked || run.mark.is_none(),
            self.outcome.is_empty() || self.outcome.iter().any(|name| name == run.outcome.name()),
            self.episode.is_empty() || self.episode.iter().any(is_its_name),
            self.instruction.as_ref().is_none_or(|part| has(&run.instruction, part)),
            self.policy.as_ref().is_none_or(|part| run.policy.as_ref().is_some_and(|policy| has(policy, part))),
            self.tag.iter().all(|wanted| run.tags.iter().any(|tag| tag == wanted.trim())),
            self.since.is_none_or(|since| since <= run.started),
            self.before.is_none_or(|before| run.started < before),
        ];
        conditions.into_iter().all(|holds| holds)
    }
}

fn moment(text: &str) -> Result<Timestamp> {
    const ADVICE: &str = "give a date such as 2027-01-31, today's time such as 09:30, or a time ago such as 2h or 30d";
    let text = text.trim();
    if let Ok(with_its_offset) = text.parse() {
        return Ok(with_its_offset);
    }
    if let Ok(local) = text.parse::<DateTime>() {
        return Ok(TimeZone::system().to_timestamp(local)?);
    }
    // A span may be written so too, but nobody means that by it.
    if text.contains(':') {
        let of_today: Time = text.parse().ok().context(ADVICE)?;
        return Ok(Zoned::now().with().time(of_today).build()?.timestamp());
    }
    let ago: Span = text.parse().ok().context(ADVICE)?;
    Ok(Zoned::now().checked_sub(ago.abs())?.timestamp())
}
