//! The episode as a person reads it.

use std::collections::VecDeque;

use anyhow::Result;
use gamma_bank::Bank;
use gamma_episode::{Directive, Episode};
use gamma_harness::{
    decision::Decision,
    verdict::{Verdict, VerdictKind},
};
use gamma_storage::messages::{CompressedImage, Image, Summary, Text};
use gamma_vision::{decode, overlay::Overlay};
use gamma_world::window::{Tick, Window};

use crate::board::{Board, Mail};

const VERDICTS_SHOWN: usize = 8;

#[derive(Default)]
pub struct View {
    pub episode: Episode,
    pub window: Window,
    frame: Option<CompressedImage>,
    pub bank: Bank,
    verdicts: VecDeque<(Tick, Verdict)>,
    pub directive: Directive,
}

impl View {
    pub fn update(&mut self, board: &mut Board) {
        if board.episode.id != self.episode.id {
            *self = Self::default();
        }
        self.episode.clone_from(&board.episode);
        for mail in board.take_all() {
            match mail {
                Mail::Window(window) => self.window = *window,
                Mail::Frames(mut frames) => self.frame = frames.images.pop().or(self.frame.take()),
                Mail::Bank(bank) => self.bank = *bank,
                Mail::Directive(directive) => self.directive = *directive,
                Mail::Verdicts(it) => {
                    self.verdicts.extend(it.verdicts.into_iter().map(|verdict| (it.tick.clone(), verdict)))
                }
                // The same subgoal is admitted tick after tick, and would crowd out the rest.
                Mail::Decision(decision) => {
                    let Decision { tick, verdict, .. } = *decision;
                    self.verdicts
                        .extend(verdict.filter(|it| it.kind != VerdictKind::Admit).map(|verdict| (tick, verdict)));
                }
                _ => {}
            }
        }
        self.verdicts.drain(..self.verdicts.len().saturating_sub(VERDICTS_SHOWN));
    }

    fn bank_rows(&self) -> impl Iterator<Item = String> {
        self.bank.lines().iter().map(|line| format!("{}  {}", line.index, line.entry.text))
    }

    fn verdict_rows(&self) -> impl Iterator<Item = String> {
        self.verdicts.iter().map(|(tick, verdict)| format!("{} {}  {verdict}", tick.phase, tick.number))
    }

    pub fn bank(&self) -> String {
        lines(self.bank_rows(), "the bank is empty")
    }

    pub fn verdicts(&self) -> String {
        lines(self.verdict_rows(), "no verdict yet")
    }

    pub fn summary(&self) -> Summary {
        let text = |data| Text { data };
        let (verdicts, bank) = (self.verdict_rows().map(text).collect(), self.bank_rows().map(text).collect());
        Summary { subgoal: self.subgoal(), verdicts, bank }
    }

    pub fn subgoal(&self) -> String {
        if self.episode.id.is_empty() { "holding: no episode is running".into() } else { self.directive.to_string() }
    }

    /// `None` until there is a frame.
    pub fn overlay(&self) -> Option<Result<Image>> {
        let CompressedImage { header, format, data } = self.frame.as_ref()?;
        let verdict = self.verdicts.back().map(|(_, verdict)| verdict);
        let overlay = Overlay { window: &self.window, lines: self.bank.lines(), verdict, directive: &self.directive };
        Some(decode::compressed(format, data).and_then(|frame| overlay.draw(&frame)).map(|picture| {
            let (width, height) = picture.dimensions();
            Image {
                header: header.clone(),
                height,
                width,
                encoding: "rgb8".into(),
                is_bigendian: 0,
                step: 3 * width,
                data: picture.into_raw(),
            }
        }))
    }
}

fn lines(lines: impl Iterator<Item = String>, if_none: &str) -> String {
    lines.reduce(|text, line| format!("{text}\n{line}")).unwrap_or_else(|| if_none.into())
}
