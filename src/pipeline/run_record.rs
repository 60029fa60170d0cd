//! A run as a bag, and a picture of such a bag.

use std::path::Path;

use anyhow::{Result, ensure};
use gamma_memory::{
    bank::Bank,
    episode::Directive,
    harness::{Decision, Verdicts},
    tick::TickRecord,
    window::Window,
};
use gamma_storage::{
    bag::{Bag, BagWriter},
    cdr::Message,
    messages::{CompressedImage, Frames},
    topics,
};
use gamma_vision::{Frame, decode, overlay::Overlay, tile};

const PANELS: usize = 6;

/// Writes what the live graph's recorder would.
pub fn write_tick(bag: &mut BagWriter, window: &Window, frames: &Frames, record: &TickRecord) -> Result<()> {
    let end = window.tick.end;
    bag.write_frames(frames)?;
    bag.write(&topics::WINDOW, end, window)?;
    bag.write(&topics::CLAIMS, end, &record.claims)?;
    bag.write(&topics::VERDICTS, end, &record.verdicts)?;
    bag.write(&topics::BANK, end, &record.bank)?;
    bag.write(&topics::PROPOSAL, end, &record.proposal)?;
    bag.write(&topics::DECISION, end, &record.decision)?;
    bag.write(&topics::SUBGOAL, end, &Directive::from(&record.decision))
}

fn all<M: Message>(bag: &Bag, topic: &topics::Topic<M>) -> Result<Vec<M>> {
    let mut messages = vec![];
    bag.read(&[&topic.in_bag()], |record| M::from_cdr(&record.data).map(|message| messages.push(message)))?;
    Ok(messages)
}

/// The ticks of a short run on which the bank grew, side by side.
pub fn picture(path: &Path) -> Result<Frame> {
    let bag = Bag::open(path)?;
    let images: Vec<CompressedImage> = all(&bag, &topics::RECORDED_CAMERA)?;
    let (windows, banks): (Vec<Window>, Vec<Bank>) = (all(&bag, &topics::WINDOW)?, all(&bag, &topics::BANK)?);
    let (verdicts, decisions): (Vec<Verdicts>, Vec<Decision>) =
        (all(&bag, &topics::VERDICTS)?, all(&bag, &topics::DECISION)?);
    let ticks = windows.iter().zip(&banks).zip(verdicts.iter().zip(&decisions));
    let eventful: Vec<_> = ticks.filter(|((_, bank), _)| !bank.new_lines().is_empty()).collect();
    ensure!(!eventful.is_empty(), "{} holds no tick that wrote a line", path.display());

    let shown = eventful.len().min(PANELS);
    let mut panels = vec![];
    for ((window, bank), (verdicts, decision)) in
        (0..shown).map(|at| eventful[at * (eventful.len() - 1) / (shown - 1).max(1)])
    {
        let Some(image) = images.iter().rfind(|image| image.header.stamp <= window.tick.end) else { continue };
        let overlay =
            Overlay { window, lines: bank.lines(), verdict: verdicts.verdicts.last(), directive: &decision.into() };
        panels.push(overlay.draw(&decode::compressed(&image.format, &image.data)?)?);
    }
    Ok(tile(&panels, 3))
}
