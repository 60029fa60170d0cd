//! `gamma plan`: an instruction, read back as steps.

use std::{
    io::{self, BufRead, Write},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::Args;
use gamma_back_ends::AgentKind;
use gamma_catalog::PackFolder;
use gamma_harness::agent::{Reasoner, plan_for};
use gamma_tasks::{
    form::ReadStep,
    instruction::{numbered, read_back},
    spec::AgentRole,
};
use gamma_text::terminal::{print, printable};
use serde_json::{Value, json};

use crate::models::{Language, Models, agent_kind};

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
    /// With a pack, `qwen` or `openai` plans an instruction that the grammar refuses
    #[arg(long, default_value = "plan", value_parser = agent_kind(AgentRole::Reasoner))]
    pub reasoner: AgentKind,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    models: Models,
}

struct Reader {
    pack: Option<PackFolder>,
    model: Option<Box<dyn Reasoner>>,
}

struct ReadBack {
    steps: Vec<ReadStep>,
    /// The instruction that a model has made of the words, if the grammar refused them.
    plan: Option<String>,
}

pub fn run(Arguments { instruction, pack, json, reasoner, language, models }: &Arguments) -> Result<ExitCode> {
    let mut reader = Reader { pack: pack.as_deref().map(gamma_catalog::pack).transpose()?, model: None };
    if reasoner.is_a_model() {
        let pack = reader.pack.as_ref().context("a model plans with a pack's things; name one with --pack")?;
        reader.model = Some(language.reasoner(*reasoner, pack, models)?);
    }
    if instruction == "-" {
        for line in io::stdin().lock().split(b'\n') {
            writeln!(io::stdout(), "{}", printable(as_json(&reader.read(&String::from_utf8_lossy(&line?)))))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let read = reader.read(instruction);
    if !json {
        let ReadBack { steps, plan } = read?;
        let heading = plan.map_or(String::new(), |plan| format!("A model's plan: {plan}\n"));
        print(format_args!("{heading}{}", numbered(&steps)))?;
        return Ok(ExitCode::SUCCESS);
    }
    print(format_args!("{}\n", as_json(&read)))?;
    Ok(if read.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(REFUSED) })
}

impl Reader {
    fn read(&mut self, words: &str) -> Result<ReadBack> {
        let pack = self.pack.as_ref().map(|it| &*it.pack);
        let plan = match pack.zip(self.model.as_mut()) {
            Some((pack, model)) => plan_for(words, pack, &mut **model)?,
            None => None,
        };
        Ok(ReadBack { steps: read_back(pack, plan.as_deref().unwrap_or(words))?, plan })
    }
}

fn as_json(read: &Result<ReadBack>) -> Value {
    let ReadBack { steps, plan } = match read {
        Ok(read) => read,
        Err(why) => return json!({ "error": why.to_string() }),
    };
    let steps: Vec<Value> =
        steps.iter().map(|step| json!({ "text": step.text, "verified": step.is_verified })).collect();
    match plan {
        Some(plan) => json!({ "steps": steps, "models_plan": plan }),
        None => json!({ "steps": steps }),
    }
}
