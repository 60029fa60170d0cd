//! `gamma run --episodes`: go home, wait for the scene, run, ask for the mark, and again.

use std::{process::ExitCode, time::Duration};

use anyhow::{Result, ensure};
use gamma_episode::{Episode, Mark};
use gamma_text::terminal::{remark, say};
use r2r::{gamma_ros::action::RunEpisode, std_srvs::srv::Trigger};

use super::{
    marker::Marker,
    service::{ANSWER_TIMEOUT, FIND_TIMEOUT, Pulse, Service, not_found},
    session::{ABORT, Session},
};
use crate::{
    INTERRUPTED,
    executor::{HOME, STOP},
};

const QUIT: &str = "q";

pub struct Series {
    home: Service<Trigger::Service>,
    stop: Service<Trigger::Service>,
    marker: Marker,
    episodes: u32,
    marks: Vec<bool>,
}

/// Whether the series goes on after one of its stages.
#[derive(PartialEq)]
enum Flow {
    GoOn,
    End,
}

impl Series {
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        Ok(Self {
            home: Service::new(node, HOME, "executor")?,
            stop: Service::new(node, STOP, "executor")?,
            marker: Marker::new(node)?,
            episodes: 0,
            marks: vec![],
        })
    }

    pub async fn run(mut self, session: &mut Session, goal: &RunEpisode::Goal, count: u32) -> Result<ExitCode> {
        let has_recorder = session.wait(self.marker.is_found(), None).await?.transpose()?;
        ensure!(has_recorder != Some(false), not_found("recorder"));
        let mut flow = Ok(Flow::GoOn);
        while self.episodes < count && matches!(flow, Ok(Flow::GoOn)) {
            flow = self.next_episode(session, goal, count).await;
        }
        let successes = self.marks.iter().filter(|succeeded| **succeeded).count();
        say(format_args!(
            "\n{} of {count} episodes ran. You marked {}, and {successes} of those as a success. `gamma runs` lists them.",
            self.episodes,
            self.marks.len()
        ));
        flow?;
        Ok(if session.is_interrupted() {
            ExitCode::from(INTERRUPTED)
        } else if self.episodes < count {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        })
    }

    async fn next_episode(&mut self, session: &mut Session, goal: &RunEpisode::Goal, count: u32) -> Result<Flow> {
        let number = self.episodes + 1;
        say(format_args!("\nEpisode {number} of {count}."));
        if self.go_home(session).await? == Flow::End {
            return Ok(Flow::End);
        }
        if go_ahead(session, "Set the scene. When your hands are clear, press Enter").await? == Flow::End {
            return Ok(Flow::End);
        }
        say(format_args!("To end this episode early, type `{ABORT}`."));
        let episode = session.episode(goal.clone()).await?;
        self.episodes = number;
        if session.is_interrupted() {
            return Ok(Flow::End);
        }
        if episode.ticks == 0 {
            say("It had no frame, so there is no record to mark.");
            return if number < count { go_ahead(session, "Press Enter to go on").await } else { Ok(Flow::End) };
        }
        self.ask_for_the_mark(session, &episode, number < count).await
    }

    async fn go_home(&self, session: &mut Session) -> Result<Flow> {
        // Before the first episode, an executor may not have been discovered yet.
        let patience = if self.episodes == 0 { FIND_TIMEOUT } else { ANSWER_TIMEOUT };
        loop {
            let Some(has_executor) = session.wait(self.home.is_found(patience), None).await? else {
                return Ok(Flow::End);
            };
            if !has_executor? {
                say("No executor is found, so gamma takes no arm home.");
                return Ok(Flow::GoOn);
            }
            say("The arm goes home.");
            let going = self.home.call(Trigger::Request {}, Duration::MAX);
            let Some(response) = session.wait(going, Some(Pulse::of("executor"))).await? else {
                self.stop.call(Trigger::Request {}, ANSWER_TIMEOUT).await?;
                say("Interrupted. The arm holds until `gamma resume`.");
                return Ok(Flow::End);
            };
            let Trigger::Response { success, message } = response?;
            if success {
                return Ok(Flow::GoOn);
            }
            say(format_args!("It is not at home: {message}"));
            if session.arm.as_ref().is_some_and(|arm| arm.is_dry_run) {
                return Ok(Flow::GoOn);
            }
            if go_ahead(session, "Mend that. To try again, keep clear of the arm and press Enter").await? == Flow::End {
                return Ok(Flow::End);
            }
        }
    }

    async fn ask_for_the_mark(&mut self, session: &mut Session, episode: &Episode, has_next: bool) -> Result<Flow> {
        let warning = if has_next { " Keep clear: the arm then goes home." } else { "" };
        let question = format!("Did it succeed? Type y or n, with a note if you like, or `skip`.{warning}");
        loop {
            let Some(answer) = session.ask(&question).await? else { return Ok(Flow::End) };
            let (word, note) = word_and_note(&answer);
            let succeeded = match word.as_str() {
                "y" | "yes" | "success" => true,
                "n" | "no" | "failure" => false,
                "skip" => return Ok(Flow::GoOn),
                QUIT => return Ok(Flow::End),
                _ => continue,
            };
            let mark = Mark { episode: episode.id.clone(), succeeded, note: note.trim().into() };
            match session.wait(self.marker.mark(&mark), None).await? {
                Some(Ok(_)) => {
                    say(format_args!("Marked a {}.", mark.word()));
                    self.marks.push(succeeded);
                    return Ok(Flow::GoOn);
                }
                Some(Err(error)) => remark(format_args!("error: it is not marked: {error:#}")),
                None => return Ok(Flow::End),
            }
        }
    }
}

/// A note follows one letter and a space, or a word and a comma. So "no idea" is no answer.
fn word_and_note(answer: &str) -> (String, &str) {
    let after_a_letter = answer.split_once([' ', ',', ':']).filter(|(word, _)| word.len() == 1);
    let (word, note) = after_a_letter.or(answer.split_once([',', ':'])).unwrap_or((answer, ""));
    (word.trim_end_matches(['.', '!']).to_lowercase(), note)
}

/// Only a bare Enter lets the arm move.
async fn go_ahead(session: &mut Session, request: &str) -> Result<Flow> {
    loop {
        match session.ask(&format!("{request}. `{QUIT}` ends the series.")).await?.as_deref() {
            Some("") => return Ok(Flow::GoOn),
            Some(word) if !word.eq_ignore_ascii_case(QUIT) => {}
            _ => return Ok(Flow::End),
        }
    }
}
