//! `gamma mark`: through the graph's recorder where there is one, and else straight into the bag.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Error, Result, bail, ensure};
use clap::Args;
use gamma_audit::listing::{Listed, Status};
use gamma_episode::Mark;
use gamma_storage::{bag::Bag, bagless, run_record, topics};
use gamma_text::terminal::{NO_GRAPH, remark, say};

use crate::{handover, runs};

/// The dynamic loader's exit code, as in a shell that has sourced no ROS.
const NO_LIBRARIES: u8 = 127;

#[derive(Args)]
pub struct Arguments {
    #[arg(value_parser = ["success", "failure"])]
    outcome: String,
    /// What you saw
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    note: String,
    /// Its id, or its bag [default: the last]
    #[arg(long, value_hint = clap::ValueHint::DirPath)]
    episode: Option<String>,
    /// The folder of bags, so that no graph is asked [default: the recorder's, or ~/.ros/gamma/bags if the graph is down]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// The graph's namespace
    #[arg(long, default_value = "/")]
    namespace: String,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let episode = arguments.episode.as_deref().unwrap_or_default();
    let mark =
        Mark { episode: episode.into(), succeeded: arguments.outcome == "success", note: arguments.note.clone() };
    mark.check().map_err(Error::msg)?;

    // Only a recorder knows which episode was its last, and only it can add to a bag that it is writing.
    let found = arguments.find();
    let for_the_recorder = match &found {
        _ if arguments.episode.is_none() && arguments.folder.is_none() => Some(episode),
        Ok(run) if run.outcome == Status::Running => Some(run.episode.as_str()),
        Err(_) if arguments.folder.is_none() => Some(episode),
        _ => None,
    };
    if let Some(id) = for_the_recorder
        && let Some(code) = ask_the_recorder(&Mark { episode: id.into(), ..mark.clone() }, &arguments.namespace)?
    {
        return Ok(code);
    }
    write(&found?, mark)
}

impl Arguments {
    fn find(&self) -> Result<Listed> {
        if let Some(bag) = self.episode.as_deref().map(Path::new).filter(|path| Bag::is_at(path)) {
            return Ok(Listed::read(bag));
        }
        let (folder, mut runs) = runs::in_folder(self.folder.as_deref())?;
        let Some(id) = &self.episode else { return last_run(&folder, runs) };
        let folder = folder.display();
        let is_a_name = runs.iter().any(|run| run.name() == *id);
        runs.retain(|run| if is_a_name { run.name() == *id } else { run.episode == *id });
        match runs.len() {
            0 => bail!("{folder} holds no episode {id:?}; `gamma runs` lists them, and --folder names another place"),
            1 => Ok(runs.remove(0)),
            count => bail!("{count} bags in {folder} are of the episode {id:?}; give --episode the bag's name"),
        }
    }
}

fn last_run(folder: &Path, mut runs: Vec<Listed>) -> Result<Listed> {
    runs.retain(|run| run.outcome != Status::Foreign);
    if let Some(id) = bagless::episode(folder)? {
        // A recorder that is respawned writes its note before it has seen a frame.
        let has_a_bag = runs.iter().any(|run| run.episode == id);
        ensure!(has_a_bag, "the last episode, {id}, got no frame, so it has no bag; --episode names an earlier one");
    }
    // Only a live episode's id says when it ran. Any other bag's time changes as it is copied.
    let last = runs.into_iter().max_by_key(Listed::is_live);
    last.with_context(|| format!("{} holds no run; name the recorder's `bag_folder` with --folder", folder.display()))
}

/// `None` if no graph is up, or this gamma has no ROS.
fn ask_the_recorder(mark: &Mark, namespace: &str) -> Result<Option<ExitCode>> {
    let Ok(mut operator) = handover::operator_command() else { return Ok(None) };
    operator.args(["mark", &format!("--namespace={namespace}")]);
    operator.args([format!("--note={}", mark.note), format!("--episode={}", mark.episode)]);
    if mark.succeeded {
        operator.arg("--succeeded");
    }
    let status = operator.status().context("cannot start gamma-operator")?;
    let code = status.code().with_context(|| format!("gamma-operator has ended with {status}"))? as u8;
    if ![NO_GRAPH, NO_LIBRARIES].contains(&code) {
        return Ok(Some(code.into()));
    }
    remark("No recorder is found, so the bag is looked for on this machine.");
    Ok(None)
}

fn write(run: &Listed, mark: Mark) -> Result<ExitCode> {
    let bag = run.bag.display();
    ensure!(
        run.outcome != Status::Running,
        "{bag} is being recorded; give its graph's --namespace, or wait for its end"
    );
    ensure!(run.outcome.is_over(), "{bag} is {}, and cannot be marked: {}", run.outcome, run.reason);
    run_record::amend(&run.bag, &topics::MARK, &Mark { episode: run.episode.clone(), ..mark })?;
    say(format_args!("Marked {bag}\n  {}: {}", run.outcome, run.instruction));
    Ok(ExitCode::SUCCESS)
}
