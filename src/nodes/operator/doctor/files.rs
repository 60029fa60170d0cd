//! The checks that need no driver: whether the pack, the robot and the embodiment fit, and where records go.

use std::{path::Path, process};

use anyhow::{Context, Result};
use gamma_arm::embodiment::Text;

use super::Finding;
use crate::executor::setup::Setup;

pub fn hand(Setup { embodiment, robot, .. }: &Setup) -> Finding {
    let fits = embodiment.check_gripper(&robot.gripper);
    Finding::new("the policy's gripper", fits.map(|()| "neither file names another".into()))
}

pub fn words(Setup { embodiment, pack, .. }: &Setup) -> Finding {
    let lacking = pack.sentences_without_words();
    let found = if !embodiment.takes(Text::Words) {
        Ok("the policy needs none".into())
    } else if lacking.is_empty() {
        Ok("every sentence can be said without points".into())
    } else {
        Err(format!("this policy reads no points; give these sentences some `words`: {}", lacking.join(", ")))
    };
    Finding::new("the pack's words", found)
}

pub fn bag_folder(given: &str) -> Finding {
    let tried = gamma_catalog::data_path(given, "bags").and_then(|folder| {
        try_writing(&folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(format!("{} can be written", folder.display()))
    });
    Finding::new("bag_folder", tried.map_err(|error| format!("{error:#}; mend that, or set `bag_folder`")))
}

/// A folder that is not there yet is not made. The nearest above it that is there is tried instead.
fn try_writing(folder: &Path) -> Result<()> {
    let folder = std::path::absolute(folder)?;
    let existing = folder.ancestors().find(|it| it.symlink_metadata().is_ok()).context("no part of it exists")?;
    let trial = existing.join(format!(".gamma_doctor_{}", process::id()));
    let written = std::fs::write(&trial, "gamma doctor");
    let removed = std::fs::remove_file(&trial);
    Ok(written.and(removed)?)
}
