//! Trials on a live graph. Nothing moves until the operator has said so, once for the reset and once for the attempt.

use std::{fs, io};

use anyhow::{Result, ensure};
use gamma_baton::trial::{Bench, Playbook, Played, TrialPlan};

use crate::{handover, terminal::print};

pub struct Live {
    pub namespace: String,
    pub robot: String,
}

impl Bench for Live {
    fn attempt(&mut self, TrialPlan { after, instruction, briefs }: &TrialPlan) -> Result<Played> {
        confirm("Reset. Hold on to whatever is in the fingers: Enter opens them.")?;
        self.operate(&["release"])?;
        confirm("Make sure that the way is free, and stand clear: Enter takes the arm home.")?;
        self.operate(&["home"])?;

        let scene =
            if after.is_empty() { "at the task's start".into() } else { format!("after: {}", after.join(", then ")) };
        print(format_args!("Set the scene as it is {scene}.\nThe next attempt is to {instruction}:\n"))?;
        briefs.iter().try_for_each(|brief| print(format_args!("  {}\n", brief.skill)))?;
        confirm("Stand clear: Enter starts it.")?;

        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, serde_json::to_string(&Playbook { robot: self.robot.clone(), briefs: briefs.clone() })?)?;
        self.operate(&["run", "--baton", "--trial", &file.path().to_string_lossy(), "--", instruction])?;
        Ok(serde_json::from_slice(&fs::read(&file)?)?)
    }
}

impl Live {
    fn operate(&self, arguments: &[&str]) -> Result<()> {
        let status = handover::operator_command()?.args(["--namespace", &self.namespace]).args(arguments).status()?;
        ensure!(status.success(), "`gamma {}` has not succeeded", arguments[0]);
        Ok(())
    }
}

/// Only an empty line is a yes.
fn confirm(question: &str) -> Result<()> {
    print(format_args!("{question} Anything else stops.\n"))?;
    let mut answer = String::new();
    ensure!(io::stdin().read_line(&mut answer)? > 0 && answer.trim().is_empty(), "the operator has not confirmed");
    Ok(())
}
