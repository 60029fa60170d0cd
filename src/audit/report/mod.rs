//! The report: one HTML file that needs nothing else. A run's text reaches it only as JSON, or through an escaping template.

use std::{io::Write, path::Path};

use anyhow::Result;
use base64::prelude::*;
use gamma_bank::line::BankLine;
use gamma_harness::verdict::Verdict;
use gamma_storage::{bag::Bag, messages::CompressedImage, stored::Storable};
use gamma_world::{sampling::TickSpec, stamp::Stamp, window::View};
use image::{ImageFormat, codecs::jpeg::JpegEncoder};
use minijinja::{Environment, context, value::Serde};
use serde_json::{Value, json};

use crate::{
    audit::Audit,
    difference::Difference,
    record::{self, Item, RecordedTick},
    summary::Summary,
    timeline::When,
};

const STYLE: &str = include_str!("report.css");
/// About 60 MB. They are those of the pack's stride, of which a longer run keeps every second, or every third, and so on.
const MAX_FRAMES: usize = 2000;
const JPEG_QUALITY: u8 = 85;

fn render(name: &'static str, template: &'static str, variables: minijinja::Value) -> Result<String> {
    let mut templates = Environment::new();
    templates.add_template(name, template)?;
    Ok(templates.get_template(name)?.render(variables)?)
}

pub fn write_summary(out: &mut impl Write, summary: &Summary) -> Result<()> {
    let page =
        render("summary.html", include_str!("summary.html"), context! { style => STYLE, summary => Serde(summary) })?;
    out.write_all(page.as_bytes())?;
    Ok(out.flush()?)
}

/// The bag is read again, a tick at a time. With a `difference`, this is the report of a what-if.
pub fn write(out: &mut impl Write, bag: &Path, audit: &Audit, difference: Option<&Difference>) -> Result<()> {
    let run = &audit.run;
    let mut headlines = difference.map_or_else(|| audit.headlines(), |it| vec![format!("A what-if. {}", it.caveat())]);
    headlines.extend(audit.agreement.iter().map(ToString::to_string));
    let variables = context! {
        style => STYLE,
        audit => Serde(audit),
        headlines => Serde(headlines),
        difference => Serde(difference),
        setups => Serde(&run.setups),
    };
    out.write_all(render("run.html", include_str!("run.html"), variables)?.as_bytes())?;

    let frames = run.pack.as_ref().map_or(0, |pack| pack.spec().tick.frames() as usize * run.ticks as usize);
    let (stride, mut number) = (frames.div_ceil(MAX_FRAMES).max(1), 0);
    record::read(&Bag::open(bag)?, true, |item| {
        let Item::Tick(tick) = item else { return Ok(()) };
        let mut frames = vec![];
        let shown =
            tick.window.views_at(run.pack.as_ref().map_or_else(TickSpec::default, |it| it.spec().tick).stride());
        for image in tick.frames.images.iter().filter(|it| shown.iter().any(|view| view.stamp == it.header.stamp)) {
            frames.extend((number % stride == 0).then(|| frame(image, &tick.window.views, run.first_image)).flatten());
            number += 1;
        }
        let data = as_json(&tick, audit, frames).to_string().replace('<', "\\u003c");
        Ok(writeln!(out, r#"<script type="application/json" class="tick">{data}</script>"#)?)
    })?;
    writeln!(out, "<script>\n{}</script>\n</body>\n</html>", include_str!("report.js"))?;
    Ok(out.flush()?)
}

/// `None` for one that cannot be read.
fn frame(image: &CompressedImage, views: &[View], first_image: Stamp) -> Option<Value> {
    let (picture, mut jpeg) =
        (image::load_from_memory_with_format(&image.data, ImageFormat::Png).ok()?.into_rgb8(), vec![]);
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&picture).ok()?;
    Some(json!({
        "time": image.header.stamp.seconds_since(first_image),
        "width": picture.width(),
        "height": picture.height(),
        "jpeg": BASE64_STANDARD.encode(jpeg),
        "detections": views.iter().find(|view| view.stamp == image.header.stamp).map_or(vec![], |view| view.detections.store()),
    }))
}

fn as_json(RecordedTick { window, stages, .. }: &RecordedTick, audit: &Audit, frames: Vec<Value>) -> Value {
    let time = |stamp: Stamp| stamp.seconds_since(audit.run.first_image);
    let verdict = |it: &Verdict| {
        let evidence = it
            .evidence
            .iter()
            .map(|it| json!({ "predicate": it.predicate, "detail": it.detail, "time": it.held_at.map(time) }));
        json!({ "kind": it.kind.to_string(), "claim": it.claim, "correction": it.correction, "reason": it.reason, "evidence": evidence.collect::<Vec<_>>() })
    };
    let line = |BankLine { index, entry, .. }: &BankLine| {
        let points: Vec<_> = entry.event.objects().iter().map(|object| object.point).collect();
        json!({ "index": index, "text": entry.text, "source": entry.source.store(), "time": time(entry.happened), "points": points })
    };
    let (when, decision) = (When::new(&window.tick, audit.run.first_image), &stages.decision);
    let cited = decision.subgoal.iter().flat_map(|subgoal| &subgoal.step).flat_map(|step| step.objects());
    let reference = audit.reference.as_ref().and_then(|reference| reference.at(when.time));
    // Those that come after the last window go with it.
    let end = if when.seq + 1 == audit.run.ticks { f64::INFINITY } else { when.time };
    let gates = audit.run.gates.iter().filter(|gate| time(window.start) < gate.time && gate.time <= end);
    let gates = gates.map(|it| json!({ "kind": it.verdict, "claim": it.claim, "reason": it.reason, "evidence": [] }));
    json!({
        "gates": gates.collect::<Vec<_>>(),
        "when": when,
        "frames": frames,
        "tracks": window.tracks.iter().map(|it| json!({ "id": it.id, "name": it.class, "point": it.point, "presence": it.presence.to_string() })).collect::<Vec<_>>(),
        "answers": { "Writer": stages.claims.raw_answer, "Reasoner": stages.proposal.raw_answer },
        "verdicts": stages.verdicts.verdicts.iter().map(verdict).collect::<Vec<_>>(),
        "lines": stages.bank.new_lines().iter().map(line).collect::<Vec<_>>(),
        "ruling": decision.verdict.as_ref().map(verdict),
        "subgoal": decision.subgoal.as_ref().map(|subgoal| json!({ "text": subgoal.text, "step": subgoal.plan_step, "points": cited.map(|(_, it)| it.point).collect::<Vec<_>>() })),
        "hold": decision.hold.as_ref().map_or("", |hold| hold.reason()),
        "reference": reference.map(|sentence| json!({ "text": sentence.text, "words": sentence.words, "points": sentence.points })),
    })
}
