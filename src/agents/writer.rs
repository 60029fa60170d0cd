//! A model as the writer.

use std::sync::Arc;

use gamma_bank::{Bank, event::Event, step::Step};
use gamma_harness::{
    agent::{AgentError, Writer},
    built_in::RulesWriter,
    claim::{Claim, Claims},
    decision::HarnessState,
};
use gamma_tasks::{
    pack::Pack,
    prompt::{DetectionVariables, FRAME_MARK, FrameVariables, Variables, WritersVariables},
    spec::AgentRole,
};
use gamma_world::{
    geometry::Pixel,
    object::Object,
    stamp::Stamp,
    window::{Detection, Track, View, Window},
};

use crate::{
    question::{LanguageModel, Png, Question, check_detector},
    reader::{NOTHING, Reader},
};

pub struct ModelWriter {
    pack: Arc<Pack>,
    model: Box<dyn LanguageModel>,
    reader: Reader,
    viewer: Viewer,
    /// The only detector whose windows it takes.
    pub detector: Option<String>,
}

impl ModelWriter {
    pub fn new(pack: &Arc<Pack>, reader: Reader, model: Box<dyn LanguageModel>) -> Self {
        Self { pack: Arc::clone(pack), model, reader, viewer: Viewer::default(), detector: None }
    }
}

/// Makes the writer's questions, for a model and for its corpus alike.
#[derive(Default)]
pub struct Viewer {
    /// This window's, and the last of the one before.
    frames: Vec<(Stamp, Png)>,
}

impl Viewer {
    pub fn see(&mut self, stamp: Stamp, png: &[u8]) {
        self.frames.push((stamp, png.into()));
    }

    /// The window's question, with no draft.
    pub fn question(
        &mut self,
        pack: &Pack,
        window: &Window,
        bank: &Bank,
        state: &HarnessState,
    ) -> Result<Question, AgentError> {
        let detection = |it: &Detection| DetectionVariables {
            class: it.class.clone(),
            point: Pixel::from(it.centre()).to_string(),
        };
        let frame = |view: &View| FrameVariables {
            image: (self.frames.iter().rposition(|(stamp, _)| *stamp == view.stamp))
                .map_or(String::new(), |number| format!("{FRAME_MARK}{number}{FRAME_MARK}")),
            seconds: (100.0 * view.stamp.seconds_since(window.start)).round() / 100.0,
            detections: view.detections.iter().map(detection).collect(),
        };
        let mut variables = Variables::new(pack.spec(), &window.instruction, window.tick.phase, bank);
        variables.writers = Some(WritersVariables {
            subgoal: state.attempt.as_ref().map_or(String::new(), |attempt| attempt.subgoal.text.clone()),
            frames: window.views_at(pack.spec().tick.stride()).into_iter().map(frame).collect(),
        });
        let frames: Vec<Png> = self.frames.iter().map(|(_, png)| Arc::clone(png)).collect();
        self.frames.drain(..self.frames.len().saturating_sub(1));
        let question = Question::new(pack, AgentRole::Writer, &variables, &frames)?;
        Ok(Question { episode: window.tick.episode.clone(), ..question })
    }
}

impl Writer for ModelWriter {
    fn reads_frames(&self) -> bool {
        true
    }

    fn see(&mut self, stamp: Stamp, png: &[u8]) {
        self.viewer.see(stamp, png);
    }

    fn write(&mut self, window: &Window, bank: &Bank, state: &HarnessState) -> Result<Claims, AgentError> {
        let question = self.viewer.question(&self.pack, window, bank, state)?;
        check_detector(self.detector.as_deref(), window)?;
        let by_rules = RulesWriter(Arc::clone(&self.pack)).write(window, bank, state)?.claims;
        let lines: Vec<&str> = by_rules.iter().map(|claim| &*claim.text).collect();
        let draft = if lines.is_empty() { NOTHING.into() } else { lines.join("\n") };
        let raw_answer = Question { draft, ..question }.ask(&mut *self.model)?;

        let known = known_objects(window, state, &by_rules);
        let lines =
            raw_answer.lines().map(str::trim).filter(|line| !line.is_empty() && !self.reader.says(line, NOTHING));
        let claims = lines.map(|line| Claim { text: line.into(), event: self.reader.event(line, &known) }).collect();
        Ok(Claims { tick: window.tick.clone(), writer: self.model.name().into(), raw_answer, claims })
    }
}

/// Where words fit several objects, they mean the one that is being acted on.
fn known_objects(window: &Window, state: &HarnessState, by_rules: &[Claim]) -> Vec<Object> {
    let running = state.attempt.iter().flat_map(|attempt| &attempt.subgoal.step);
    let shown = by_rules
        .iter()
        .filter_map(|it| if let Some(Event::Demonstrated(step)) = &it.event { Some(step) } else { None });
    let acted_on = running.chain(shown).flat_map(Step::objects).map(|(_, object)| object.clone());
    acted_on.chain(window.tracks.iter().map(Track::at_rest)).collect()
}
