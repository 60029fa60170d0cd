//! A coarse trajectory. Every place in it is a query about an object of the step, and none is a coordinate.

use std::fmt;

use gamma_arm::space::Vector;
use serde::{Deserialize, Serialize};

use crate::posture::{Attitude, Direction, cm, to_centimetres};

pub const MAX_MOVES: usize = 32;
const MAX_TEXT_BYTES: usize = 300;
/// Of any length in a skill. It also catches centimetres given as metres.
const MAX_METRES: f64 = 0.6;

/// Lengths are in metres, and each `slot` names an object of the step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Move {
    Open,
    Close,
    /// Straight up, unless the hand is already `by` above the object.
    Clear {
        slot: String,
        by: f64,
    },
    Orient(Attitude),
    /// To `offset` from the object along the base's axes, and then `back` along the hand's.
    To {
        slot: String,
        #[serde(default)]
        offset: [f64; 3],
        #[serde(default)]
        back: f64,
    },
    /// Back along the hand's axis.
    Withdraw(f64),
}

/// What the wrist view must show before the policy is called.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Readiness {
    pub slot: String,
    /// The object's greatest distance from the line along which the hand points.
    pub within: f64,
    /// For a verifier that reads words.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub says: String,
}

/// The policy acts between `ready` and `after`, with the step's own sentence and evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skill {
    pub staging: Vec<Move>,
    pub ready: Readiness,
    #[serde(default)]
    pub after: Vec<Move>,
}

impl Skill {
    pub fn check(&self) -> Result<(), String> {
        if self.staging.len() + self.after.len() > MAX_MOVES {
            return Err(format!("a skill has at most {MAX_MOVES} moves"));
        }
        let lengths = |it: &Move| match it {
            Move::Clear { by: metres, .. } | Move::Withdraw(metres) => vec![*metres],
            Move::To { offset, back, .. } => [&offset[..], &[*back]].concat(),
            Move::Open | Move::Close | Move::Orient(_) => vec![],
        };
        if let Some(metres) = self.moves().flat_map(lengths).find(|it| !(0.0..=MAX_METRES).contains(&it.abs())) {
            return Err(format!("lengths are in metres, and {metres} is over the limit of {MAX_METRES}"));
        }
        if !(0.002..=0.1).contains(&self.ready.within) {
            return Err(format!("`within` is 0.002 to 0.1 metres, and not {}", self.ready.within));
        }
        let is_a_line = |text: &String| text.len() <= MAX_TEXT_BYTES && !text.contains(char::is_control);
        if !self.slots().chain([&self.ready.says]).all(is_a_line) {
            return Err(format!("a skill's texts are single lines of at most {MAX_TEXT_BYTES} bytes"));
        }
        self.attitudes().try_for_each(Attitude::check)
    }

    fn moves(&self) -> impl Iterator<Item = &Move> {
        self.staging.iter().chain(&self.after)
    }

    fn attitudes(&self) -> impl Iterator<Item = Attitude> {
        self.moves().filter_map(|it| if let Move::Orient(attitude) = it { Some(*attitude) } else { None })
    }

    /// Where it leaves the hand pointing, if it turns it at all.
    pub fn turns_to(&self) -> Option<Direction> {
        self.attitudes().last().map(|attitude| attitude.pointing)
    }

    pub fn slots(&self) -> impl Iterator<Item = &String> {
        let slots = self.moves().filter_map(|it| match it {
            Move::Clear { slot, .. } | Move::To { slot, .. } => Some(slot),
            _ => None,
        });
        slots.chain([&self.ready.slot])
    }

    /// As it has worked: with the hand along `axis`, and shifted as the verifier had to shift it.
    pub(crate) fn settled(&self, axis: Vector, shift: Vector) -> Self {
        let mut settled = self.clone();
        for it in settled.staging.iter_mut().rev().take_while(|it| !matches!(it, Move::Orient(_))) {
            if let Move::To { slot, offset, back } = it
                && *slot == self.ready.slot
            {
                *offset = (Vector::from(*offset) - axis * *back + shift).map(to_centimetres).into();
                *back = 0.0;
            }
        }
        settled
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open => f.write_str("open the fingers"),
            Self::Close => f.write_str("close the fingers"),
            Self::Clear { slot, by } => write!(f, "rise to {} above the {slot}", cm(*by)),
            Self::Orient(attitude) => write!(f, "turn to be {attitude}"),
            Self::Withdraw(metres) => write!(f, "withdraw by {}", cm(*metres)),
            Self::To { slot, offset, back } => {
                let along = Direction::ALL.map(|way| (way.vector().dot(&Vector::from(*offset)), way.to_string()));
                let parts = along.into_iter().chain([(*back, "short".into())]).filter(|(metres, _)| *metres > 0.0);
                let parts: Vec<String> = parts.map(|(metres, way)| format!("{} {way}", cm(metres))).collect();
                write!(f, "go to the {slot}")?;
                if parts.is_empty() { Ok(()) } else { write!(f, " ({})", parts.join(", ")) }
            }
        }
    }
}

impl fmt::Display for Readiness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the wrist view shows the {} within {} of straight ahead", self.slot, cm(self.within))?;
        if self.says.is_empty() { Ok(()) } else { write!(f, " ({})", self.says) }
    }
}

impl fmt::Display for Skill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.staging.iter().try_for_each(|it| write!(f, "{it}; "))?;
        write!(f, "once {}, call the policy", self.ready)?;
        self.after.iter().try_for_each(|it| write!(f, "; {it}"))
    }
}
