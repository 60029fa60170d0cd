//! `gamma plan`: an instruction, read back as steps.

use std::{
    io::{self, BufRead, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::Args;
use gamma_tasks::{
    form::ReadStep,
    instruction::{InstructionError, numbered, read_back},
};
use gamma_text::terminal::{print, printable};
use serde_json::{Value, json};

const REFUSED: u8 = 2;

#[derive(Args)]
pub struct Arguments {
    /// What the robot is to do. `-` reads one instruction a line, and prints one JSON object a line
    #[arg(allow_hyphen_values = true)]
    instruction: String,
    /// A bundled pack's name, or a pack's folder. With none, any noun will do
    #[arg(long)]
    pack: Option<String>,
    /// Print {"steps": [{"text": ..., "verified": ...}]} or {"error": ...}
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { instruction, pack, json }: &Arguments) -> Result<ExitCode> {
    let pack = pack.as_deref().map(gamma_catalog::pack).transpose()?;
    let read = |instruction: &str| read_back(pack.as_ref().map(|it| &*it.pack), instruction);
    if instruction == "-" {
        for line in io::stdin().lock().split(b'\n') {
            writeln!(io::stdout(), "{}", printable(as_json(&read(&String::from_utf8_lossy(&line?)))))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let steps = read(instruction);
    if !json {
        print(numbered(&steps?))?;
        return Ok(ExitCode::SUCCESS);
    }
    print(format_args!("{}\n", as_json(&steps)))?;
    Ok(if steps.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(REFUSED) })
}

fn as_json(steps: &Result<Vec<ReadStep>, InstructionError>) -> Value {
    let step = |step: &ReadStep| json!({ "text": step.text, "verified": step.is_verified });
    match steps {
        Ok(steps) => json!({ "steps": steps.iter().map(step).collect::<Vec<_>>() }),
        Err(why) => json!({ "error": why.to_string() }),
    }
}
