//! A tick as `gamma replay` prints it.

use gamma_bank::step::Switch;
use gamma_episode::Directive;
use gamma_harness::{
    decision::{Decision, Hold},
    tick::TickRecord,
    verdict::{Verdict, VerdictKind},
};
use gamma_world::window::Window;
use serde_json::{Value, json};

pub fn as_json(time: f64, window: &Window, TickRecord { claims, verdicts, bank, decision, .. }: &TickRecord) -> Value {
    let verdict = |it: &Verdict| json!({ "claim": it.claim, "verdict": it.kind.to_string(), "reason": it.reason, "correction": it.correction });
    let switch = |next: &Switch| json!({ "subgoal": next.subgoal.text, "time": time + next.start.seconds_since(window.tick.end) });
    json!({
        "tick": window.tick.number,
        "time": time,
        "phase": window.tick.phase.to_string(),
        "wrote": bank.new_lines().iter().map(|line| &line.entry.text).collect::<Vec<_>>(),
        "subgoal": decision.subgoal.as_ref().map(|subgoal| &subgoal.text),
        "plan_step": decision.subgoal.as_ref().map(|subgoal| subgoal.plan_step),
        "next": decision.next.as_ref().map(switch),
        "raw_answer": claims.raw_answer,
        "verdicts": verdicts.verdicts.iter().map(verdict).collect::<Vec<_>>(),
        "subgoal_verdict": decision.verdict.as_ref().map(verdict),
        "hold": decision.hold.as_ref().map(Hold::reason),
        "gaps": window.gaps.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
}

/// Only what is news: the verdicts, and a change of subgoal.
pub fn as_text(time: f64, TickRecord { verdicts, decision, .. }: &TickRecord, last: &Decision) -> String {
    let overruled = decision.verdict.iter().filter(|verdict| verdict.kind != VerdictKind::Admit);
    let mut news: Vec<String> = verdicts.verdicts.iter().chain(overruled).map(Verdict::to_string).collect();
    let told = Directive::from(decision).to_string();
    if told != Directive::from(last).to_string() {
        news.push(format!("=> {told}"));
    }
    let tick = &decision.tick;
    news.extend(
        decision.next.iter().map(|next| {
            format!("=> in {:.2} s, as predicted: {}", next.start.seconds_since(tick.end), next.subgoal.text)
        }),
    );
    news.iter().map(|line| format!("{time:6.1} s  {:<13} {:>3}  {line}\n", tick.phase, tick.number)).collect()
}
