//! Naming the things in one frame. A record has every frame's detections, but tracks only at each window's end.

use gamma_world::{
    geometry::Point,
    window::{Detection, Presence, Track},
};
use serde::Serialize;

#[derive(Serialize)]
pub struct Label {
    text: String,
    row: f32,
    col: f32,
    size: f32,
}

/// For a window's last frame. What is covered is named with its cover, as that is what the frame shows there.
pub fn of_tracks(tracks: &[Track], detections: &[Detection]) -> Vec<Label> {
    let label = |track: &Track| {
        let mut text = name(track, hidden_by(track, tracks));
        match track.presence {
            Presence::Seen if detections.iter().any(|found| found.class == track.class && is_at(track, found)) => {}
            // A track is `Seen` for a few frames after its last detection, when something else may be in its place.
            Presence::Seen | Presence::Occluded => text += " (out of sight)",
            Presence::Covered if outermost_cover(track, tracks).is_none() => text += " (covered)",
            Presence::Covered | Presence::Gone => return None,
        }
        let Point { row, col } = track.point.into();
        Some(Label { text, row, col, size: track.size })
    };
    tracks.iter().filter_map(label).collect()
}

/// For a frame between two windows' ends. A detection has its track's number only where that is beyond doubt.
pub fn of_detections(detections: &[Detection], before: &[Track], after: &[Track]) -> Vec<Label> {
    let label = |found: &Detection| {
        let text = match track_of(found, detections, before, after) {
            Some([earlier, later]) => {
                let is_still_hidden = |it: &&Track| hidden_by(later, after).any(|other| other.id == it.id);
                name(earlier, hidden_by(earlier, before).filter(is_still_hidden))
            }
            None => found.class.clone(),
        };
        Label { text, row: found.row, col: found.col, size: found.bounds().longer_side() }
    };
    // A hand has no track, and so no label at a window's end either.
    let is_tracked = |found: &&Detection| before.iter().chain(after).any(|track| track.class == found.class);
    detections.iter().filter(is_tracked).map(label).collect()
}

/// Its track at both ends: the only thing of its class, or the one that is at its place at both.
fn track_of<'a>(
    found: &Detection,
    detections: &[Detection],
    before: &'a [Track],
    after: &'a [Track],
) -> Option<[&'a Track; 2]> {
    let alike = before.iter().filter(|track| track.class == found.class);
    let is_alone = alike.clone().count() == 1 && detections.iter().filter(|it| it.class == found.class).count() == 1;
    let ends = alike.filter_map(|earlier| Some([earlier, after.iter().find(|later| later.id == earlier.id)?]));
    let mut fitting = ends
        .filter(|ends| ends.iter().all(|track| track.presence == Presence::Seen && (is_alone || is_at(track, found))));
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => Some(only),
        _ => None,
    }
}

fn is_at(track: &Track, found: &Detection) -> bool {
    found.centre().distance(track.point.into()) < track.size / 2.0
}

fn name<'a>(track: &Track, hidden: impl Iterator<Item = &'a Track>) -> String {
    let hidden: Vec<&str> = hidden.map(|it| it.class.as_str()).collect();
    let hiding = if hidden.is_empty() { String::new() } else { format!(", hides {}", hidden.join(" and ")) };
    format!("{} {}{hiding}", track.id, track.class)
}

fn hidden_by<'a>(cover: &'a Track, tracks: &'a [Track]) -> impl Iterator<Item = &'a Track> {
    tracks.iter().filter(|track| outermost_cover(track, tracks).is_some_and(|it| it.id == cover.id))
}

/// Covers nest. `None` for a thing in the open, and for one whose cover is gone.
fn outermost_cover<'a>(track: &'a Track, tracks: &'a [Track]) -> Option<&'a Track> {
    let cover_of =
        |it: &&Track| tracks.iter().find(|cover| it.presence == Presence::Covered && it.cover == Some(cover.id));
    // A damaged record may have covers in a circle.
    let outermost = std::iter::successors(cover_of(&track), cover_of).take(tracks.len()).last()?;
    matches!(outermost.presence, Presence::Seen | Presence::Occluded).then_some(outermost)
}
