//! From symbolic moves to primitives, once the objects have been located.

use std::collections::HashMap;

use gamma_arm::{
    primitive::Primitive,
    space::{self, Isometry, Vector},
};
use gamma_world::geometry::Pose;

use crate::{contract::Entry, skill::Move};

/// Primitives in the making, and where they leave the hand.
pub struct Course<'a> {
    /// It has every slot that a move names.
    places: &'a HashMap<String, Vector>,
    hand: Isometry,
    pub primitives: Vec<Primitive>,
}

impl<'a> Course<'a> {
    pub fn new(hand: Pose, places: &'a HashMap<String, Vector>) -> Self {
        Self { places, hand: space::isometry(hand), primitives: vec![] }
    }

    /// It rises first, so that it turns clear of what it has just touched.
    pub fn restore(mut self, unmet: Entry) -> Self {
        unmet.height.into_iter().for_each(|height| self.rise_to(height));
        let moves = [unmet.attitude.map(Move::Orient), unmet.width.map(|_| Move::Open)];
        self.follow(moves.iter().flatten())
    }

    pub fn follow<'m>(mut self, moves: impl IntoIterator<Item = &'m Move>) -> Self {
        for it in moves {
            let axis = self.hand.rotation * Vector::z();
            match it {
                Move::Open => self.primitives.push(Primitive::Open),
                Move::Close => self.primitives.push(Primitive::Close),
                Move::Clear { slot, by } => self.rise_to(self.places[slot].z + by),
                Move::To { slot, offset, back } => self.go(self.places[slot] + Vector::from(*offset) - axis * *back),
                Move::Withdraw(metres) => self.go(self.hand.translation.vector - axis * *metres),
                Move::Orient(attitude) => {
                    self.hand.rotation = attitude.rotation();
                    self.primitives.push(Primitive::Orient(space::pose(&self.hand)));
                }
            }
        }
        self
    }

    pub fn poses(&self) -> Vec<Pose> {
        let pose =
            |it: &Primitive| if let Primitive::Move(pose) | Primitive::Orient(pose) = it { Some(*pose) } else { None };
        self.primitives.iter().filter_map(pose).collect()
    }

    fn rise_to(&mut self, height: f64) {
        let at = self.hand.translation.vector;
        if at.z < height {
            self.go(Vector::new(at.x, at.y, height));
        }
    }

    fn go(&mut self, place: Vector) {
        self.hand.translation = place.into();
        self.primitives.push(Primitive::Move(space::pose(&self.hand)));
    }
}
