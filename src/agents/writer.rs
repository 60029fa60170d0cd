//! A model as the writer.

use std::sync::Arc;

use gamma_bank::{
    Bank,
    event::Event,
    step::{Argument, Step, Value},
};
use gamma_harness::{
    ON_THE_MODELS_WORD,
    agent::{AgentError, Writer},
    built_in::RulesWriter,
    claim::{Claim, Claims},
    decision::HarnessState,
};
use gamma_tasks::{pack::Pack, spec::AgentRole, verbs::UNVERIFIED};
use gamma_world::{
    object::Object,
    stamp::Stamp,
    window::{Track, Window},
};

use crate::{
    legibility::Legibility,
    question::{LanguageModel, Question, check_detector},
    reader::{NOTHING, Reader},
    viewer::{Viewer, closing_line},
};

pub struct ModelWriter {
    pack: Arc<Pack>,
    model: Box<dyn LanguageModel>,
    reader: Reader,
    viewer: Viewer,
    legibility: Legibility,
    /// The only detector whose windows it takes.
    pub detector: Option<String>,
}

impl ModelWriter {
    pub fn new(pack: &Arc<Pack>, reader: Reader, model: Box<dyn LanguageModel>) -> Self {
        let legibility = Legibility::of(AgentRole::Writer);
        Self { pack: Arc::clone(pack), model, reader, viewer: Viewer::default(), legibility, detector: None }
    }

    /// For a line that completes a step which is in none of the pack's sentences, but in the operator's own words.
    fn unworded_completion(&self, line: &str, window: &Window, state: &HarnessState) -> Option<Event> {
        // A model may add a point, as most of the pack's sentences have one.
        let pointless = line.split(" at <").next().unwrap_or(line);
        if closing_line(state).is_some_and(|closing| [line, pointless].iter().any(|it| self.reader.says(it, &closing)))
        {
            return Some(Event::Completed { step: state.attempt.as_ref()?.subgoal.step.clone()?, plan_step: None });
        }
        // Such a step that is not under way is no noise, and the harness says why it is rejected.
        let words = line.strip_prefix("completed: ").filter(|words| window.instruction.contains(words))?;
        let arguments = vec![Argument { slot: "words".into(), value: Value::Word(words.into()) }];
        Some(Event::Completed { step: Step { sentence: UNVERIFIED.into(), arguments }, plan_step: None })
    }
}

impl Writer for ModelWriter {
    fn reads_frames(&self) -> bool {
        true
    }

    fn see(&mut self, stamp: Stamp, png: &[u8]) {
        self.viewer.see(stamp, png);
    }

    fn reads_ahead(&self) -> bool {
        self.model.reads_ahead()
    }

    fn read_ahead(&mut self, open: &Window, frames: &[(Stamp, &[u8])], bank: &Bank, state: &HarnessState) {
        let mut viewer = self.viewer.clone();
        frames.iter().for_each(|(stamp, png)| viewer.see(*stamp, png));
        if let Some(start) = viewer.start(&self.pack, open, bank, state) {
            self.model.read_ahead(start);
        }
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
        let claim = |line: &str| {
            // A model may copy the ending of the bank's earlier lines. Only the harness decides on that.
            let line = line.trim_end_matches(ON_THE_MODELS_WORD);
            let event = self.reader.event(line, &known).or_else(|| self.unworded_completion(line, window, state));
            Claim { text: line.into(), event }
        };
        let claims: Vec<Claim> = lines.map(claim).collect();
        self.legibility.note_claims(&window.tick.episode, &claims);
        self.legibility.check(self.model.name())?;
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
