//! An object's main colours. A detector takes parts of a hand for the object that it hides, and these tell them apart.

use super::{
    camera::{Colour, difference},
    look::Look,
};

/// Colours that are closer than this many levels are alike, once they are equally bright.
const ALIKE_LEVELS: f32 = 26.0;
/// In a hand's shadow, or turned to the light, a colour's brightness changes by up to this factor.
const SHADING: f32 = 1.6;
/// A main colour fills this share of the object's box. The others may be its edges, mixed with the bench.
const MAIN_SHARE: f32 = 0.2;
/// Of a box that shows the object, at least this share has one of its main colours. Fingers may hide the rest.
const SHOWN_SHARE: f32 = 0.1;

/// It is empty for an object that has no main colour, which may then look like anything.
#[derive(Clone, Debug, Default)]
pub struct Palette(Vec<Colour>);

impl Palette {
    pub fn of(look: &Look) -> Self {
        let mut own = look.own_colours();
        let least = MAIN_SHARE * look.colours().count() as f32;
        let mut main = vec![];
        loop {
            let count = |colour: &Colour| own.iter().filter(|other| are_alike(*colour, **other)).count();
            match own.iter().copied().max_by_key(count) {
                Some(commonest) if count(&commonest) as f32 >= least => {
                    own.retain(|other| !are_alike(commonest, *other));
                    main.push(commonest);
                }
                _ => return Self(main),
            }
        }
    }

    pub fn shows_in(&self, look: &Look) -> bool {
        let shown = look.colours().filter(|colour| self.0.iter().any(|main| are_alike(*main, *colour)));
        self.0.is_empty() || shown.count() as f32 >= SHOWN_SHARE * look.colours().count() as f32
    }
}

fn are_alike(known: Colour, colour: Colour) -> bool {
    let brightness = |it: Colour| it.iter().sum::<f32>().max(1.0);
    let gain = (brightness(known) / brightness(colour)).clamp(1.0 / SHADING, SHADING);
    difference(known, colour.map(|level| level * gain)) <= ALIKE_LEVELS
}
