//! From the arrival of a window's last frame to the subgoal, with the calls that the live graph's agents make.
//!
//! Random weights would write noise. So each token is chosen as usual, and then replaced by that of a real answer.

use std::{
    rc::Rc,
    sync::Arc,
    time::{Instant, SystemTime},
};

use anyhow::Result;
use gamma_agents::Reader;
use gamma_models::{
    Compute,
    qwen::{Part, Question, Qwen, Responder},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tch::Tensor;

use crate::camera;

#[derive(Deserialize)]
pub struct Job {
    qwen: String,
    context: usize,
    /// Its sentences are the grammar.
    pack: String,
    writer: Script,
    reasoner: Script,
    camera: camera::Job,
    ticks: Vec<Tick>,
}

#[derive(Deserialize)]
struct Script {
    adapter: Option<String>,
    system: String,
    answer: String,
}

/// Each has an event.
#[derive(Deserialize)]
struct Tick {
    is_drafted: bool,
    /// The writer's turn: this, and then each frame with its text.
    writer_start: String,
    frame_texts: Vec<String>,
    /// The reasoner's turn is these two. The next tick's starts with the first.
    reasoner_start: String,
    reasoner_end: String,
}

struct Agent<'a> {
    script: &'a Script,
    responder: Responder,
}

type Turn = Vec<Part<Arc<[u8]>>>;

impl Job {
    /// `request` has all that the camera's request needs but its job.
    pub fn run(self, compute: &Rc<Compute>, request: Value) -> Result<Value> {
        let mut qwen = Qwen::load(compute, &self.qwen, self.context)?;
        let reader = Reader::new(&gamma_catalog::pack(&self.pack)?.pack)?;
        let mut writer = Agent::new(&qwen, &self.writer, &reader.writers_pattern())?;
        let mut reasoner = Agent::new(&qwen, &self.reasoner, &reader.reasoners_pattern())?;
        let mut rng = fastrand::Rng::with_seed(0);
        let mut frame = || camera::png(&camera::noise(&mut rng, self.camera.frame_side)).map(Arc::from);
        let (mut camera, mut last_frame, mut ticks) = (self.camera.start(request)?, frame()?, vec![]);
        for tick in &self.ticks {
            // A window starts with the frame that the one before ended with.
            let mut turn = vec![Part::Text(tick.writer_start.clone()), Part::Picture(Arc::clone(&last_frame))];
            turn.push(Part::Text(tick.frame_texts[0].clone()));
            let mut arrival = SystemTime::now();
            for (number, text) in tick.frame_texts.iter().enumerate().skip(1) {
                last_frame = frame()?;
                turn.extend([Part::Picture(Arc::clone(&last_frame)), Part::Text(text.clone())]);
                arrival = camera.next_arrival()?;
                if number + 1 < tick.frame_texts.len() {
                    writer.responder.read_ahead(&mut qwen, &self.writer.system, &turn)?;
                }
            }
            let detected_ms = 1000.0 * arrival.elapsed()?.as_secs_f64();
            let written = writer.answer(&mut qwen, &turn, tick.is_drafted)?;
            let turn = [&tick.reasoner_start, &tick.reasoner_end].map(|text| Part::Text(text.clone())).into();
            let proposed = reasoner.answer(&mut qwen, &turn, tick.is_drafted)?;
            let latency_ms = 1000.0 * arrival.elapsed()?.as_secs_f64();
            camera.resume()?;
            reasoner.responder.read_ahead(&mut qwen, &self.reasoner.system, &turn[..1])?;
            ticks.push(
                json!({ "latency_ms": latency_ms, "detected_ms": detected_ms, "writer": written, "reasoner": proposed }),
            );
        }
        Ok(json!(ticks))
    }
}

impl<'a> Agent<'a> {
    fn new(qwen: &Qwen, script: &'a Script, pattern: &str) -> Result<Self> {
        Ok(Self { script, responder: Responder::new(qwen, script.adapter.as_deref(), Some(pattern))? })
    }

    /// Gives the work that it took, and when each token was chosen.
    fn answer(&mut self, qwen: &mut Qwen, user: &Turn, is_drafted: bool) -> Result<Value> {
        let Script { system, answer, .. } = self.script;
        let mut tokens = qwen.chat.encode(answer)?.into_iter();
        let draft = if is_drafted { answer } else { "" };
        let question = Question { system, user, draft, max_tokens: tokens.len() + 1, other_answers: None };
        let (stop, began, mut chosen_ms) = (qwen.chat.stops[0], Instant::now(), vec![]);
        let mut keep_to_the_script = |_: &Tensor, _| {
            chosen_ms.push(1000.0 * began.elapsed().as_secs_f64());
            tokens.next().unwrap_or(stop)
        };
        let generated = self.responder.answer(qwen, &question, Some(&mut keep_to_the_script))?;
        Ok(json!({ "chosen_ms": chosen_ms, "passes": generated.passes, "cached": generated.cached }))
    }
}
