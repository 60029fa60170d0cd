//! The memory stage behind the routes. It has one episode at a time.

use std::{
    mem,
    path::PathBuf,
    process,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use axum::http::StatusCode;
use gamma_bank::event::Event;
use gamma_catalog::PackFolder;
use gamma_episode as episode;
use gamma_episode::{CLIENTS_WORD, Execution, Mark, Outcome};
use gamma_grounding::detector::Detector;
use gamma_harness::{
    agent::{AgentError, plan_for},
    decision::{Decision, Hold},
    sayings::Listener,
    tick::{Memory, TickError},
};
use gamma_storage::{
    run_record::{RunWriter, dated_name},
    setup::Setup,
};
use gamma_tasks::conversation::Heard;
use gamma_world::{object::Object, perception::Heading, window::Notice};
use serde_json::{Value, json};

use super::{
    episode::{Episode, Inputs},
    protocol::{self, Answer, End, Ending, Meant, Reset, Say, Tick},
    wording::Wording,
};

pub type Reply = Result<Value, (StatusCode, anyhow::Error)>;

pub struct Stage {
    pub pack: PackFolder,
    pub detector: Box<dyn Detector>,
    pub memory: Memory,
    pub setups: Vec<Setup>,
    pub control_step: Duration,
    pub bag_folder: Option<PathBuf>,
    pub episodes: u32,
    pub running: Option<Running>,
}

pub struct Running {
    episode: Episode,
    /// The client's words, if the episode's instruction is a model's plan for them.
    request: String,
    bag: Option<RunWriter>,
    bank: Vec<String>,
    /// The execution's lines that no reply has had yet.
    unreported: Vec<String>,
    decision: Decision,
    wording: Wording,
    listener: Listener,
    last_reply: Option<Value>,
}

/// The request's fault. The episode is as it was.
fn refused(error: anyhow::Error) -> (StatusCode, anyhow::Error) {
    (StatusCode::BAD_REQUEST, error)
}

fn failed(error: anyhow::Error) -> (StatusCode, anyhow::Error) {
    (StatusCode::INTERNAL_SERVER_ERROR, error)
}

fn untimely(why: &'static str) -> (StatusCode, anyhow::Error) {
    (StatusCode::CONFLICT, anyhow!(why))
}

fn no_episode() -> (StatusCode, anyhow::Error) {
    untimely("no episode is running; POST /reset first")
}

impl Stage {
    pub fn status(&mut self, _: &[u8]) -> Reply {
        Ok(json!({ "ok": true, "bank": self.running.as_ref().map_or(0, |it| it.bank.len()) }))
    }

    pub fn reset(&mut self, body: &[u8]) -> Reply {
        let (began, mut reset) = (Instant::now(), protocol::parse::<Reset>(body).map_err(refused)?);
        let plan = plan_for(&reset.instruction, &self.pack.pack, &mut *self.memory.reasoner);
        let plan = plan.map_err(|why| refused(why.into()))?;
        let request = plan.clone().map(|plan| mem::replace(&mut reset.instruction, plan)).unwrap_or_default();
        let shown = reset.demo_frames.as_ref().map_or(0, Vec::len);
        let heading = Heading {
            episode: dated_name(format_args!("{}_{}", process::id(), self.episodes)),
            instruction: reset.instruction.clone(),
            detector: self.detector.kind().to_string(),
        };
        let keeps_frames = self.bag_folder.is_some() || self.memory.writer.reads_frames();
        let (episode, inputs) =
            Episode::new(reset, heading, &self.pack, self.control_step, keeps_frames).map_err(refused)?;

        self.episodes += 1;
        self.close(Outcome::Canceled, "another episode began", None).map_err(failed)?;
        let bag = self.bag_folder.as_ref().map(|folder| RunWriter::new(&folder.join(&episode.id), self.setups.clone()));
        log::info!("episode {}: {}", episode.id, episode.instruction);
        self.running = Some(Running {
            episode,
            request,
            bag,
            bank: vec![],
            unreported: vec![],
            decision: Decision::default(),
            wording: Wording::new(Arc::clone(&self.pack.pack)),
            listener: Listener::new(Arc::clone(&self.pack.pack)),
            last_reply: None,
        });
        let tick = self.pack.pack.spec().tick;
        let running = self.advance(inputs)?;
        running.unreported.clear();
        Ok(json!({
            "bank": running.bank,
            "episode_id": running.episode.id,
            "models_plan": plan,
            "n_demo": shown,
            "secs": began.elapsed().as_secs_f64(),
            "tick_seconds": tick.seconds,
            "frame_rate": f64::from(tick.frames_a_stride()) / tick.frame_stride,
        }))
    }

    pub fn tick(&mut self, body: &[u8]) -> Reply {
        self.check_episode(body)?;
        let running = self.running.as_ref().ok_or_else(no_episode)?;
        let tick = protocol::parse::<Tick>(body).map_err(refused)?;
        let inputs = running.episode.inputs(&tick).map_err(refused)?;
        if tick.step == running.episode.step
            && let Some(repeated) = &running.last_reply
        {
            return Ok(repeated.clone());
        }
        let Running { episode, bank, unreported, decision, wording, last_reply, .. } = self.advance(inputs)?;
        let next = decision.next.as_ref();
        // A client that reads only the subgoal must not act during a hold either.
        let subgoal = decision.subgoal.as_ref().filter(|_| decision.hold.is_none());
        let hold = match (&decision.hold, subgoal) {
            (None, None) => Some("the camera has given no whole frame yet"),
            (hold, _) => hold.as_ref().map(Hold::reason),
        };
        let words = subgoal.and(wording.of_subgoal());
        let object = |it: &Object| json!({ "class": it.class, "point": [it.point.row, it.point.col] });
        let doubt = decision.doubt().map(|doubt| {
            json!({ "subject": object(&doubt.subject), "candidates": doubt.candidates.iter().map(object).collect::<Vec<_>>() })
        });
        let reply = json!({
            "subgoal": subgoal.map(|subgoal| &subgoal.text),
            "words": words.and_then(|words| words.as_ref().ok()),
            "no_words": words.and_then(|words| words.as_ref().err()),
            "finished": subgoal.is_some_and(|subgoal| subgoal.step.is_none()),
            "plan_step": subgoal.map(|subgoal| subgoal.plan_step),
            "hold": hold,
            "lacking": decision.state.attempt.as_ref().and_then(|attempt| attempt.lack()),
            "given_up": decision.has_given_up(),
            "doubt": doubt,
            "next": next.map(|next| {
                json!({ "subgoal": next.subgoal.text, "words": wording.of_next(), "step": episode.step_at(next.start) })
            }),
            "wrote": mem::take(unreported).join("\n"),
            "bank": bank.len(),
        });
        Ok(last_reply.insert(reply).clone())
    }

    pub fn answer(&mut self, body: &[u8]) -> Reply {
        self.check_episode(body)?;
        let running = self.running.as_mut().ok_or_else(no_episode)?;
        let Answer { candidate } = protocol::parse(body).map_err(refused)?;
        let doubt = running.decision.doubt().ok_or_else(|| untimely("nothing is in doubt"))?;
        running.episode.notify(doubt.answered_with(candidate).map_err(|why| refused(anyhow!(why)))?);
        // It is answered once.
        running.decision.hold = Some(Hold::Waiting { reason: "the answer takes effect on the next tick".into() });
        Ok(json!({ "ok": true }))
    }

    pub fn confirm(&mut self, body: &[u8]) -> Reply {
        self.check_episode(body)?;
        let running = self.running.as_mut().ok_or_else(no_episode)?;
        protocol::parse::<Value>(body).map_err(refused)?;
        let subgoal = running.decision.subgoal.as_ref().filter(|subgoal| subgoal.step.is_some());
        let subgoal = subgoal.or(running.decision.withheld_finish()).ok_or_else(|| untimely("no step is under way"))?;
        running.episode.notify(Notice::confirmation(subgoal.plan_step, &subgoal.text));
        Ok(json!({ "ok": true }))
    }

    pub fn say(&mut self, body: &[u8]) -> Reply {
        self.check_episode(body)?;
        let running = self.running.as_mut().ok_or_else(no_episode)?;
        let Say { text } = protocol::parse(body).map_err(refused)?;
        if running.decision.has_given_up() {
            return Err(untimely("the episode has failed; POST /reset begins another"));
        }
        let Heard { event, reply } = running.listener.hear(&text).map_err(|why| refused(anyhow!(why)))?;
        let reply = reply.map_err(|why| refused(anyhow!(why)))?;
        running.episode.notify(Notice::saying(&text));
        if matches!(event, Event::Redirected { .. })
            || running.decision.is_finished() && matches!(event, Event::Told(_))
        {
            running.decision.hold =
                Some(Hold::Waiting { reason: "the operator's words take effect on the next tick".into() });
            running.last_reply = None;
        }
        Ok(json!({ "ok": true, "reply": reply }))
    }

    pub fn end(&mut self, body: &[u8]) -> Reply {
        self.check_episode(body)?;
        let End { success } = protocol::parse(body).map_err(refused)?;
        let Some(success) = success else {
            let own = self.running.as_ref().and_then(|running| Outcome::after(&running.decision));
            let (outcome, reason) = own.unwrap_or((Outcome::Canceled, "the client has ended it".into()));
            self.close(outcome, &reason, None).map_err(failed)?;
            return Ok(json!({ "ok": true }));
        };
        let (outcome, ending) = match success {
            Ending::Success => (Outcome::Completed, "a success"),
            Ending::Fail => (Outcome::Failed, "a failure"),
            Ending::Timeout => (Outcome::Failed, "a time-out"),
            Ending::Error => (Outcome::Failed, "an error"),
        };
        let succeeded = (!matches!(success, Ending::Error)).then_some(outcome == Outcome::Completed);
        self.close(outcome, &format!("{CLIENTS_WORD} {ending}"), succeeded).map_err(failed)?;
        Ok(json!({ "ok": true }))
    }

    /// A client whose episode another has replaced must not act on that one's subgoals, or mark it.
    fn check_episode(&self, body: &[u8]) -> Result<(), (StatusCode, anyhow::Error)> {
        let Ok(Meant { episode_id: Some(meant) }) = protocol::parse(body) else { return Ok(()) };
        match &self.running {
            Some(running) if running.episode.id == meant => Ok(()),
            _ => Err(untimely("that episode has ended, or another has taken its place")),
        }
    }

    /// Ends the episode, if there is one, and finishes its bag. The client's word is its mark.
    pub fn close(&mut self, outcome: Outcome, reason: &str, succeeded: Option<bool>) -> Result<()> {
        let Some(Running { episode, request, bag: Some(bag), decision, .. }) = self.running.take() else {
            return Ok(());
        };
        let ended = episode::Episode {
            id: episode.id,
            instruction: episode.instruction,
            request,
            execution: Execution::AtStamp,
            execution_start: episode.execution_start,
            notices: vec![],
            outcome,
            reason: reason.into(),
            ticks: decision.tick.seq + 1,
        };
        let mark = succeeded.map(|succeeded| Mark { episode: ended.id.clone(), succeeded, note: String::new() });
        bag.finish(&ended, mark.as_ref()).context("cannot finish the episode's bag")
    }

    /// A failure ends the episode, as a window has been lost.
    fn advance(&mut self, inputs: Inputs) -> Result<&mut Running, (StatusCode, anyhow::Error)> {
        let running = self.running.as_mut().ok_or_else(no_episode)?;
        if let Err(error) = running.advance(inputs, &mut *self.detector, &mut self.memory) {
            self.close(Outcome::Failed, &format!("{error:#}"), None).unwrap_or_else(|also| log::error!("{also:#}"));
            let is_the_packs = matches!(error.downcast_ref(), Some(TickError::Reasoner(AgentError::Plan(_))));
            let status =
                if is_the_packs { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::INTERNAL_SERVER_ERROR };
            return Err((status, error.context("the episode has ended")));
        }
        self.running.as_mut().ok_or_else(no_episode)
    }
}

impl Running {
    fn advance(&mut self, inputs: Inputs, detector: &mut dyn Detector, memory: &mut Memory) -> Result<()> {
        for (window, frames) in self.episode.ground(inputs, detector)? {
            // The episode has failed, and nothing that happens later completes it.
            if self.decision.has_given_up() {
                break;
            }
            frames.show_to(&mut *memory.writer);
            let record = memory.tick(&window)?;
            self.bag.as_mut().map(|bag| bag.write_tick(&window, &frames, &record)).transpose()?;
            let written = record.bank.new_lines().iter().map(|line| line.entry.text.clone());
            self.bank.extend(written.clone());
            self.unreported.extend(written);
            self.listener.follow(&window, &record.bank);
            self.wording.follow(&window, &record.decision);
            self.decision = record.decision;
        }
        Ok(())
    }
}
