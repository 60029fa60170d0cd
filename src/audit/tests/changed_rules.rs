//! A later gamma, whose rules have other thresholds and other words.

use std::{path::Path, sync::Arc};

use gamma_audit::{
    Run,
    rules::{Rules, TodaysRules},
    variant,
};
use gamma_harness::{
    RULES_VERSION, WindowError,
    claim::{Claims, Proposal},
    decision::Hold,
    switches::Switches,
    tick::TickRecord,
};
use gamma_tasks::pack::Pack;
use gamma_world::window::Window;

#[derive(Clone, Copy, Debug)]
pub struct Changes {
    /// A lift needs a metre, a rest must be within a pixel of its target, and every step waits a tick more.
    pub thresholds: bool,
    pub explanations: bool,
    pub version: &'static str,
}

pub const NONE: Changes = Changes { thresholds: false, explanations: false, version: RULES_VERSION };
pub const BOTH: Changes = Changes { thresholds: true, explanations: true, version: "a later one" };

struct Changed(TodaysRules, Changes);

impl Changes {
    pub fn audit(self, bag: &Path) -> Run {
        let make = |pack: Arc<Pack>, switches: Switches| -> Box<dyn Rules> {
            let pack = if self.thresholds { Arc::new(stricter(&pack)) } else { pack };
            Box::new(Changed(TodaysRules::new(pack, switches), self))
        };
        gamma_audit::read_under(bag, &make).unwrap()
    }
}

fn stricter(pack: &Pack) -> Pack {
    let mut changes = vec![format!("tick.handoff_ticks={}", pack.spec().tick.handoff_ticks + 1)];
    for (name, sentence) in pack.spec().own_sentences() {
        for (at, predicate) in sentence.evidence.iter().enumerate() {
            match predicate.name() {
                "lifted" => changes.push(format!("sentences.{name}.evidence.{at}.lifted.rise=1")),
                "resting_on" => changes.push(format!("sentences.{name}.evidence.{at}.resting_on.radius=1")),
                _ => {}
            }
        }
    }
    variant::of(pack, &changes).unwrap()
}

impl Rules for Changed {
    fn version(&self) -> &str {
        self.1.version
    }

    fn judge(&mut self, window: &Window, claims: &Claims, proposal: &Proposal) -> Result<TickRecord, WindowError> {
        let mut record = self.0.judge(window, claims, proposal)?;
        if !self.1.explanations {
            return Ok(record);
        }
        let reword = |text: &mut String| *text = format!("in other words, {}", text.to_uppercase());
        let decision = &mut record.decision;
        for verdict in record.verdicts.verdicts.iter_mut().chain(&mut decision.verdict) {
            reword(&mut verdict.reason);
            verdict.evidence.iter_mut().for_each(|it| reword(&mut it.detail));
        }
        decision.state.attempt.iter_mut().flat_map(|it| &mut it.evidence).for_each(|it| reword(&mut it.detail));
        if let Some(Hold::Waiting { reason } | Hold::Asking { reason, .. } | Hold::GivenUp { reason }) =
            &mut decision.hold
        {
            reword(reason);
        }
        Ok(record)
    }
}
