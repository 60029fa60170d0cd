//! One pass over a bag: it is verified, and becomes a [`Run`].

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use gamma_memory::{
    episode::{Episode, Outcome},
    evidence,
    harness::{Gate, Switches},
    pack::{Pack, Task},
};
use gamma_storage::bag::Bag;

use crate::{
    notes::Notes,
    record::{self, Ending, Item, RecordedTick},
    run::{Divergence, Moment, Run, TimedGate, When},
    verify::Verifier,
};

/// The harness's setup is latched, so it is among the first messages of any record.
const MAX_TICKS_BEFORE_SETUP: usize = 128;
const NO_SETUP: &str =
    "it lacks the harness's /gamma/setup, which holds the pack; `gamma replay --out` makes a new record of it";

impl Run {
    pub fn read(path: &Path) -> Result<Self> {
        let mut reader =
            Reader { run: Self { bag: path.display().to_string(), ..Self::default() }, ..Reader::default() };
        let bag = Bag::open(path)?;
        let read = record::read(&bag, false, |item| reader.take(item)).and_then(|ending| reader.finish(ending));
        read.with_context(|| format!("cannot audit {}", path.display()))
    }
}

#[derive(Default)]
struct Reader {
    run: Run,
    verifier: Option<(Arc<Pack>, Verifier)>,
    /// They wait for the harness's setup.
    early: Vec<RecordedTick>,
    notes: Notes,
    episode: Episode,
    gates: Vec<Gate>,
}

impl Reader {
    fn take(&mut self, item: Item) -> Result<()> {
        match item {
            Item::Tick(tick) => self.early.push(*tick),
            Item::Setup(setup) => {
                if setup.node == "harness" && self.verifier.is_none() {
                    let pack = Arc::new(Pack::from_files(&setup.pack).context("its pack cannot be read")?);
                    self.run.pack = Some(Arc::clone(&pack));
                    self.verifier = Some((pack, Verifier::new(Switches::of(&setup))));
                }
                self.run.setups.extend((!self.run.setups.contains(&setup)).then_some(setup));
            }
            Item::Episode(episode) => self.episode = episode,
            Item::Mark(mark) => self.run.mark = Some(mark),
            Item::Directive(directive) => self.notes.hear(&directive),
            Item::Gate(gate) => self.gates.push(gate),
            Item::Arm(stamp, status) => self.notes.hear_arm(stamp, &status),
        }
        match &mut self.verifier {
            Some((pack, verifier)) => {
                self.early.drain(..).for_each(|it| add(&mut self.run, &mut self.notes, pack, verifier, it))
            }
            None => ensure!(self.early.len() < MAX_TICKS_BEFORE_SETUP, NO_SETUP),
        }
        Ok(())
    }

    fn finish(self, Ending { damage, fault }: Ending) -> Result<Run> {
        let Self { mut run, early, notes, episode, gates, .. } = self;
        ensure!(early.is_empty(), NO_SETUP);
        let has_no_end = episode.outcome == Outcome::Running;
        run.warning = damage.or(has_no_end.then(|| "the record has no end, as when its recorder is killed".into()));
        let is_short = run.warning.is_none() && run.ticks < episode.ticks;
        let short =
            is_short.then(|| (run.ticks, format!("the episode had {} ticks, and the record ends here", episode.ticks)));
        run.divergence = run.divergence.or(fault.or(short).map(|(seq, what)| Divergence { seq, at: None, what }));
        (run.outcome, run.reason) = (episode.outcome, episode.reason);
        let timed = |Gate { stamp, plan_step, verdict, .. }| TimedGate {
            time: stamp.seconds_since(run.first_image),
            plan_step,
            verdict: verdict.kind.to_string(),
            claim: verdict.claim,
            reason: verdict.reason,
        };
        run.gates = gates.into_iter().filter(|gate| gate.episode == run.episode).map(timed).collect();
        Ok(Run { notes: notes.close(&run), ..run })
    }
}

fn add(run: &mut Run, notes: &mut Notes, pack: &Pack, verifier: &mut Verifier, tick: RecordedTick) {
    let RecordedTick { window, stages, .. } = tick;
    if run.ticks == 0 {
        let pattern = match pack.task(&window.instruction) {
            Ok(Task::Listed { index, .. }) => pack.spec().tasks[index].instructions.first(),
            _ => None,
        };
        run.task = pattern.map_or(window.instruction.clone(), ToString::to_string);
        (run.episode, run.instruction) = (window.tick.episode.clone(), window.instruction.clone());
        run.first_image = window.tick.end;
    }
    let when = When::new(&window.tick, run.first_image);
    if run.divergence.is_none() {
        let differs = verifier.check(pack, &window, &stages).err();
        run.divergence = differs.map(|what| Divergence { seq: when.seq, at: Some(when), what });
    }
    notes.watch(pack, when, &window, &stages);
    let decision = stages.decision;
    let lacking = || decision.state.attempt.iter().map(|attempt| evidence::summary(&attempt.evidence)).collect();
    let awaiting = if decision.hold.is_empty() { lacking() } else { decision.hold.clone() };
    run.moments.push(Moment { when, subgoal: decision.subgoal, awaiting });
    run.bank.extend_from_slice(stages.bank.new_lines());
    (run.ticks, run.seconds, run.given_up) = (run.ticks + 1, when.time, run.given_up || decision.given_up);
}
