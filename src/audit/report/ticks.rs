//! A run's ticks with their frames, as the page's script reads them.

use std::{io::Write, path::Path};

use anyhow::Result;
use gamma_bank::line::BankLine;
use gamma_harness::{tick::TickRecord, verdict::Verdict};
use gamma_storage::{bag::Bag, stored::Storable};
use gamma_world::{
    sampling::TickSpec,
    stamp::Stamp,
    window::{Track, Window},
};
use serde_json::{Value, json};

use super::{labels, page::write_data, picture::Picture};
use crate::{
    audit::Audit,
    record::{self, Item, RecordedTick},
    timeline::When,
};

/// About 60 MB. A longer run keeps only each tick's last frame, and a still longer one only that of every few ticks.
const MAX_FRAMES: usize = 2000;

/// The bag is read again, a tick at a time.
pub fn write(out: &mut impl Write, bag: &Path, audit: &Audit) -> Result<()> {
    let spec = audit.run.pack.as_ref().map_or_else(TickSpec::default, |pack| pack.spec().tick);
    let mut ticks = Ticks { audit, spec, earlier_tracks: vec![] };
    record::read(&Bag::open(bag)?, true, |item| {
        let Item::Tick(tick) = item else { return Ok(()) };
        write_data(out, "tick", &ticks.as_json(&tick))?;
        ticks.earlier_tracks = tick.window.tracks;
        Ok(())
    })?;
    Ok(())
}

struct Ticks<'a> {
    audit: &'a Audit,
    spec: TickSpec,
    /// As the last window left them.
    earlier_tracks: Vec<Track>,
}

impl Ticks<'_> {
    fn time(&self, stamp: Stamp) -> f64 {
        stamp.seconds_since(self.audit.run.first_image)
    }

    fn as_json(&self, tick: &RecordedTick) -> Value {
        let RecordedTick { window, stages: TickRecord { claims, verdicts, bank, proposal, decision }, .. } = tick;
        let when = When::new(&window.tick, self.audit.run.first_image);
        let subgoal = decision.subgoal.as_ref().map(|subgoal| {
            let points: Vec<_> = subgoal.step.iter().flat_map(|step| step.objects()).map(|(_, it)| it.point).collect();
            json!({ "text": subgoal.text, "points": points })
        });
        let reference = self.audit.reference.as_ref().and_then(|reference| reference.at(when.time));
        json!({
            "when": when,
            "frames": self.frames(tick),
            "answers": { "Writer": claims.raw_answer, "Reasoner": proposal.raw_answer },
            "verdicts": verdicts.verdicts.iter().map(|it| self.verdict(it)).collect::<Vec<_>>(),
            "lines": bank.new_lines().iter().map(|it| self.line(it)).collect::<Vec<_>>(),
            "ruling": decision.verdict.as_ref().map(|it| self.verdict(it)),
            "gates": self.gates(window, when),
            "subgoal": subgoal,
            "hold": decision.hold.as_ref().map_or("", |hold| hold.reason()),
            "awaiting": self.audit.run.timeline.moments.get(when.seq as usize).map(|moment| &moment.awaiting),
            "reference": reference.map(|it| json!({ "text": it.text, "words": it.words, "points": it.points })),
        })
    }

    /// Those of the pack's stride. The tick is decided on the one that `is_last`.
    fn frames(&self, RecordedTick { window, frames, .. }: &RecordedTick) -> Vec<Value> {
        let ticks = self.audit.run.ticks as usize;
        let mut views = window.views_at(self.spec.stride());
        let last = views.last().map(|view| view.stamp);
        if ticks * self.spec.frames() as usize > MAX_FRAMES {
            let has_a_frame = (window.tick.seq as usize).is_multiple_of(ticks.div_ceil(MAX_FRAMES).max(1));
            views.retain(|view| has_a_frame && Some(view.stamp) == last);
        }
        let shown = views.into_iter().filter_map(|view| {
            let picture = Picture::new(frames.images.iter().find(|image| image.header.stamp == view.stamp)?)?;
            let is_last = Some(view.stamp) == last;
            let labels = if is_last {
                labels::of_tracks(&window.tracks, &view.detections)
            } else {
                labels::of_detections(&view.detections, &self.earlier_tracks, &window.tracks)
            };
            let (time, detections) = (self.time(view.stamp), view.detections.store());
            Some(json!({ "time": time, "is_last": is_last, "picture": picture, "detections": detections, "labels": labels }))
        });
        shown.collect()
    }

    fn verdict(&self, Verdict { kind, claim, correction, reason, evidence, .. }: &Verdict) -> Value {
        let evidence = evidence.iter().map(|it| {
            let time = it.held_at.map(|stamp| self.time(stamp));
            json!({ "predicate": it.predicate, "detail": it.detail, "time": time, "is_unknown": it.is_unknown })
        });
        let evidence: Vec<Value> = evidence.collect();
        json!({ "kind": kind.to_string(), "claim": claim, "correction": correction, "reason": reason, "evidence": evidence })
    }

    fn line(&self, BankLine { index, entry, .. }: &BankLine) -> Value {
        let points: Vec<_> = entry.event.objects().iter().map(|object| object.point).collect();
        let time = self.time(entry.happened);
        json!({ "index": index, "text": entry.text, "source": entry.source.store(), "time": time, "points": points })
    }

    /// Baton's checks during a window. Those that come after the last window go with it.
    fn gates(&self, window: &Window, when: When) -> Vec<Value> {
        let run = &self.audit.run;
        let end = if when.seq + 1 == run.ticks { f64::INFINITY } else { when.time };
        let gates = run.gates.iter().filter(|gate| self.time(window.start) < gate.time && gate.time <= end);
        gates.map(|it| json!({ "kind": it.verdict, "claim": it.claim, "reason": it.reason, "evidence": [] })).collect()
    }
}
