//! Scoring the agents as they are served: each on the bank that its own answers have made.

use std::{ops::AddAssign, sync::Arc};

use anyhow::Result;
use gamma_bank::event::Event;
use gamma_harness::{
    agent::{Reasoner, Writer},
    built_in::{PlanReasoner, RulesWriter},
    claim::Claims,
    likeness::Likeness,
    tick::{Memory, TickRecord},
};
use gamma_tasks::{
    pack::Pack,
    reference::{Reference, SAME_OBJECT_PX, SAME_TIME_TICKS, Sentence, points_in},
};
use gamma_world::{
    stamp::Stamp,
    window::{Phase, Window},
};
use serde::{Serialize, Serializer};

use super::{known::Known, teacher::Teacher};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    pub hits: usize,
    pub of: usize,
}

impl Share {
    fn count(&mut self, is_a_hit: bool) {
        self.hits += usize::from(is_a_hit);
        self.of += 1;
    }
}

impl Serialize for Share {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let share = (self.of > 0).then(|| (1e4 * self.hits as f64 / self.of as f64).round() / 1e4);
        serde_json::json!({ "share": share, "hits": self.hits, "of": self.of }).serialize(serializer)
    }
}

macro_rules! scores {
    ($($name:ident,)*) => {
        /// `gamma corpus score --help` defines each.
        #[derive(Debug, Default, Serialize)]
        pub struct Scores {
            $(pub $name: Share,)*
        }

        impl AddAssign for Scores {
            fn add_assign(&mut self, more: Self) {
                $(self.$name = Share { hits: self.$name.hits + more.$name.hits, of: self.$name.of + more.$name.of };)*
            }
        }
    };
}

scores! {
    exact_match,
    exact_match_on_events,
    recall,
    precision,
    known_points,
    writer_drafts_accepted,
    reasoner_accuracy,
    reasoner_accuracy_on_the_tick,
    reasoner_drafts_accepted,
}

/// Of one episode. The writer's targets are the facts of a run with `rules`, beside it.
pub struct Scorer<'a> {
    pack: &'a Arc<Pack>,
    teacher: Teacher<'a>,
    by_rules: Memory,
    /// Each with its tick's `seq`.
    wanted: Vec<(u32, Option<Event>)>,
    written: Vec<(u32, Option<Event>)>,
    has_ended: bool,
    scores: Scores,
}

impl<'a> Scorer<'a> {
    pub fn new(pack: &'a Arc<Pack>, reference: &'a Reference) -> Self {
        let teacher = Teacher::new(reference, pack);
        let mut by_rules = Memory::new(Arc::clone(pack));
        by_rules.switches.ask = false;
        Self { pack, teacher, by_rules, wanted: vec![], written: vec![], has_ended: false, scores: Scores::default() }
    }

    /// `frames` are the window's new ones, as PNG.
    pub fn tick(&mut self, memory: &mut Memory, window: &Window, frames: &[(Stamp, &[u8])]) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        self.teacher.go_to(&window.tick);
        let target = self.by_rules.tick(window)?;
        self.has_ended = target.decision.is_finished() || target.decision.has_given_up();

        let (bank, state) = memory.before(&window.tick)?;
        let draft = RulesWriter(Arc::clone(self.pack)).write(window, &bank, &state)?;
        for (stamp, png) in frames {
            memory.writer.see(*stamp, png);
        }
        let record = memory.tick(window)?;
        self.score_writer(&record.claims, &target.claims, &Known::in_bank(&bank).and_in(window));
        self.scores.writer_drafts_accepted.count(texts(&record.claims) == texts(&draft));
        self.score_reasoner(window, &record, &target)
    }

    fn score_writer(&mut self, claims: &Claims, target: &Claims, known: &Known) {
        let is_exact = texts(claims) == texts(target);
        self.scores.exact_match.count(is_exact);
        if !target.claims.is_empty() {
            self.scores.exact_match_on_events.count(is_exact);
        }
        for point in texts(claims).into_iter().flat_map(points_in) {
            self.scores.known_points.count(known.has(point));
        }
        for (events, Claims { tick, claims, .. }) in [(&mut self.written, claims), (&mut self.wanted, target)] {
            events.extend(claims.iter().map(|claim| (tick.seq, claim.event.clone())));
        }
    }

    fn score_reasoner(&mut self, window: &Window, record: &TickRecord, target: &TickRecord) -> Result<()> {
        let (Some(theirs), Phase::Execution) = (self.teacher.sentence(), window.tick.phase) else { return Ok(()) };
        let said = record.proposal.subgoal.as_ref();
        let is_over =
            target.decision.subgoal.as_ref().is_some_and(|it| it.step.is_none() && self.teacher.allows_planned(it));
        let ends_with_it = is_over && said.is_some_and(|it| it.step.is_none());
        self.scores.reasoner_accuracy.count(ends_with_it || said.is_some_and(|it| self.teacher.allows(it)));
        let is_on_the_tick = said.is_some_and(|it| Sentence::new(&it.text).says(theirs));
        self.scores.reasoner_accuracy_on_the_tick.count(ends_with_it || is_on_the_tick);

        if window.tick.number == 0 || !record.bank.new_lines().is_empty() {
            let draft = PlanReasoner::new(Arc::clone(self.pack)).propose(&window.instruction, &record.bank);
            let draft = draft?.subgoal;
            self.scores
                .reasoner_drafts_accepted
                .count(draft.is_some_and(|it| Some(&it.text) == said.map(|it| &it.text)));
        }
        Ok(())
    }

    /// A written line answers for one wanted line at most.
    pub fn finish(mut self) -> Scores {
        self.scores.precision.of = self.written.len();
        for (seq, wanted) in &self.wanted {
            let fits = |(its_seq, written): &(u32, Option<Event>)| {
                let likeness = written.as_ref().zip(wanted.as_ref()).and_then(|(ours, fact)| Likeness::of(ours, fact));
                i64::from(its_seq.abs_diff(*seq)) <= SAME_TIME_TICKS
                    && likeness.is_some_and(|it| it.worst <= SAME_OBJECT_PX)
            };
            let found = self.written.iter().position(fits).map(|at| self.written.remove(at));
            self.scores.recall.count(found.is_some());
        }
        self.scores.precision.hits = self.scores.recall.hits;
        self.scores
    }
}

fn texts(claims: &Claims) -> Vec<&str> {
    claims.claims.iter().map(|claim| &*claim.text).collect()
}
