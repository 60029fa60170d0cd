//! The time of each stage and of whole ticks, at given token counts. Every prompt is read from its start.

use std::{rc::Rc, time::Instant};

use anyhow::{Result, ensure};
use gamma_models::{
    Compute,
    qwen::{Generated, Greedy, Picture, Qwen, Sequence, Session},
    sam3::Sam3,
};
use image::RgbImage;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tch::Tensor;

use crate::camera::noise;

const RUNS: usize = 7;
/// Prompts on which an answer with a draft is compared with the answer without.
const DRAFT_TRIALS: usize = 20;
/// Every vocabulary has these.
const PLAIN_TOKENS: u32 = 256;

#[derive(Deserialize)]
pub struct Job {
    sam3: String,
    qwen: String,
    /// The writer's and the reasoner's.
    adapters: [Option<String>; 2],
    context: usize,
    seed: u64,
    phrases: Vec<String>,
    frames: usize,
    frame_side: u32,
    writer_text: usize,
    event_line: usize,
    none_line: usize,
    reasoner_text: usize,
    subgoal: usize,
}

/// One agent, with one prompt.
struct Call {
    session: Session,
    text: Vec<u32>,
    tokens: usize,
}

struct Rig {
    sam3: Sam3,
    qwen: Qwen,
    /// The first is the last window's, so it is not encoded again.
    frames: Vec<RgbImage>,
    pictures: Vec<Rc<Picture>>,
    writer: Call,
    reasoner: Call,
}

impl Job {
    pub fn run(self, compute: &Rc<Compute>) -> Result<Value> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let frames: Vec<RgbImage> = (0..self.frames).map(|_| noise(&mut rng, self.frame_side)).collect();
        let mut sam3 = Sam3::load(compute, &self.sam3, &self.phrases.iter().map(String::as_str).collect::<Vec<_>>())?;
        let sam3_ms = median_ms(|| sam3.detect(&frames[0]))?;
        let sam3_mask_ms = median_ms(|| sam3.masks(0, &[0]))?;
        let sam3_gb = compute.gpu_gigabytes_used()?;

        let mut qwen = Qwen::load(compute, &self.qwen, self.context)?;
        let mut call = |adapter: &Option<String>, text, tokens| {
            anyhow::Ok(Call { session: qwen.session(adapter.as_deref())?, text: random_text(&mut rng, text), tokens })
        };
        // Two tokens stand around each picture.
        let writer = call(&self.adapters[0], self.writer_text + 2 * self.frames, self.event_line)?;
        let reasoner = call(&self.adapters[1], self.reasoner_text, self.subgoal)?;
        let pictures = frames.iter().map(|frame| qwen.see(frame)).collect::<Result<_>>()?;
        let mut rig = Rig { sam3, qwen, frames, pictures, writer, reasoner };

        let mut figures = rig.times(self.none_line, &mut rng)?;
        let (answers, tokens) = rig.reasoner.changed_by_drafts(&rig.qwen, &mut rng)?;
        let others = [("sam3_ms", sam3_ms), ("sam3_mask_ms", sam3_mask_ms), ("sam3_gb", sam3_gb)];
        let drafts = [("answers_changed_by_draft", answers), ("tokens_changed_by_draft", tokens)];
        figures.extend(others.into_iter().chain(drafts).chain([("total_gb", compute.gpu_gigabytes_used()?)]));
        Ok(figures.into_iter().map(|(name, value)| (name.to_owned(), json!(value))).collect::<Map<_, _>>().into())
    }
}

impl Rig {
    fn times(&mut self, none_line: usize, rng: &mut fastrand::Rng) -> Result<Vec<(&'static str, f64)>> {
        let (line, subgoal) =
            (self.writer.accepted_draft(&self.qwen, &self.pictures)?, self.reasoner.accepted_draft(&self.qwen, &[])?);
        let mut half_wrong =
            |draft: &[u32]| [&draft[..draft.len() / 2], &random_text(rng, draft.len().div_ceil(2))].concat();
        let (wrong_line, wrong_subgoal) = (half_wrong(&line), half_wrong(&subgoal));
        let mut times = vec![
            (
                "frames_ms",
                median_ms(|| self.see().map(|()| tch::Cuda::is_available().then(|| tch::Cuda::synchronize(0))))?,
            ),
            ("writer_event_ms", median_ms(|| self.writer.answer(&self.qwen, &self.pictures, &[]))?),
            ("writer_drafted_ms", median_ms(|| self.writer.answer(&self.qwen, &self.pictures, &line))?),
            ("reasoner_ms", median_ms(|| self.reasoner.answer(&self.qwen, &[], &[]))?),
            ("reasoner_drafted_ms", median_ms(|| self.reasoner.answer(&self.qwen, &[], &subgoal))?),
            ("event_tick_ms", median_ms(|| self.tick(&[], Some(&[])))?),
            ("drafted_tick_ms", median_ms(|| self.tick(&line, Some(&subgoal)))?),
            ("half_drafted_tick_ms", median_ms(|| self.tick(&wrong_line, Some(&wrong_subgoal)))?),
        ];
        self.writer.tokens = none_line;
        times.push(("writer_none_ms", median_ms(|| self.writer.answer(&self.qwen, &self.pictures, &[]))?));
        // The bank has not changed, so the reasoner is not asked.
        times.push(("quiet_tick_ms", median_ms(|| self.tick(&[], None))?));
        // No length has been seen before, which would show an attention that plans anew for each.
        let longer = median_ms(|| {
            self.writer.text.push(rng.u32(..PLAIN_TOKENS));
            self.tick(&[], None)
        });
        times.push(("quiet_tick_new_length_ms", longer?));
        Ok(times)
    }

    fn see(&mut self) -> Result<()> {
        for (frame, picture) in self.frames.iter().zip(&mut self.pictures).skip(1) {
            *picture = self.qwen.see(frame)?;
        }
        Ok(())
    }

    fn tick(&mut self, line: &[u32], subgoal: Option<&[u32]>) -> Result<()> {
        self.frames.iter().skip(1).try_for_each(|frame| self.sam3.detect(frame).map(drop))?;
        self.see()?;
        self.writer.answer(&self.qwen, &self.pictures, line)?;
        subgoal.map(|draft| self.reasoner.answer(&self.qwen, &[], draft)).transpose().map(drop)
    }
}

impl Call {
    fn prompt(&mut self, pictures: &[Rc<Picture>]) -> Sequence {
        let mut prompt = Sequence::default();
        pictures.iter().for_each(|picture| prompt.push_picture(0, picture));
        self.text.iter().for_each(|&token| prompt.push(token));
        self.session.forget();
        prompt
    }

    fn answer(&mut self, qwen: &Qwen, pictures: &[Rc<Picture>], draft: &[u32]) -> Result<Generated> {
        let prompt = self.prompt(pictures);
        self.session.generate(&prompt, draft, self.tokens, endless(qwen))
    }

    /// The model's own answer. In bf16 a draft can tip a near tie, so it is asked again until one pass agrees.
    fn accepted_draft(&mut self, qwen: &Qwen, pictures: &[Rc<Picture>]) -> Result<Vec<u32>> {
        let mut answer = self.answer(qwen, pictures, &[])?;
        for _ in 0..self.tokens {
            if answer.passes > 1 {
                answer = self.answer(qwen, pictures, &answer.tokens)?;
            }
        }
        ensure!(answer.passes == 1, "the model accepts no draft of its own");
        Ok(answer.tokens)
    }

    /// The shares of answers and of tokens that one pass chooses otherwise than single steps did.
    fn changed_by_drafts(&mut self, qwen: &Qwen, rng: &mut fastrand::Rng) -> Result<(f64, f64)> {
        let mut changed = vec![];
        for _ in 0..DRAFT_TRIALS {
            self.text = random_text(rng, self.text.len());
            let (stepped, prompt, mut others) = (self.answer(qwen, &[], &[])?.tokens, self.prompt(&[]), 0);
            let mut expected = stepped.iter().copied();
            let mut keep_to_the_steps = |_: &Tensor, chosen: u32| {
                let token = expected.next().unwrap_or(chosen);
                others += usize::from(chosen != token);
                token
            };
            let mut greedy = endless(qwen);
            greedy.overrule = Some(&mut keep_to_the_steps);
            self.session.generate(&prompt, &stepped, self.tokens, greedy)?;
            changed.push(others);
        }
        let (answers, tokens) = (changed.iter().filter(|&&count| count > 0).count(), changed.iter().sum::<usize>());
        Ok((answers as f64 / DRAFT_TRIALS as f64, tokens as f64 / (DRAFT_TRIALS * self.tokens) as f64))
    }
}

/// With no grammar, and no token that ends the answer.
fn endless(qwen: &Qwen) -> Greedy<'_> {
    let mut greedy = qwen.greedy(None);
    greedy.stops = &[];
    greedy
}

fn random_text(rng: &mut fastrand::Rng, tokens: usize) -> Vec<u32> {
    (0..tokens).map(|_| rng.u32(..PLAIN_TOKENS)).collect()
}

/// `work` ends by reading a result on the host, so the GPU has finished.
fn median_ms<T>(mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let mut timed = || {
        let start = Instant::now();
        work().map(|_| 1000.0 * start.elapsed().as_secs_f64())
    };
    timed()?;
    let mut times = (0..RUNS).map(|_| timed()).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}
