//! Putting a doubt to the operator, who can only answer by the points that are shown.

use gamma_bank::doubt::Doubt;
use gamma_world::window::{Presence, RECALL_SECONDS, Track, Window};

use crate::decision::Hold;

/// It gives each candidate where the tracker has it now. The bank has no point for one that is on its way.
pub fn about(Doubt { subject, candidates }: Doubt, window: &Window) -> Hold {
    let tracks: Vec<&Track> = candidates.iter().filter_map(|candidate| window.track_of(candidate)).collect();
    let has_a_place = |track: &&&Track| track.presence != Presence::Gone && !window.is_supplanted(track);
    let offered: Vec<_> = tracks.iter().filter(has_a_place).map(|track| track.as_it_stands()).collect();
    let awaited = tracks.iter().find(|track| may_turn_up(track, window));
    if awaited.is_some() || offered.is_empty() {
        let class = awaited.map(|track| &track.class).or(candidates.first().map(|it| &it.class));
        let reason = format!("a {} that may be the right one has yet to be found", class.unwrap_or(&subject.class));
        return Hold::Waiting { reason };
    }
    let doubt = Doubt { subject, candidates: offered };
    let reason = format!("{doubt}; answer with its number");
    Hold::Asking { doubt, reason }
}

/// Whether it has just gone, or just gone out of sight on its way, so that no point shows the operator where it is.
fn may_turn_up(track: &Track, window: &Window) -> bool {
    let is_lost_on_its_way = track.presence == Presence::Occluded && track.moving && !window.is_supplanted(track);
    let is_recent = window.tick.end.seconds_since(track.presence_since) < RECALL_SECONDS;
    window.has_just_gone(track) || is_lost_on_its_way && is_recent
}
