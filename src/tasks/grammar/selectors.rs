//! The words before a noun's name that single it out: "other", "leftmost", "second", "empty".

use gamma_world::side::Side;

use crate::{
    form::{Filter, Turn},
    lexicon::words::is_in,
    numbers,
    verbs::{MOVE, PUT_AT, PUT_IN, PUT_ON, TOUCH},
};

/// To a camera that looks down at a slant, what is nearer is lower in the picture.
const SIDES: [(&str, Side); 4] = [
    ("left leftmost", Side::Left),
    ("right rightmost", Side::Right),
    ("nearest closest nearer near front frontmost bottom bottommost lower lowest", Side::Below),
    ("farthest furthest farther far back rear top topmost upper highest", Side::Above),
];

#[derive(Clone, Copy, Default)]
enum Position {
    #[default]
    Anywhere,
    From(Side),
    Middle,
}

#[derive(Default)]
pub struct Selectors {
    pub is_other: bool,
    pub states: Vec<Filter>,
    position: Position,
    turn: Option<Turn>,
}

impl Selectors {
    /// The error is the word that is none.
    pub fn read(words: &[String]) -> Result<Self, &str> {
        let past = |verbs: &[&str]| Filter::Past {
            verbs: verbs.iter().map(|it| (*it).into()).collect(),
            is_target: false,
            turn: None,
        };
        let mut selectors = Self::default();
        let mut words = words.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            let side = SIDES.into_iter().find(|(list, _)| is_in(list, word)).map(|(_, side)| side);
            let is_placed = !matches!(selectors.position, Position::Anywhere);
            match word {
                "same" => {}
                "most" | "hand" if is_placed => {}
                "far" if words.peek().is_some_and(|next| is_in("left right", next)) => {}
                "other" | "remaining" | "different" => selectors.is_other = true,
                "non" if words.next_if_eq(&"empty").is_some() => selectors.states.push(Filter::Filled),
                "full" | "occupied" => selectors.states.push(Filter::Filled),
                "empty" => selectors.states.push(Filter::Empty),
                "hidden" | "covered" => selectors.states.push(Filter::Hidden),
                "touched" => selectors.states.push(past(&[TOUCH])),
                "moved" => selectors.states.push(past(&[MOVE, PUT_ON, PUT_IN, PUT_AT])),
                "middle" | "center" | "centre" | "central" if !is_placed => selectors.position = Position::Middle,
                "last" if selectors.turn.is_none() => selectors.turn = Some(Turn::Last),
                _ => match (side, numbers::read_ordinal(word)) {
                    (Some(side), _) if !is_placed => selectors.position = Position::From(side),
                    (_, Some(nth)) if selectors.turn.is_none() => selectors.turn = Some(Turn::Nth(nth)),
                    _ => return Err(word),
                },
            }
        }
        if let Some(Filter::Past { turn, .. }) = selectors.states.last_mut() {
            *turn = selectors.turn.take();
        }
        Ok(selectors)
    }

    /// Whether they say any more than "the same".
    pub fn single_out(&self) -> bool {
        self.is_other || !self.states.is_empty() || self.turn.is_some() || !matches!(self.position, Position::Anywhere)
    }

    /// For "the second cube that was touched", where it counts in time.
    pub fn take_turn(&mut self) -> Option<Turn> {
        self.turn.take()
    }

    /// For "from the left" or "on the left". With no side, it is "in the middle".
    pub fn count_from(&mut self, side: Option<Side>) {
        self.position = side.map_or(Position::Middle, Position::From);
    }

    /// It fails for an ordinal with nothing to count from.
    pub fn rank(&self) -> Result<Option<Filter>, ()> {
        match (self.position, self.turn) {
            (Position::Anywhere, None) => Ok(None),
            (Position::Middle, None) => Ok(Some(Filter::Middle)),
            (Position::From(from), None) => Ok(Some(Filter::Ranked { from, nth: 1 })),
            (Position::From(from), Some(Turn::Nth(nth))) => Ok(Some(Filter::Ranked { from, nth })),
            _ => Err(()),
        }
    }
}
