//! Judging a recorded run again under other settings, into a new bag.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use gamma_audit::{
    Run,
    record::{self, Item},
    variant,
};
use gamma_back_ends::AgentKind;
use gamma_bank::Bank;
use gamma_catalog::PackFolder;
use gamma_grounding::{replay::Replay, sources::Choice};
use gamma_harness::{
    agent::{AgentError, Reasoner, Writer},
    claim::{Claims, Proposal},
    decision::{Decision, HarnessState},
    tick::{Memory, TickRecord},
};
use gamma_storage::{
    bag::Bag,
    messages::Frames,
    run_record::RunWriter,
    setup::{Setting, Setup},
};
use gamma_tasks::{pack::Pack, spec::AgentRole};
use gamma_world::{detector::DetectorKind, window::Window};

use crate::{
    ablation::Ablation,
    models::{Language, Models},
    replay,
};

/// Who answers in an agent's place.
#[derive(Clone, Copy, PartialEq)]
enum Answers {
    BackEnd(AgentKind),
    /// What the run's own agent answered on each tick.
    Recorded,
}

impl Answers {
    const RECORDED: &str = "recorded";

    fn parser(role: AgentRole) -> impl TypedValueParser<Value = Self> {
        let names = AgentKind::names(role).into_iter().chain([Self::RECORDED]);
        PossibleValuesParser::new(names).try_map(move |name| match name.as_str() {
            Self::RECORDED => Ok(Self::Recorded),
            name => AgentKind::parse(role, name).map(Self::BackEnd),
        })
    }

    /// A built-in agent runs again. A model does so only if it is asked for, and so does a writer that lied.
    fn by_default(role: AgentRole, run: &Run) -> Self {
        let Some(setup) = run.setup(role.name()) else { return Self::Recorded };
        match setup.parameter(role.name()).map(|name| AgentKind::parse(role, name)) {
            Some(Ok(AgentKind::BuiltIn)) if setup.parameter("lies").is_none() => Self::BackEnd(AgentKind::BuiltIn),
            _ => Self::Recorded,
        }
    }

    fn name(self, role: AgentRole) -> &'static str {
        match self {
            Self::BackEnd(kind) => kind.name(role),
            Self::Recorded => Self::RECORDED,
        }
    }

    /// The back end to load. Recorded answers take its place tick by tick.
    fn kind(self) -> AgentKind {
        match self {
            Self::BackEnd(kind) => kind,
            Self::Recorded => AgentKind::BuiltIn,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "What if")]
pub struct WhatIf {
    /// Another pack: a bundled name, or a folder
    #[arg(long)]
    pack: Option<String>,
    /// Change a value of the pack, as in sentences.press.evidence.0.dipped_in.below=0.04
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Ground the recorded frames again, with compact, color or sam3, or from the recorded boxes with topic
    #[arg(long)]
    detector: Option<DetectorKind>,
    /// [default: rules if the run had it, and else the recorded claims]
    #[arg(long, value_parser = Answers::parser(AgentRole::Writer))]
    writer: Option<Answers>,
    /// [default: plan if the run had it, and else the recorded proposals]
    #[arg(long, value_parser = Answers::parser(AgentRole::Reasoner))]
    reasoner: Option<Answers>,
    /// Keep the new judgement as a bag
    #[arg(long, value_name = "BAG")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    ablation: Ablation,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    language: Language,
}

impl WhatIf {
    pub fn is_asked(&self) -> bool {
        let named = self.pack.is_some() || self.detector.is_some() || self.writer.is_some() || self.reasoner.is_some();
        named || !self.set.is_empty() || self.out.is_some() || self.ablation.is_asked()
    }

    /// Each change that is asked for, as it was typed.
    pub fn changes(&self) -> Vec<String> {
        let mut changes: Vec<String> = self.pack.iter().map(|pack| format!("--pack {pack}")).collect();
        changes.extend(self.set.iter().map(|change| format!("--set {change}")));
        changes.extend(self.detector.map(|detector| format!("--detector {detector}")));
        for (role, answers) in [(AgentRole::Writer, self.writer), (AgentRole::Reasoner, self.reasoner)] {
            changes.extend(answers.map(|answers| format!("--{role} {}", answers.name(role))));
        }
        changes.extend(self.ablation.as_typed());
        if changes.is_empty() {
            changes.push("today's rules, and no other change".into());
        }
        changes
    }

    pub fn judge(&self, bag: &Path, run: &Run, out: &Path) -> Result<()> {
        let harness = run.setup("harness").context("the record has no whole tick")?;
        let pack = self.pack_folder(harness, run.pack.as_ref())?;
        pack.pack.task(&run.instruction)?;
        let grounds_alike = run.pack.as_ref().is_some_and(|recorded| pack.pack.spec().grounds_as(recorded.spec()));
        let regrounds = self.detector.is_some() || !grounds_alike;
        let writer = self.writer.unwrap_or(Answers::by_default(AgentRole::Writer, run));
        let reasoner = self.reasoner.unwrap_or(Answers::by_default(AgentRole::Reasoner, run));
        ensure!(
            !regrounds || ![writer, reasoner].contains(&Answers::Recorded),
            "the frames must be grounded again, and the recorded answers are about the old tracks; name a --writer and a --reasoner"
        );
        ensure!(
            writer != Answers::Recorded || !self.ablation.lies(),
            "--lies needs a writer that runs; name a --writer"
        );

        let (mut memory, mut setups) = self.language.memory(writer.kind(), reasoner.kind(), &pack, &self.models)?;
        for (role, answers) in [(AgentRole::Writer, writer), (AgentRole::Reasoner, reasoner)] {
            if answers == Answers::Recorded {
                setups.retain(|setup| setup.node != role.name());
                setups.push(Setup::new(role.name(), vec![Setting::new(role.name(), Answers::RECORDED)]));
            }
        }
        memory.switches = harness.switches();
        let memory = self.ablation.applied_to(memory, &pack, &mut setups);
        let detector = regrounds.then(|| self.models.detector_or_topic(self.detector_kind(run), &pack)).transpose()?;
        setups.extend(detector.as_ref().map(|(_, setup)| setup).or(run.setup("grounding")).cloned());
        let mut judge = Judge { memory, writer: RunWriter::new(out, setups), last: Decision::default() };

        let (bag, start) =
            (Bag::open(bag)?, run.timeline.executed().first().map_or(run.seconds + 1.0, |first| first.when.time));
        match detector {
            Some((detector, _)) => {
                let (instruction, execution_start) = (run.instruction.clone(), Duration::try_from_secs_f64(start)?);
                let (topics, robots) = (Choice::default(), vec![]);
                let mut replay = Replay {
                    pack,
                    detector,
                    instruction,
                    execution_start,
                    topics,
                    robots,
                    urdf: None,
                    keeps_frames: true,
                };
                replay.run(&bag, |window, frames| judge.tick(&window, &frames))?;
            }
            None => {
                judge.on_recorded_windows(&bag, &pack.pack, [writer, reasoner].map(|it| it == Answers::Recorded))?
            }
        }
        let start =
            Duration::try_from_secs_f64(start).ok().filter(|start| !start.is_zero()).map(|it| run.first_image + it);
        let mut episode = replay::episode(&run.instruction, start, &judge.last);
        episode.request = run.request.clone().unwrap_or_default();
        judge.writer.finish(&episode, None)
    }

    /// The one that is asked for, or else the run's own. With another pack it is `None`, and so that pack's choice.
    fn detector_kind(&self, run: &Run) -> Option<DetectorKind> {
        if self.detector.is_some() || self.pack.is_some() {
            return self.detector;
        }
        run.setup("grounding")?.parameter("detector")?.parse().ok()
    }

    /// A record has no weights, so those are looked for where the run had its pack.
    fn pack_folder(&self, harness: &Setup, recorded: Option<&Arc<Pack>>) -> Result<PackFolder> {
        let base = match &self.pack {
            Some(name) => gamma_catalog::pack(name)?,
            None => {
                let recorded =
                    recorded.context("today's rules cannot read the record's pack; name another with --pack")?;
                let folder =
                    harness.parameter("pack").and_then(|name| gamma_catalog::pack(name).ok()).map(|it| it.folder);
                PackFolder { pack: Arc::clone(recorded), folder: folder.unwrap_or_default() }
            }
        };
        Ok(PackFolder { pack: Arc::new(variant::of(&base.pack, &self.set)?), ..base })
    }
}

struct Judge {
    memory: Memory,
    writer: RunWriter,
    last: Decision,
}

impl Judge {
    fn tick(&mut self, window: &Window, frames: &Frames) -> Result<()> {
        frames.show_to(&mut *self.memory.writer);
        let record = self.memory.tick(window)?;
        self.writer.write_tick(window, frames, &record)?;
        self.last = record.decision;
        Ok(())
    }

    fn on_recorded_windows(
        &mut self,
        bag: &Bag,
        pack: &Pack,
        [keeps_claims, keeps_proposals]: [bool; 2],
    ) -> Result<()> {
        let read = record::read(bag, true, |item| {
            let Item::Tick(tick) = item else { return Ok(()) };
            let TickRecord { claims, proposal, .. } = tick.stages;
            if keeps_claims {
                self.memory.writer = Box::new(Said(claims));
            }
            if keeps_proposals {
                self.memory.reasoner = Box::new(Said(proposal));
            }
            self.tick(&Window { pack_digest: pack.digest().into(), ..tick.window }, &tick.frames)
        });
        read.map(drop)
    }
}

struct Said<T>(T);

impl Writer for Said<Claims> {
    fn write(&mut self, _: &Window, _: &Bank, _: &HarnessState) -> Result<Claims, AgentError> {
        Ok(self.0.clone())
    }
}

impl Reasoner for Said<Proposal> {
    fn propose(&mut self, _: &str, _: &Bank) -> Result<Proposal, AgentError> {
        Ok(self.0.clone())
    }
}
