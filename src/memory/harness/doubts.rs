//! Facts about lost identity: that the tracker's guess is no more than that, and what the operator has answered.

use super::{Fact, Witness};
use crate::{
    doubt::Doubt,
    event::Event,
    stamp::Stamp,
    step::Object,
    window::{NoticeKind, Phase, Presence, Track},
};

impl Witness<'_> {
    pub(super) fn doubts(&self) -> impl Iterator<Item = Fact> {
        let answers = self.window.notices.iter().filter(|notice| notice.kind == NoticeKind::OperatorAnswered);
        let answers = answers.filter_map(|notice| {
            let [subject, chosen] = notice.objects.clone().try_into().ok()?;
            self.beliefs.doubts.iter().find(|doubt| doubt.subject.track == subject.track)?;
            Some(Fact::seen(
                Event::Answered { subject, chosen },
                self.window.tick.end,
                "confirmed",
                "the operator said so".into(),
            ))
        });
        self.window.tracks.iter().filter_map(|track| self.uncertain(track)).chain(answers)
    }

    /// Look-alikes may mix freely, unless one hid something or was singled out before.
    fn uncertain(&self, subject: &Track) -> Option<Fact> {
        let tracks = || self.window.tracks.iter();
        let holder = tracks().find(|track| Some(track.id) == subject.cover).unwrap_or(subject);
        let known_since = if subject.cover.is_some() { subject.presence_since } else { self.last_shown(subject)? };
        let confused_at =
            holder.confused_at.filter(|at| *at > known_since && Some(*at) > self.beliefs.questioned_at(subject.id))?;

        let alike = || tracks().filter(|track| track.id == holder.id || holder.rivals.contains(&track.id));
        let is_back = |track: &&Track| track.presence != Presence::Gone && !track.moving;
        let mut candidates: Vec<Object> = alike().filter(is_back).map(Track::at_rest).collect();
        candidates.sort_by_key(|candidate| candidate.point.col);
        let may_wait = self.window.tick.phase == Phase::Demonstration && candidates.len() < alike().count();
        (candidates.len() > 1 && !may_wait).then(|| {
            let detail = format!("{} of them were out of sight at once", alike().count());
            Fact::seen(
                Event::Uncertain(Doubt { subject: subject.at_rest(), candidates }),
                confused_at,
                "vanished",
                detail,
            )
        })
    }

    fn last_shown(&self, track: &Track) -> Option<Stamp> {
        let mut shown = self.beliefs.demonstrated.iter();
        shown.rfind(|(_, step)| step.objects().any(|(_, object)| object.track == track.id)).map(|(stamp, _)| *stamp)
    }
}
