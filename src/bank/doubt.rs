//! It matters which of several objects is which, and the evidence does not say.

use std::fmt;

use gamma_world::{
    object::Object,
    window::{Notice, NoticeKind},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    /// For a name that fits several objects, it has that name as its class, and no track.
    pub subject: Object,
    /// It is, or is under, one of these. They are in order from the left.
    pub candidates: Vec<Object>,
}

impl Doubt {
    /// The operator's choice of a candidate, counting from 1.
    pub fn answered_with(&self, number: u32) -> Result<Notice, String> {
        let chosen = (number as usize).checked_sub(1).and_then(|index| self.candidates.get(index));
        let chosen = chosen.ok_or_else(|| format!("there is no candidate {number}: {self}"))?;
        let objects = vec![self.subject.clone(), chosen.clone()];
        Ok(Notice { kind: NoticeKind::OperatorAnswered, plan_step: 0, text: chosen.to_string(), objects })
    }
}

/// "the red cube is under", "the cube that was shown is" or "the cube that is meant is".
pub fn whereabouts(subject: &Object, candidate: &Object) -> String {
    let class = &subject.class;
    if subject.track == Object::UNBOUND {
        format!("the {class} that is meant is")
    } else if *class == candidate.class {
        format!("the {class} that was shown is")
    } else {
        format!("the {class} is under")
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbered: Vec<String> =
            (1..).zip(&self.candidates).map(|(number, it)| format!("{number}) the {it}")).collect();
        let first = self.candidates.first().unwrap_or(&self.subject);
        write!(f, "{} one of {}", whereabouts(&self.subject, first), numbered.join(", "))
    }
}
