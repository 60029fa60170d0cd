//! A folder's page. Each run's own page is in a folder beside it.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use jiff::tz::TimeZone;
use minijinja::{context, value::Serde};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::json;

use super::page::{self, STYLE};
use crate::{listing::Listed, summary::Summary};

/// All but the characters that stand for themselves in an address.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Where the pages of one report are.
pub struct Places<'a> {
    /// The folder's own page.
    pub report: &'a Path,
}

impl Places<'_> {
    /// `day.html` has its runs' pages in `day_runs`.
    pub fn pages(&self) -> PathBuf {
        let mut name = self.report.file_stem().unwrap_or_default().to_owned();
        name.push("_runs");
        self.report.with_file_name(name)
    }

    /// The name of a run's page within [`Self::pages`].
    pub fn page_of(run: &Listed) -> PathBuf {
        let mut name = run.bag.file_name().unwrap_or_default().to_owned();
        name.push(".html");
        name.into()
    }

    /// The address of the folder's page, from a run's.
    pub fn way_back(&self) -> String {
        format!("../{}", address_of(self.report))
    }
}

fn address_of(path: &Path) -> String {
    percent_encode(path.file_name().unwrap_or_default().as_encoded_bytes(), RESERVED).to_string()
}

pub fn write(out: &mut impl Write, folder: &Path, summary: &Summary, places: &Places) -> Result<()> {
    let zone = TimeZone::system();
    let row = |run: &Listed| {
        let started = zone.to_datetime(run.started).strftime("%Y-%m-%d %H:%M:%S").to_string();
        json!({ "run": run, "name": run.name(), "started": started, "badge": page::badge(run.succeeded) })
    };
    let mut rows = vec![];
    for audited in &summary.runs {
        let mut row = row(&audited.listed);
        row["page"] =
            json!(format!("{}/{}", address_of(&places.pages()), address_of(&Places::page_of(&audited.listed))));
        row["audit"] = json!(audited);
        rows.push(row);
    }
    rows.extend(summary.refused.iter().map(row));
    let variables = context! {
        style => [STYLE, include_str!("assets/folder.css")].concat(),
        folder => folder.display().to_string(),
        rows => Serde(rows),
        tasks => Serde(&json!(summary)["tasks"]),
    };
    out.write_all(page::render("folder.html", include_str!("assets/folder.html"), variables)?.as_bytes())?;
    page::finish(out, &[include_str!("assets/elements.js"), include_str!("assets/folder.js")])
}
