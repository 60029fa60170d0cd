//! The episode as a person reads it.

use std::mem;

use anyhow::Result;
use gamma_bank::Bank;
use gamma_episode::{Directive, Episode};
use gamma_harness::{decision::Decision, tick::TickRecord, verdict::VerdictKind};
use gamma_storage::{
    messages::{CompressedImage, Frames, Image, Summary, Text},
    overview::Overview,
    stored::Storable,
};
use gamma_vision::{decode, overlay::Overlay};
use gamma_world::window::Window;

use super::{plan::plan, rulings::Rulings};
use crate::board::{Board, Mail};

const VERDICTS_SHOWN: usize = 8;

#[derive(Default)]
pub struct View {
    pub episode: Episode,
    pub window: Window,
    /// The newest, which may be of another tick than `window`, as they travel on two topics.
    frames: Frames,
    /// The last window whose frames have come too, and its last frame.
    scene: Option<(Window, CompressedImage)>,
    pub bank: Bank,
    decision: Decision,
    rulings: Rulings,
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
                Mail::Frames(frames) => self.frames = *frames,
                Mail::Directive(directive) => self.directive = *directive,
                Mail::TickRecord(record) => self.add_tick(*record),
                _ => {}
            }
            if self.frames.tick == self.window.tick
                && let Some(frame) = mem::take(&mut self.frames.images).pop()
            {
                self.scene = Some((self.window.clone(), frame));
            }
        }
    }

    fn add_tick(&mut self, TickRecord { verdicts, bank, decision, .. }: TickRecord) {
        // The same subgoal is admitted tick after tick, and would crowd out the rest.
        let of_the_subgoal = decision.verdict.clone().filter(|it| it.kind != VerdictKind::Admit);
        for verdict in verdicts.verdicts.into_iter().chain(of_the_subgoal) {
            self.rulings.add(&decision.tick, verdict);
        }
        self.bank = bank;
        self.decision = decision;
    }

    pub fn overview(&self) -> Overview {
        let window = self.scene.as_ref().map(|(window, _)| window);
        Overview {
            episode: self.episode.store(),
            directive: self.directive.store(),
            plan: plan(&self.bank, &self.decision),
            bank: self.bank.lines().iter().map(Storable::store).collect(),
            rulings: self.rulings.as_messages(),
            frame: self.scene.as_ref().map(|(_, frame)| frame.clone()),
            detections: window.and_then(|it| it.views.last()).map_or(vec![], |view| view.detections.store()),
            tracks: window.map_or(vec![], |it| it.tracks.store()),
        }
    }

    fn bank_rows(&self) -> impl Iterator<Item = String> {
        self.bank.lines().iter().map(|line| format!("{}  {}", line.index, line.entry.text))
    }

    fn verdict_rows(&self) -> impl Iterator<Item = String> {
        self.rulings.latest(VERDICTS_SHOWN).map(|it| format!("{} {}  {}", it.first.phase, it.first.number, it.verdict))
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
        let (window, CompressedImage { header, format, data }) = self.scene.as_ref()?;
        let verdict = self.rulings.latest(1).next().map(|it| &it.verdict);
        let overlay = Overlay { window, lines: self.bank.lines(), verdict, directive: &self.directive };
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
