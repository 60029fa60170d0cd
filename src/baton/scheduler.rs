//! The lookahead transition: of a subtask's rivals, the one that the later steps can use.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{
    SkillMemory, Subtask,
    contract::{Constraint, Entry},
    lesson::Rival,
    posture::Direction,
    skill::Skill,
};

/// How one step is to be done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub entry: Entry,
    pub skill: Skill,
    /// Why this skill.
    pub reason: String,
}

impl SkillMemory {
    /// The constraints on a subtask, each with the later one that asks for it. A grasp matters until it is let go.
    pub fn demands<'a>(&self, subtask: &Subtask, later: &'a [Subtask]) -> Vec<(&'a Subtask, Constraint)> {
        let held = later.iter().position(Subtask::lets_go).map_or(later.len(), |at| at + 1);
        let later = &later[..if subtask.takes() { held } else { later.len().min(1) }];
        later
            .iter()
            .flat_map(|it| self.constraints(&subtask.kind, &it.kind).into_iter().map(move |c| (it, c)))
            .collect()
    }

    /// The oldest rival that fits, and why. With a `grasp`, it must also have worked with the full hand pointing that way.
    pub fn schedule(
        &self,
        subtask: &Subtask,
        later: &[Subtask],
        grasp: Option<Direction>,
    ) -> Result<(&Rival, String), String> {
        let (rivals, demands) = (self.rivals(&subtask.kind), self.demands(subtask, later));
        let said: Vec<String> = demands.iter().map(|(by, it)| format!("before \"{}\" it {it}", by.kind)).collect();
        let said = if said.is_empty() { "no later step constrains it".into() } else { said.join(", and ") };
        let fits = |rival: &Rival| {
            let takes_the_grasp =
                rival.skill.turns_to().is_some() || grasp.zip(rival.form()).is_none_or(|(a, b)| a == b);
            takes_the_grasp && demands.iter().all(|(_, constraint)| constraint.allows(rival.form()))
        };
        match rivals.iter().position(|rival| fits(rival)) {
            Some(at) => Ok((rivals[at], format!("rival {} of {}: {said}", at + 1, rivals.len()))),
            None if rivals.is_empty() => Err(self.no_skill_for(subtask)),
            None => Err(format!("no rival of \"{}\" fits: {said}", subtask.kind)),
        }
    }

    fn no_skill_for(&self, subtask: &Subtask) -> String {
        let known = self.by_subject().into_keys().flatten().filter(|kind| !self.rivals(kind).is_empty());
        let known: IndexSet<String> = known.map(|kind| format!("\"{kind}\"")).collect();
        let others = if known.is_empty() {
            "nor for any other subtask".into()
        } else {
            format!("only for {}", Vec::from_iter(known).join(", "))
        };
        format!("no skill for \"{}\" is known, {others}", subtask.kind)
    }
}
