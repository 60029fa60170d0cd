//! Covers under covers.

use crate::perception::tracklet::Tracklet;

/// The index of the cover in the open that this tracklet is under, at any depth.
pub fn outermost_cover(tracklets: &[Tracklet], at: usize) -> Option<usize> {
    let cover_of = |at: &usize| {
        let cover = tracklets[*at].cover?;
        tracklets.iter().position(|it| it.id == Some(cover))
    };
    std::iter::successors(cover_of(&at), cover_of).take(tracklets.len()).last()
}
