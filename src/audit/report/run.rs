//! One run's page.

use std::{io::Write, path::Path};

use anyhow::Result;
use minijinja::{context, value::Serde};
use serde_json::{Value, json};

use super::{
    arm,
    page::{self, STYLE, write_data},
    ticks,
};
use crate::{audit::Audit, difference::Difference, text::verification, timeline::Timeline};

/// Each uses only those before it.
const SCRIPTS: [&str; 8] = [
    include_str!("assets/elements.js"),
    include_str!("assets/record.js"),
    include_str!("assets/picture.js"),
    include_str!("assets/bank.js"),
    include_str!("assets/arm.js"),
    include_str!("assets/timeline.js"),
    include_str!("assets/address.js"),
    include_str!("assets/viewer.js"),
];

pub struct RunPage<'a> {
    pub bag: &'a Path,
    /// Of the run as it was recorded. Its outcome, mark and warnings head the page, in a what-if too.
    pub audit: &'a Audit,
    pub what_if: Option<WhatIf<'a>>,
    /// The address of the folder's page, if this is one of its runs.
    pub folder_page: Option<&'a str>,
}

/// The same run, judged again.
pub struct WhatIf<'a> {
    /// What was changed, in words.
    pub changes: &'a [String],
    pub bag: &'a Path,
    pub audit: &'a Audit,
    pub difference: &'a Difference,
}

impl RunPage<'_> {
    pub fn write(&self, out: &mut impl Write) -> Result<()> {
        let (shown_bag, shown) = self.what_if.as_ref().map_or((self.bag, self.audit), |it| (it.bag, it.audit));
        let what_if = self.what_if.as_ref().map(|WhatIf { changes, difference, .. }| {
            json!({ "changes": changes, "caveat": difference.caveat(), "differences": difference.changes })
        });
        let mut checks = verification(&self.audit.run);
        checks.extend(shown.agreement.iter().map(ToString::to_string));
        checks.extend(self.audit.run.latency.iter().map(ToString::to_string));
        let variables = context! {
            style => [STYLE, include_str!("assets/run.css")].concat(),
            badge => Serde(page::badge(self.audit.run.succeeded)),
            recorded => Serde(self.audit),
            shown => Serde(shown),
            warnings => Serde(self.audit.warnings()),
            on_a_models_word => Serde(shown.on_a_models_word()),
            checks => Serde(checks),
            what_if => Serde(what_if),
            setups => Serde(&shown.run.setups),
            folder_page => self.folder_page,
        };
        out.write_all(page::render("run.html", include_str!("assets/run.html"), variables)?.as_bytes())?;

        ticks::write(out, shown_bag, shown)?;
        write_data(out, "subgoals", &subgoals(&shown.run.timeline))?;
        if self.what_if.is_some() {
            write_data(out, "recorded-subgoals", &subgoals(&self.audit.run.timeline))?;
        }
        arm::write(out, self.bag, &self.audit.run)?;
        page::finish(out, &SCRIPTS)
    }
}

/// What the arm was told on each tick. A lane has one span for the ticks in a row with the same `step`.
fn subgoals(timeline: &Timeline) -> Vec<Value> {
    let told = timeline.moments.iter().map(|moment| match (&moment.subgoal, &moment.hold) {
        (Some(subgoal), None) => json!({ "when": moment.when, "step": subgoal.plan_step, "text": subgoal.text }),
        _ => json!({ "when": moment.when, "step": null, "text": format!("holding: {}", moment.awaiting) }),
    });
    told.collect()
}
