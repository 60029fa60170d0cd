//! The picture that the demo leaves of its bag.

use std::path::Path;

use anyhow::{Result, ensure};
use gamma_bank::Bank;
use gamma_harness::{decision::Decision, verdict::Verdicts};
use gamma_storage::{bag::Bag, cdr::Message, messages::CompressedImage, topics};
use gamma_vision::{Frame, decode, overlay::Overlay, tile};
use gamma_world::window::Window;

const PANELS: usize = 6;

fn all<M: Message>(bag: &Bag, topic: &topics::Topic<M>) -> Result<Vec<M>> {
    let mut messages = vec![];
    bag.read(&[&topic.in_bag()], |record| M::from_cdr(&record.data).map(|message| messages.push(message)))?;
    Ok(messages)
}

fn bank_after_each_tick(bag: &Bag) -> Result<Vec<Bank>> {
    let mut bank = Bank::default();
    let mut banks = vec![];
    for new_lines in all(bag, &topics::NEW_LINES)? {
        bank.extend(new_lines);
        banks.push(bank.clone());
    }
    Ok(banks)
}

/// The ticks of a short run on which the bank grew, side by side.
pub fn picture(path: &Path) -> Result<Frame> {
    let bag = Bag::open(path)?;
    let images: Vec<CompressedImage> = all(&bag, &topics::RECORDED_CAMERA)?;
    let windows: Vec<Window> = all(&bag, &topics::WINDOW)?;
    let banks = bank_after_each_tick(&bag)?;
    let verdicts: Vec<Verdicts> = all(&bag, &topics::VERDICTS)?;
    let decisions: Vec<Decision> = all(&bag, &topics::DECISION)?;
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
