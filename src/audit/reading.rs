//! One pass over a bag: it is verified, and becomes a [`Run`].

use std::{mem, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use gamma_bank::step::Subgoal;
use gamma_episode::{Directive, Episode, HoldCause, Outcome};
use gamma_harness::{RULES_VERSION, switches::Switches, tick::TickRecord, verdict::Gate};
use gamma_storage::{
    bag::Bag,
    messages::{ArmStatus, Timing},
    setup::Setup,
    stored,
};
use gamma_tasks::{
    digest::Contents,
    pack::{self, Pack},
};
use gamma_world::{
    stamp::Stamp,
    window::{Tick, Window},
};

use crate::{
    comparison,
    difference::Difference,
    latency::Latency,
    listing::{Listed, NO_END, Status, policy_of},
    notes::Notes,
    record::{self, Ending, Fault, Item, RecordedTick},
    rules::{Rules, TodaysRules},
    run::{Divergence, OtherJudgement, Run, TimedGate},
    timeline::{Timeline, When},
    wholeness::{Wholeness, first_undecided},
};

/// The harness's setup is latched, so it is among the first messages of any record.
const MAX_TICKS_BEFORE_SETUP: usize = 128;
const NO_SETUP: &str =
    "it lacks the harness's /gamma/setup, which holds the pack; `gamma replay --out` makes a new record of it";
const UNREADABLE_PACK: &str = "its pack cannot be read";

/// Makes the rules for a record's pack and switches.
type MakeRules<'a> = &'a dyn Fn(Arc<Pack>, Switches) -> Box<dyn Rules>;

pub fn read(path: &Path) -> Result<Run> {
    read_under(path, &|pack, switches| Box::new(TodaysRules::new(pack, switches)))
}

/// The same, as a gamma with these rules would read it.
pub fn read_under(path: &Path, make_rules: MakeRules) -> Result<Run> {
    let mut reader = Reader::default();
    reader.run.bag = path.display().to_string();
    let bag = Bag::open(path)?;
    let ending = record::read(&bag, false, |item| reader.take(item, make_rules));
    if ending.as_ref().is_ok_and(|ending| ending.cut.is_some()) {
        // The operator's word is in a later file than the damage, and holds all the same.
        let Listed { mark, tags, .. } = Listed::read(path);
        reader.run.mark = mark.or(reader.run.mark.take());
        reader.run.tags = tags;
    }
    ending.and_then(|ending| reader.finish(ending)).with_context(|| format!("cannot audit {}", path.display()))
}

#[derive(Default)]
struct Reader {
    run: Run,
    /// Ticks that wait for the harness's setup.
    waiting: Vec<RecordedTick>,
    /// `None` until that setup has come.
    wholeness: Option<Wholeness>,
    /// `None` also once they cannot judge the run.
    rules: Option<Box<dyn Rules>>,
    /// The run as those rules judge it, if others made the record.
    judged: Timeline,
    notes: Notes,
    episode: Episode,
    gates: Vec<Gate>,
    /// In seconds, for each tick that has one.
    latencies: Vec<f32>,
    /// The subgoals that the conductor told the arm, each with the tick that it rests on.
    told: Vec<(Tick, Subgoal)>,
}

impl Reader {
    fn take(&mut self, item: Item, make_rules: MakeRules) -> Result<()> {
        match item {
            Item::Tick(tick) => self.waiting.push(*tick),
            Item::Setup(setup) => self.add_setup(setup, make_rules)?,
            Item::Episode(episode) => self.episode = episode,
            Item::Mark(mark) => self.run.mark = Some(mark),
            Item::Tags(tags) => self.run.tags = tags.tags,
            Item::Directive(directive) => {
                self.notes.hear(&directive);
                match directive.hold_cause() {
                    Some(HoldCause::Stale | HoldCause::Node) => {
                        self.run.last_hindrance = Some(directive.hold_reason().into())
                    }
                    Some(HoldCause::Ended) => {}
                    _ => self.run.last_hindrance = None,
                }
                if let Directive { tick, subgoal: Some(subgoal), .. } = *directive {
                    self.told.push((tick, subgoal));
                }
            }
            Item::Gate(gate) => self.gates.push(gate),
            Item::Timing(timing) if timing.stage == Timing::LATENCY => self.latencies.push(timing.seconds),
            Item::Timing(_) => {}
            Item::Arm(stamp, status) => {
                self.notes.hear_arm(stamp, &status);
                self.add_arm_status(stamp, status);
            }
        }
        if self.wholeness.is_none() {
            ensure!(self.waiting.len() < MAX_TICKS_BEFORE_SETUP, NO_SETUP);
            return Ok(());
        }
        for tick in mem::take(&mut self.waiting) {
            self.add_tick(&tick.window, &tick.stages);
        }
        Ok(())
    }

    fn add_arm_status(&mut self, stamp: Stamp, status: ArmStatus) {
        // The time that the policy took changes with each of its answers.
        let status = ArmStatus { policy_seconds: 0.0, ..status };
        if self.run.arm.last().is_none_or(|(_, last)| *last != status) {
            self.run.arm.push((stamp, status));
        }
    }

    fn add_setup(&mut self, setup: Setup, make_rules: MakeRules) -> Result<()> {
        if setup.node == "harness" {
            match (self.run.setup("harness"), &mut self.wholeness) {
                // It was respawned, and perhaps as another build or with other switches.
                (Some(first), Some(wholeness)) => {
                    wholeness.set_switches(setup.switches());
                    self.run.rules.are_the_same &= setup.rules == first.rules && setup.switches() == first.switches();
                }
                _ => self.begin(&setup, make_rules)?,
            }
        }
        if setup.node == "executor" {
            // They are in the order in which they came last, as the policy server that came last is the run's.
            self.run.setups.retain(|earlier| *earlier != setup);
        }
        if !self.run.setups.contains(&setup) {
            self.run.setups.push(setup);
        }
        Ok(())
    }

    /// Sets up the two questions, by the harness's setup.
    fn begin(&mut self, harness: &Setup, make_rules: MakeRules) -> Result<()> {
        let files = harness.pack_files();
        let contents = pack::check_sizes(&files).and_then(|()| Contents::of(&files)).context(UNREADABLE_PACK)?;
        self.wholeness = Some(Wholeness::new(stored::pack_digests(&contents), harness.switches()));

        let check = &mut self.run.rules;
        check.recorded = (!harness.rules.is_empty()).then(|| harness.rules.clone());
        match Pack::from_files(&files).map(Arc::new) {
            Ok(pack) => {
                let rules = make_rules(Arc::clone(&pack), harness.switches());
                check.today = rules.version().into();
                check.are_the_same = harness.rules == rules.version();
                self.rules = Some(rules);
                self.run.pack = Some(pack);
            }
            Err(error) if harness.rules == RULES_VERSION => return Err(error).context(UNREADABLE_PACK),
            Err(error) => {
                let first = Divergence { seq: 0, at: None, what: format!("{UNREADABLE_PACK}: {error}") };
                check.today = RULES_VERSION.into();
                check.what_if = Some(OtherJudgement { first, difference: None });
            }
        }
        Ok(())
    }

    fn add_tick(&mut self, window: &Window, recorded: &TickRecord) {
        if self.run.ticks == 0 {
            self.name_the_run(window);
        }
        let when = When::new(&window.tick, self.run.first_image);
        if self.run.divergence.is_none() {
            let checked = self.wholeness.as_mut().map_or(Ok(()), |wholeness| wholeness.check(window, recorded));
            let checked = checked.and_then(|()| self.judge_again(when, window, recorded));
            self.run.divergence = checked.err().map(|what| Divergence { seq: when.seq, at: Some(when), what });
        }
        let run = &mut self.run;
        self.notes.watch(run.pack.as_deref(), when, window, recorded);
        run.timeline.add(when, recorded);
        run.ticks += 1;
        run.seconds = run.seconds.max(when.time);
        run.given_up |= recorded.decision.has_given_up();
    }

    fn name_the_run(&mut self, first: &Window) {
        let run = &mut self.run;
        let pattern = run.pack.as_ref().and_then(|pack| {
            let index = pack.task(&first.instruction).ok()?.listed()?;
            pack.spec().tasks[index].instructions.first()
        });
        run.task = pattern.map_or(first.instruction.clone(), ToString::to_string);
        run.episode.clone_from(&first.tick.episode);
        run.instruction.clone_from(&first.instruction);
        run.first_image = first.tick.end;
    }

    /// Under the rules that made the record, a difference is damage, and so the error. Under others it is a what-if.
    fn judge_again(&mut self, when: When, window: &Window, recorded: &TickRecord) -> Result<(), String> {
        let Some(rules) = &mut self.rules else { return Ok(()) };
        let judged = rules.judge(window, &recorded.claims, &recorded.proposal).map_err(|error| error.to_string());
        if let Ok(judged) = &judged {
            self.judged.add(when, judged);
        }
        if self.run.rules.are_the_same {
            return comparison::in_full(recorded, &judged?);
        }
        if judged.is_err() {
            self.rules = None;
        }
        if let Err(what) = judged.and_then(|judged| comparison::in_effect(recorded, &judged)) {
            let first = Divergence { seq: when.seq, at: Some(when), what };
            self.run.rules.what_if.get_or_insert(OtherJudgement { first, difference: None });
        }
        Ok(())
    }

    fn finish(self, Ending { cut, fault }: Ending) -> Result<Run> {
        let Self { mut run, waiting, judged, notes, episode, gates, latencies, mut told, .. } = self;
        // A setup that is there, and malformed, is damage like any other.
        ensure!(waiting.is_empty() || fault.is_some(), NO_SETUP);
        run.warning = cut;
        if run.warning.is_none() && episode.outcome == Outcome::Running {
            run.warning = Some(NO_END.into());
        }
        // The topic is latched, so another tool's recording may open with an earlier episode's.
        told.retain(|(tick, _)| tick.episode == run.episode);
        let undecided = first_undecided(&told, &run.timeline.moments);
        if let Some(Fault { seq, what }) = fault.into_iter().chain(undecided).min_by_key(|it| it.seq) {
            if run.divergence.as_ref().is_none_or(|found| seq < found.seq) {
                run.divergence = Some(Divergence { seq, at: None, what });
            }
        } else if run.warning.is_none() && run.ticks < episode.ticks {
            let what = format!("the episode had {} ticks, and the record ends here", episode.ticks);
            run.divergence.get_or_insert(Divergence { seq: run.ticks, at: None, what });
        }
        if let Some(what_if) = &mut run.rules.what_if
            && judged.moments.len() == run.timeline.moments.len()
        {
            what_if.difference = Some(Difference::between(&run.timeline, &judged));
        }

        run.request = (!episode.request.is_empty()).then_some(episode.request);
        run.latency = Latency::of(latencies);
        run.outcome = episode.outcome;
        run.reason = episode.reason;
        // A record that is not whole vouches for no success. What is lost of it may be a mark.
        let is_doubtful = run.outcome == Outcome::Completed && (run.warning.is_some() || run.divergence.is_some());
        let status = if is_doubtful { Status::Damaged } else { Status::of(run.outcome) };
        run.succeeded = status.succeeded(run.mark.as_ref());
        run.policy = policy_of(&run.setups);
        let timed = |Gate { stamp, plan_step, verdict, .. }| TimedGate {
            time: stamp.seconds_since(run.first_image),
            plan_step,
            verdict: verdict.kind.to_string(),
            claim: verdict.claim,
            reason: verdict.reason,
        };
        run.gates = gates.into_iter().filter(|gate| gate.episode == run.episode).map(timed).collect();
        run.notes = notes.close(&run);
        Ok(run)
    }
}
