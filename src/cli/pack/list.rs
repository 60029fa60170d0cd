//! `gamma pack list`.

use std::{io::Write, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::Args;
use gamma_catalog::PackFolder;
use gamma_storage::files;
use gamma_text::terminal::{Output, say};
use serde::Serialize;

#[derive(Args)]
pub struct Arguments {
    /// Where your own packs are
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Print one JSON list
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Listed {
    /// As `--pack` takes it.
    name: String,
    is_bundled: bool,
    detector: Option<String>,
    classes: Vec<String>,
    /// The first wording of each of its own tasks.
    tasks: Vec<String>,
    /// Why it cannot be read.
    error: Option<String>,
}

impl Listed {
    fn new(name: String, is_bundled: bool) -> Self {
        let mut listed = Self { name, is_bundled, ..Self::default() };
        match gamma_catalog::pack(&listed.name) {
            Ok(PackFolder { pack, .. }) => {
                let spec = pack.spec();
                listed.detector = Some(spec.detector.default.to_string());
                listed.classes = spec.classes.keys().cloned().collect();
                listed.tasks = spec.tasks.iter().filter_map(|it| Some(it.instructions.first()?.to_string())).collect();
            }
            Err(error) => listed.error = Some(format!("{error:#}")),
        }
        listed
    }
}

pub fn run(Arguments { folder, json }: &Arguments) -> Result<ExitCode> {
    let mut packs: Vec<Listed> = gamma_catalog::bundled_packs()?.into_iter().map(|it| Listed::new(it, true)).collect();
    for path in [folder.clone()].into_iter().chain(files::list(folder)?) {
        if path.join("pack.yaml").is_file() {
            packs.push(Listed::new(path.display().to_string(), false));
        }
    }
    if *json {
        writeln!(Output, "{}", serde_json::to_string(&packs)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    for Listed { name, is_bundled, detector, classes, tasks, error } in packs {
        let kind = if is_bundled { "bundled" } else { "yours" };
        match (detector, error) {
            (Some(detector), _) => say(format_args!(
                "{name} ({kind}; {detector} detector; tasks of its own: {})\n    {}",
                tasks.len(),
                classes.join(", ")
            )),
            (None, why) => say(format_args!("{name} ({kind}) cannot be read\n    {}", why.unwrap_or_default())),
        }
    }
    Ok(ExitCode::SUCCESS)
}
