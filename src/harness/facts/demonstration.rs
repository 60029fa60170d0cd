//! Facts about what a demonstration shows.

use gamma_bank::{
    event::Event,
    step::{Argument, Step, Value},
};
use gamma_evidence::{Evidence, all_held_at};
use gamma_tasks::spec::{Sentence, SlotType};
use gamma_world::window::Phase;

use super::fact::Fact;
use crate::witness::Witness;

/// In the order in which they happened.
pub fn demonstrated(witness: &Witness) -> Vec<Fact> {
    shown_of(witness, |_, sentence| sentence.demonstrated)
}

/// The same, for the sentences that `is_watched` accepts by their names.
pub fn shown_of(witness: &Witness, is_watched: impl Fn(&String, &Sentence) -> bool) -> Vec<Fact> {
    let tick = &witness.window.tick;
    if tick.phase == Phase::Execution && !tick.ends_a_demonstration() {
        return vec![];
    }
    let sentences = witness.pack.spec().sentences.iter().filter(|(name, sentence)| is_watched(name, sentence));
    let steps = sentences.flat_map(|(name, sentence)| every_step(witness, name, sentence));
    let shown = |step: Step| {
        let evidence = demonstration_evidence(witness, &step);
        Some(Fact { happened: all_held_at(&evidence)?, event: Event::Demonstrated(step), evidence })
    };
    let mut facts: Vec<Fact> = steps.filter_map(shown).collect();
    // A jump of the picture at the execution's start shows nothing.
    facts.retain(|fact| tick.phase == Phase::Demonstration || fact.happened < tick.end);
    facts.sort_by_key(|fact| fact.happened);
    facts
}

/// Only the same step with the same objects spends evidence, so a true repeat is written again.
pub fn demonstration_evidence(witness: &Witness, step: &Step) -> Vec<Evidence> {
    let beliefs = witness.beliefs;
    let last_shown = beliefs.demonstrated.iter().rfind(|(_, shown)| shown.is_same_action(step));
    let since = last_shown.map(|(stamp, _)| *stamp).max(beliefs.progress_at).unwrap_or_default();
    witness.evidence(step, None, since, &[])
}

/// The sentence with every choice of objects, none of them twice.
fn every_step(Witness { pack, window, .. }: &Witness, name: &str, sentence: &Sentence) -> Vec<Step> {
    let mut steps = vec![Step { sentence: name.into(), arguments: vec![] }];
    for (slot, kind) in &sentence.slots {
        let SlotType::Class(group) = kind else { return vec![] };
        let mut longer = vec![];
        for step in &steps {
            for track in &window.tracks {
                if pack.classes().is_a(&track.class, group) && step.objects().all(|(_, it)| it.track != track.id) {
                    let mut step = step.clone();
                    step.arguments.push(Argument { slot: slot.clone(), value: Value::Object(track.at_rest()) });
                    longer.push(step);
                }
            }
        }
        steps = longer;
    }
    steps
}
