//! `gamma audit` on a folder of bags.

use std::io::Write;

use anyhow::{Result, ensure};
use gamma_audit::{
    listing::{self, Listed, Status},
    report::{
        RunPage,
        folder::{self, Places},
    },
    summary::{Row, Summary},
};
use gamma_storage::files::{self, Draft};
use gamma_text::terminal::{Output, print};
use rayon::prelude::*;
use serde_json::json;

use super::{Arguments, REFERENCE_FILE, audit};

enum Audited {
    Row(Box<Row>),
    Refused(Box<Listed>),
}

/// Gives whether a bag is divergent, or cannot be audited.
pub fn audit_all(Arguments { bag, reference, report, json, what_if }: &Arguments) -> Result<bool> {
    let name = bag.display();
    ensure!(!what_if.is_asked(), "{name} is a folder of bags, and a what-if is for one");
    ensure!(reference.is_none(), "{name} is a folder of bags; put a {REFERENCE_FILE} in each, in place of --reference");
    let places = report.as_deref().map(|report| Places { report });
    let pages = places.as_ref().map(|places| Draft::new(&places.pages())).transpose()?;

    let mut runs = listing::list(bag)?;
    runs.sort_by(|a, b| a.bag.cmp(&b.bag));
    let audited = runs.into_par_iter().map(|run| audit_one(run, places.as_ref().zip(pages.as_ref())));
    let mut summary = Summary::default();
    for audited in audited.collect::<Result<Vec<_>>>()? {
        match audited {
            Audited::Row(row) => summary.add(*row),
            Audited::Refused(run) => summary.refused.push(*run),
        }
    }
    ensure!(!summary.runs.is_empty(), "no bag in {name} can be audited:\n{}", summary.refusals().trim_end());
    if let Some((places, pages)) = places.zip(pages) {
        files::create_with(places.report, |file| {
            folder::write(file, bag, &summary, &places)?;
            pages.keep()
        })?;
    }
    if *json {
        writeln!(Output, "{}", json!(summary))?;
    } else {
        print(&summary)?;
    }
    Ok(summary.runs.iter().any(|run| run.is_divergent) || !summary.refused.is_empty())
}

/// It fails only if the run's page cannot be written.
fn audit_one(run: Listed, report: Option<(&Places, &Draft)>) -> Result<Audited> {
    let audit = match audit(&run.bag, None) {
        Ok(audit) => audit,
        Err(_) if matches!(run.outcome, Status::Foreign | Status::Newer) => return Ok(Audited::Refused(Box::new(run))),
        Err(error) => return Ok(Audited::Refused(Box::new(Listed { reason: format!("{error:#}"), ..run }))),
    };
    if let Some((places, pages)) = report {
        let way_back = places.way_back();
        let page = RunPage { bag: &run.bag, audit: &audit, what_if: None, folder_page: Some(&way_back) };
        files::create_with(&pages.path().join(Places::page_of(&run)), |file| page.write(file))?;
    }
    Ok(Audited::Row(Box::new(Row::new(run, &audit))))
}
