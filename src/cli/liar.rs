//! A writer for ablations. It makes the mistakes that the GAMMA paper found in its own, and knows no more than any other.

use std::sync::Arc;

use fastrand::Rng;
use gamma_bank::{
    Bank,
    event::Event,
    step::{Step, Value},
};
use gamma_harness::{
    agent::{AgentError, Writer},
    claim::{Claim, Claims},
    decision::HarnessState,
};
use gamma_tasks::{pack::Pack, spec::SlotType};
use gamma_world::{
    geometry::nearest,
    object::Object,
    stamp::Stamp,
    window::{Track, Window},
};

/// The chance of a lie, for each lie that the writer is behind its share.
const TEMPTATION: f64 = 0.7;

/// Its `raw_answer` lists its lies, one a line.
pub struct Liar {
    pack: Arc<Pack>,
    honest: Box<dyn Writer>,
    share: f64,
    rng: Rng,
    claims: u32,
    lies: u32,
}

impl Liar {
    pub fn new(pack: Arc<Pack>, honest: Box<dyn Writer>, share: f64, seed: u64) -> Self {
        Self { pack, honest, share, rng: Rng::with_seed(seed), claims: 0, lies: 0 }
    }

    /// The further it is behind its share, the likelier.
    fn is_tempted(&mut self) -> bool {
        self.rng.f64() < TEMPTATION * (self.share * f64::from(self.claims + 1) - f64::from(self.lies))
    }

    fn twisted(&mut self, event: &Event, window: &Window) -> Option<Event> {
        let mut event = event.clone();
        if let Event::Completed { step, .. } | Event::Demonstrated(step) = &mut event
            && self.rng.bool()
            && self.turn(step).is_some()
        {
            return Some(event);
        }
        let object = match &mut event {
            Event::Covered { cover: it, .. } | Event::Moved { object: it, .. } => it,
            Event::Appeared(it) | Event::Vanished(it) => it,
            Event::Completed { step, .. } | Event::Demonstrated(step) => {
                step.arguments.iter_mut().rev().find_map(|argument| match &mut argument.value {
                    Value::Object(object) => Some(object),
                    _ => None,
                })?
            }
            _ => return None,
        };
        self.misplace(object, window);
        Some(event)
    }

    /// Direction at chance: another of a slot's words, or another demonstrated sentence with the same slots.
    fn turn(&mut self, step: &mut Step) -> Option<()> {
        let sentences = &self.pack.spec().sentences;
        let said = sentences.get(&step.sentence)?;
        for argument in &mut step.arguments {
            if let Some(SlotType::OneOf(words)) = said.slots.get(&argument.slot) {
                let others = words.iter().cloned().map(Value::Word).filter(|word| *word != argument.value);
                argument.value = self.rng.choice(others.collect::<Vec<_>>())?;
                return Some(());
            }
        }
        let alike = sentences.iter().filter(|(name, it)| {
            said.demonstrated && it.demonstrated && it.slots == said.slots && **name != step.sentence
        });
        step.sentence = self.rng.choice(alike.collect::<Vec<_>>())?.0.clone();
        Some(())
    }

    /// Lost identity, the nearest look-alike; or an invented point, a little way off.
    fn misplace(&mut self, object: &mut Object, window: &Window) {
        let alike = window.tracks.iter().filter(|it| it.class == object.class && it.id != object.track);
        match nearest(alike.map(Track::at_rest), |it| it.point.distance(object.point)) {
            Some(neighbour) if self.rng.bool() => *object = neighbour,
            _ => {
                let mut offset = || self.rng.i32(12..=30) * if self.rng.bool() { 1 } else { -1 };
                object.point.row = (object.point.row + offset()).abs();
                object.point.col = (object.point.col + offset()).abs();
            }
        }
        object.track = Object::UNBOUND;
    }

    /// Progress from prior: the step under way is done, as such a step usually is by now.
    fn early(&self, window: &Window, state: &HarnessState) -> Option<Event> {
        let attempt = state.attempt.as_ref()?;
        let has_lasted = window.tick.end.seconds_since(attempt.began) > 1.5 * self.pack.spec().tick.seconds;
        if !has_lasted {
            return None;
        }
        Some(Event::Completed { step: attempt.subgoal.step.clone()?, plan_step: None })
    }

    /// Whether it reads otherwise than every true claim.
    fn as_lie(&self, event: Event, truths: &[Claim]) -> Option<Claim> {
        let text = self.pack.line(&event).filter(|text| truths.iter().all(|truth| truth.text != *text))?;
        Some(Claim { text, event: Some(event) })
    }
}

impl Writer for Liar {
    fn reads_frames(&self) -> bool {
        self.honest.reads_frames()
    }

    fn see(&mut self, stamp: Stamp, png: &[u8]) {
        self.honest.see(stamp, png);
    }

    fn write(&mut self, window: &Window, bank: &Bank, state: &HarnessState) -> Result<Claims, AgentError> {
        let truths = self.honest.write(window, bank, state)?.claims;
        let (mut claims, mut lies) = (vec![], vec![]);
        for truth in truths.iter().map(Some).chain([None]) {
            let lie = match truth.map(|truth| truth.event.as_ref()) {
                Some(Some(event)) if self.is_tempted() => self.twisted(event, window),
                Some(_) => None,
                None => match self.early(window, state) {
                    Some(early) if self.is_tempted() => Some(early),
                    _ => None,
                },
            };
            let lie = lie.and_then(|event| self.as_lie(event, &truths));
            self.lies += u32::from(lie.is_some());
            self.claims += u32::from(lie.is_some() || truth.is_some());
            lies.extend(lie.as_ref().map(|lie| lie.text.clone()));
            claims.extend(lie.or(truth.cloned()));
        }
        Ok(Claims { tick: window.tick.clone(), writer: "liar".into(), raw_answer: lies.join("\n"), claims })
    }
}
