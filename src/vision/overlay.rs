//! One tick as a picture: what was seen, what is remembered, and what the robot is told.

use anyhow::Result;
use gamma_bank::line::BankLine;
use gamma_episode::Directive;
use gamma_harness::verdict::{Verdict, VerdictKind};
use gamma_world::{
    geometry::Point,
    window::{Detection, Presence, Window},
};

use crate::{Canvas, Frame, canvas::Rgb};

const WIDTH: u32 = 512;
const TEXT_LINES: u32 = 12;
const LINES_SHOWN: usize = 3;

const WHITE: Rgb = [240, 240, 240];
const GREY: Rgb = [160, 160, 165];
const CYAN: Rgb = [80, 220, 255];
const YELLOW: Rgb = [255, 225, 70];
const GREEN: Rgb = [120, 230, 130];
const RED: Rgb = [255, 110, 100];

pub struct Overlay<'a> {
    pub window: &'a Window,
    pub lines: &'a [BankLine],
    pub verdict: Option<&'a Verdict>,
    pub directive: &'a Directive,
}

impl Overlay<'_> {
    pub fn draw(&self, frame: &Frame) -> Result<Frame> {
        let mut canvas = Canvas::new(frame, WIDTH, TEXT_LINES)?;
        self.draw_scene(&mut canvas)?;
        let tick = &self.window.tick;
        canvas.write(&format!("{}, tick {}", tick.phase, tick.number), GREY)?;
        canvas.write(&self.directive.to_string(), if self.directive.subgoal.is_some() { YELLOW } else { RED })?;
        if let Some(verdict) = self.verdict {
            canvas.write(&verdict.to_string(), if verdict.kind == VerdictKind::Admit { GREEN } else { RED })?;
        }
        for line in &self.lines[self.lines.len().saturating_sub(LINES_SHOWN)..] {
            canvas.write(&format!("{}  {}", line.index, line.entry.text), WHITE)?;
        }
        canvas.finish()
    }

    fn draw_scene(&self, canvas: &mut Canvas) -> Result<()> {
        for found in self.window.views.last().iter().flat_map(|view| &view.detections) {
            canvas.outline(found.bounds(), CYAN)?;
        }
        for track in &self.window.tracks {
            let beside =
                |side: f32| Point::from(track.point) + Point { row: side * (track.size / 2.0 + 6.0), col: 0.0 };
            match track.presence {
                Presence::Seen => canvas.label(beside(-1.0), &track.id.to_string(), CYAN)?,
                Presence::Occluded => canvas.label(beside(-1.0), &format!("{}?", track.id), GREY)?,
                Presence::Covered => canvas.label(beside(1.5), &track.class, WHITE)?,
                Presence::Gone => {}
            }
        }
        let step = self.directive.subgoal.iter().flat_map(|subgoal| &subgoal.step);
        step.flat_map(|step| step.objects())
            .try_for_each(|(_, object)| canvas.ring(object.point.into(), 7.0, YELLOW, 2))
    }
}

/// A frame with named boxes and a caption, for a contact sheet.
pub fn labelled(frame: &Frame, boxes: &[Detection], caption: &str) -> Result<Frame> {
    let mut canvas = Canvas::new(frame, WIDTH, 1)?;
    for found in boxes {
        canvas.outline(found.bounds(), CYAN)?;
        canvas.label(found.centre() - Point { row: found.height / 2.0 + 4.0, col: 0.0 }, &found.class, CYAN)?;
    }
    canvas.write(caption, WHITE)?;
    canvas.finish()
}
