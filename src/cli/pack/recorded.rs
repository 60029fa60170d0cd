//! `gamma pack of`: where on this machine the pack of a recorded run is.

use std::{path::Path, process::ExitCode};

use anyhow::{Context, Result};
use gamma_storage::{bag::Bag, run_record};
use gamma_text::terminal::say;

/// What comes before a bundled pack's name, in the path that a run with no ROS records.
const BUNDLED: &str = "/config/packs/";

pub fn run(bag: &Path) -> Result<ExitCode> {
    let harness = run_record::harness_setup(&Bag::open(bag)?);
    let Some(recorded) = harness.as_ref().and_then(|setup| setup.parameter("pack")) else {
        return Ok(ExitCode::SUCCESS);
    };
    let name = match recorded.rsplit_once(BUNDLED) {
        // Another installation's.
        Some((_, bundled)) if !Path::new(recorded).exists() => bundled,
        _ => recorded,
    };
    gamma_catalog::pack(name).context("the run's pack cannot be opened here")?;
    say(name);
    Ok(ExitCode::SUCCESS)
}
