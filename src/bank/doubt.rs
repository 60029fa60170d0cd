//! Identity that is lost: objects that look alike have moved out of sight, and it matters which is which.

use std::fmt;

use gamma_world::object::Object;

#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub subject: Object,
    /// It is, or is under, one of these. They are in order from the left.
    pub candidates: Vec<Object>,
}

/// "the red cube is under" or "the cube that was shown is".
pub fn whereabouts(subject: &Object, candidate: &Object) -> String {
    let class = &subject.class;
    if *class == candidate.class { format!("the {class} that was shown is") } else { format!("the {class} is under") }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbered: Vec<String> =
            (1..).zip(&self.candidates).map(|(number, it)| format!("{number}) the {it}")).collect();
        let first = self.candidates.first().unwrap_or(&self.subject);
        write!(f, "{} one of {}", whereabouts(&self.subject, first), numbered.join(", "))
    }
}
