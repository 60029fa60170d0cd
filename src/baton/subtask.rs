//! A step of a plan, as Baton knows it. All of it follows from the pack's sentence and that sentence's evidence.

use anyhow::{Context, Result, anyhow, ensure};
use gamma_arm::primitive::Until;
use gamma_bank::step::Step;
use gamma_evidence::{Grip, Predicate, Reference};
use gamma_tasks::{pack::Pack, plan, verbs::UNVERIFIED};

#[derive(Clone, Debug, PartialEq)]
pub struct Subtask {
    /// Its words with groups for classes. Like steps share it, and so their skills and contracts.
    pub kind: String,
    /// As an instruction spells it.
    pub words: String,
    pub slots: Vec<String>,
    /// The slot of the object or the place that the hand goes to.
    pub target: String,
    pub until: Until,
    /// In metres, for [`Until::Lifted`].
    pub rise: f64,
}

impl Subtask {
    pub fn of(pack: &Pack, step: &Step) -> Result<Self> {
        let unworded = || format!("Baton needs the pack's sentence `{}` to have `words`", step.sentence);
        let (kind, words) = pack.spell_kind(step).zip(pack.spell(step)).with_context(unworded)?;
        ensure!(
            step.sentence != UNVERIFIED,
            "gamma cannot verify \"{words}\", so Baton could not tell whether it worked"
        );
        let evidence = &pack.spec().sentences[&step.sentence].evidence;
        let slots: Vec<String> =
            step.arguments.iter().map(|it| it.slot.clone()).filter(|it| step.point(it).is_some()).collect();
        let spot = slots.iter().map(String::as_str).find(|slot| step.spot(slot).is_some());
        // A predicate names what is moved first, and where it goes last.
        let named = evidence.iter().map(object_slots).max_by_key(Vec::len).and_then(|it| it.last().copied());
        let target = spot
            .or(named)
            .or(slots.last().map(String::as_str))
            .with_context(|| format!("\"{words}\" names no object to stage the hand at"))?;
        let stop = |predicate: &Predicate| match predicate.grip() {
            Grip::Lifts { rise, .. } => Some((Until::Lifted, rise.into())),
            Grip::Takes { .. } => Some((Until::Grasped, 0.0)),
            Grip::LetsGo => Some((Until::Released, 0.0)),
            Grip::Unchanged => None,
        };
        let (until, rise) =
            evidence.iter().filter_map(stop).max_by_key(|(until, _)| *until).unwrap_or((Until::Completed, 0.0));
        Ok(Self { kind: plain_kind(&kind), words, target: target.into(), slots, until, rise })
    }

    pub fn takes(&self) -> bool {
        matches!(self.until, Until::Grasped | Until::Lifted)
    }

    pub fn lets_go(&self) -> bool {
        self.until == Until::Released
    }
}

fn object_slots(predicate: &Predicate) -> Vec<&str> {
    let slot = |reference| match reference {
        Reference::ObjectSlot(slot) => Some(slot),
        Reference::PlaceSlot(_) | Reference::NumberSlot(_) | Reference::Class(_) => None,
    };
    predicate.references().into_iter().filter_map(slot).collect()
}

/// A subtask's kind, however it was typed.
pub fn plain_kind(kind: &str) -> String {
    kind.to_lowercase().trim_end().trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The index of the subtask that took what the hand holds once all these are done. `None` if the hand is empty.
pub fn taker(done: &[Subtask]) -> Option<usize> {
    done.iter().rposition(|it| it.takes() || it.lets_go()).filter(|at| done[*at].takes())
}

pub fn decompose(pack: &Pack, instruction: &str) -> Result<Vec<Subtask>> {
    let steps = plan::outline(pack, &pack.task(instruction)?);
    let steps = steps.map_err(|why| anyhow!("with no scene, {why}. Spell its steps out, joined by \"then\""))?;
    steps.iter().map(|step| Subtask::of(pack, step)).collect()
}
