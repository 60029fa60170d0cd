//! `gamma label`: a LeRobot data set's copy, with the subtasks that the harness has verified.

mod gripper;
mod labeller;
mod progress;
mod story;

use std::{
    io,
    num::NonZero,
    path::{self, Component, Path, PathBuf},
    process::ExitCode,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    thread,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use gamma_lerobot::{
    Camera, DataSet, Episode,
    copy::{self, Interface, Outcome},
};
use gamma_storage::setup::Setup;
use gamma_text::terminal::say;
use gamma_world::detector::DetectorKind;
use gripper::{GripperFlags, GripperState};
use labeller::Labeller;
use progress::{Conditions, Progress};

use crate::{models::Models, shard::Shard};

#[derive(Args)]
pub struct Arguments {
    /// A LeRobot data set's folder. It is only read
    data_set: PathBuf,
    /// A bundled pack's name, or a pack's folder
    #[arg(long)]
    pack: String,
    /// A new folder for the copy. A run that was stopped goes on where it was
    #[arg(long, value_name = "COPY")]
    out: PathBuf,
    /// The fixed camera's key, if there are several
    #[arg(long, value_name = "KEY")]
    camera: Option<String>,
    /// For every episode, in place of its own
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instruction: Option<String>,
    #[command(flatten)]
    gripper: GripperFlags,
    /// How lerobot is given the subtasks: `language` for 0.6 and later, or `index` for 0.4 and 0.5 [default: as suits
    /// the version that wrote the data set]
    #[arg(long, value_name = "WAY", value_parser = |text: &str| serde_yaml::from_str::<Interface>(text))]
    subtasks: Option<Interface>,
    /// Write the run of each episode that is no success as a bag in this folder, for `gamma audit`
    #[arg(long, value_name = "FOLDER")]
    record: Option<PathBuf>,
    /// Take every Nth episode from the Ith, counting from 0, as one job of an array
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    shard: Shard,
    /// Episodes at a time [default: one for each core, or one with sam3]
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
    /// compact, color or sam3 [default: the pack's]
    #[arg(long)]
    detector: Option<DetectorKind>,
    #[command(flatten)]
    models: Models,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let data_set = DataSet::open(&arguments.data_set)?;
    copy::ensure_unlabelled(&data_set)?;
    ensure_apart(arguments)?;
    let labeller = Labeller {
        pack: gamma_catalog::pack(&arguments.pack)?,
        camera: Camera::find(&data_set, arguments.camera.as_deref())?,
        gripper: GripperState::find(&data_set, &arguments.gripper)?,
        instruction: arguments.instruction.clone(),
        bag_folder: arguments.record.clone(),
    };
    ensure_an_instruction_can_be_read(&data_set, &labeller)?;

    let interface = arguments.subtasks.unwrap_or(Interface::for_the_writer_of(&data_set));
    let (_, grounding) = arguments.models.detector(arguments.detector, &labeller.pack)?;
    let conditions = conditions(&data_set, &labeller, &grounding, interface)?;
    let progress = Progress::open(&arguments.out, conditions)?;
    if !progress.has_its_copy() {
        label_this_shard(arguments, &data_set, &labeller, &progress)?;
    }
    let indices = || anyhow::Ok(labeller.camera.episodes(&data_set)?.map(|episode| Ok(episode?.index)));
    let lacking =
        progress.finish(indices, |draft| copy::write(&data_set, draft, interface, &|it| progress.labels(it)))?;
    if lacking > 0 {
        say(format_args!("Episodes left to other jobs: {lacking}. The one that labels the last writes the copy."));
    } else {
        report(&arguments.out, interface)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn ensure_apart(Arguments { data_set, out, record, .. }: &Arguments) -> Result<()> {
    for written in [out].into_iter().chain(record) {
        let is_inside = resolved(written)?.starts_with(resolved(data_set)?);
        ensure!(
            !is_inside,
            "{} is in the data set, which is never changed; name a folder beside it",
            written.display()
        );
    }
    if let Some(record) = record {
        ensure!(!resolved(record)?.starts_with(resolved(out)?), "--record is in the copy; name a folder beside it");
    }
    Ok(())
}

/// With no link and no `..` in it, though it need not exist yet.
fn resolved(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in path::absolute(path)?.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    Ok(resolved)
}

/// An episode with an instruction that cannot be read is listed as unsure. If all have one, the pack is the wrong one.
fn ensure_an_instruction_can_be_read(data_set: &DataSet, labeller: &Labeller) -> Result<()> {
    let mut first_fault = None;
    for episode in labeller.camera.episodes(data_set)? {
        let episode = episode?;
        let (_, Some(objection)) = labeller.instruction_of(&episode)? else { return Ok(()) };
        first_fault.get_or_insert(format!("episode {}: {objection}", episode.index));
    }
    let fault = first_fault.context("the data set has no episode")?;
    bail!("no episode's instruction can be read; name another --pack, or give an --instruction. In {fault}")
}

fn conditions(data_set: &DataSet, labeller: &Labeller, grounding: &Setup, interface: Interface) -> Result<Conditions> {
    let models = grounding.parameters.iter().chain(&grounding.models).map(|it| it.value.as_str());
    Ok(Conditions::from([
        ("data set".into(), data_set.fingerprint()?),
        ("pack".into(), labeller.pack.pack.digest().into()),
        ("detector".into(), models.collect::<Vec<_>>().join(" ")),
        ("version of the rules".into(), gamma_harness::RULES_VERSION.into()),
        ("--camera".into(), labeller.camera.key.clone()),
        ("--gripper".into(), labeller.gripper.in_words()),
        ("--instruction".into(), labeller.instruction.clone().unwrap_or_default()),
        ("--subtasks".into(), format!("{interface:?}").to_lowercase()),
    ]))
}

/// Each job has a detector of its own. They go on past a damaged file, and all stop at one that is missing.
fn label_this_shard(arguments: &Arguments, data_set: &DataSet, labeller: &Labeller, progress: &Progress) -> Result<()> {
    let is_due = |episode: &Result<Episode>| !episode.as_ref().is_ok_and(|it| progress.has(it.index));
    let waiting = Mutex::new(Some(arguments.shard.of(labeller.camera.episodes(data_set)?).filter(is_due)));
    let waiting = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || waiting().as_mut()?.next();
    let unreadable = AtomicU64::new(0);
    let job = || {
        let (mut detector, grounding) = arguments.models.detector(arguments.detector, &labeller.pack)?;
        while let Some(episode) = next().transpose()? {
            let labelled = labeller.label(&episode, &mut *detector, &grounding);
            let labels = match labelled.with_context(|| format!("episode {}", episode.index)) {
                Err(error) if !error.is::<io::Error>() => {
                    log::warn!("{error:#}");
                    unreadable.fetch_add(1, Ordering::Relaxed);
                    continue;
                }
                labels => labels?,
            };
            log::info!("episode {}: {}, with {} subtasks", episode.index, labels.outcome, labels.subtasks.len());
            progress.keep(&labels)?;
        }
        anyhow::Ok(())
    };
    let is_large = arguments.detector.unwrap_or(labeller.pack.pack.spec().detector.default) == DetectorKind::Sam3;
    let cores = if is_large { None } else { thread::available_parallelism().ok() };
    thread::scope(|scope| {
        let stopping_all = || job().inspect_err(|_| *waiting() = None);
        let jobs: Vec<_> =
            (0..arguments.jobs.or(cores).map_or(1, NonZero::get)).map(|_| scope.spawn(stopping_all)).collect();
        jobs.into_iter().try_for_each(|job| job.join().map_err(|_| anyhow!("a job has crashed"))?)
    })?;
    let count = unreadable.into_inner();
    ensure!(
        count == 0,
        "{count} of the episodes cannot be read, so there is no copy yet. The other labels are kept; mend the files \
         that are named above and run this again, or delete those episodes with lerobot-edit-dataset"
    );
    Ok(())
}

fn report(copy: &Path, interface: Interface) -> Result<()> {
    let (mut successes, mut failures, mut unsure) = (0, 0, 0);
    for labels in progress::labels_in(copy)? {
        let labels = labels?;
        match labels.outcome {
            Outcome::Success => successes += 1,
            Outcome::Failure => failures += 1,
            Outcome::Unsure => {
                unsure += 1;
                say(format_args!("Unsure of episode {}: {}", labels.episode_index, labels.reason));
            }
        }
    }
    let versions = match interface {
        Interface::Language => "0.6 and later",
        Interface::Index => "0.4 and 0.5",
    };
    say(format_args!("{successes} succeeded, {failures} failed, {unsure} unsure."));
    say(format_args!("The copy is {}, with its subtasks as lerobot {versions} read them.", copy.display()));
    Ok(())
}
