//! Tokens and pictures in a row, each with its place in time and in its picture.

use std::{ops::Range, rc::Rc};

use tch::Tensor;

use super::{decoder::Decoder, vision::Picture};

#[derive(Clone, Default)]
pub struct Sequence {
    items: Vec<Item>,
}

#[derive(Clone)]
struct Item {
    token: u32,
    /// Time, row and column. They are the same for text.
    position: [i64; 3],
    /// Where what follows it stands. A picture takes only as many positions as its longer side has tokens.
    next_position: i64,
    /// The picture that this is a part of, and which part.
    part: Option<(Rc<Picture>, i64)>,
}

impl Sequence {
    pub fn push(&mut self, token: u32) {
        let at = self.next_position();
        self.items.push(Item { token, position: [at; 3], next_position: at + 1, part: None });
    }

    /// `token` is the one that stands for each of its parts.
    pub fn push_picture(&mut self, token: u32, picture: &Rc<Picture>) {
        let (start, Picture { rows, cols, .. }) = (self.next_position(), &**picture);
        self.items.extend((0..rows * cols).map(|part| Item {
            token,
            position: [start, start + part / cols, start + part % cols],
            next_position: start + rows.max(cols),
            part: Some((Rc::clone(picture), part)),
        }));
    }

    fn next_position(&self) -> i64 {
        self.items.last().map_or(0, |item| item.next_position)
    }

    pub(super) fn slice(&self, range: Range<usize>) -> Self {
        Self { items: self.items[range].into() }
    }

    pub fn tokens(&self) -> impl ExactSizeIterator<Item = u32> {
        self.items.iter().map(|item| item.token)
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    /// How many items the two start with alike.
    pub(super) fn shared_with(&self, other: &Self) -> usize {
        let key = |item: &Item| (item.token, item.part.as_ref().map(|(picture, part)| (Rc::as_ptr(picture), *part)));
        self.items.iter().zip(&other.items).take_while(|(ours, theirs)| key(ours) == key(theirs)).count()
    }

    /// Into a row of `embedded` for each item.
    pub(super) fn embed(&self, decoder: &Decoder, embedded: &mut Tensor) {
        let (items, mut first) = (&self.items, 0);
        embedded.copy_(&decoder.embed(&items.iter().map(|it| it.token.into()).collect::<Vec<_>>()));
        let part = |item: &Item| item.part.as_ref().map(|(_, part)| *part);
        for run in items.chunk_by(|before, item| part(before).map(|part| part + 1) == part(item)) {
            if let Some((picture, part)) = &run[0].part {
                embedded.narrow(0, first, run.len() as i64).copy_(&picture.embedded.narrow(0, *part, run.len() as i64));
            }
            first += run.len() as i64;
        }
    }

    /// As a pass takes them, but on the host.
    pub(super) fn places(&self, first_slot: usize, lasting: usize) -> Tensor {
        let slots = first_slot as i64..;
        let rows = self
            .items
            .iter()
            .zip(slots)
            .flat_map(|(item, slot)| item.position.into_iter().chain([slot, lasting as i64]));
        Tensor::from_slice(&rows.collect::<Vec<_>>()).view([-1, 5]).tr().contiguous()
    }
}
