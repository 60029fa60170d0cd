//! What a writer is shown of a window.

use std::sync::Arc;

use gamma_bank::Bank;
use gamma_harness::{agent::AgentError, decision::HarnessState};
use gamma_tasks::{
    pack::Pack,
    prompt::{DetectionVariables, FRAME_MARK, FrameVariables, Variables, WritersVariables},
    spec::AgentRole,
};
use gamma_world::{
    geometry::Pixel,
    stamp::Stamp,
    window::{Detection, View, Window},
};

use crate::question::{Allowed, Part, Png, Question};

/// It ends the question during a step with no predicate, and that step's line follows.
const NO_PREDICATE: &str = "Nothing measures the step under way, so your word ends it. Write this line only if the last \
                            frame shows the step finished:";

/// Makes the writer's questions, for a model and for its corpus alike.
#[derive(Clone, Default)]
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
        let mut question = Question::new(pack, AgentRole::Writer, &variables, &frames)?;
        question.episode.clone_from(&window.tick.episode);
        if let Some(line) = closing_line(state) {
            question.user.push(Part::Text(format!("\n{NO_PREDICATE}\n{line}")));
            question.allowed = Allowed::SentencesOr(line);
        }
        Ok(question)
    }

    /// What the question of a window that is still being filled will start with, whichever frame comes next.
    pub(crate) fn start(&self, pack: &Pack, open: &Window, bank: &Bank, state: &HarnessState) -> Option<Question> {
        let last = open.views.last()?;
        let next = View { stamp: last.stamp + pack.spec().tick.stride(), detections: vec![], ..last.clone() };
        let longer = Window { views: open.views.iter().cloned().chain([next]).collect(), ..open.clone() };
        let question = |window| self.clone().question(pack, window, bank, state).ok();
        question(open)?.shared_with(&question(&longer)?)
    }
}

/// The line by which a model would end the step under way, if that has no predicate.
pub(crate) fn closing_line(state: &HarnessState) -> Option<String> {
    let attempt = state.attempt.as_ref().filter(|attempt| attempt.takes_a_models_word())?;
    Some(format!("completed: {}", attempt.subgoal.text))
}
