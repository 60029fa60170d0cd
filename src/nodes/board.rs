//! Joining the tick topics on (episode, seq), in whatever order their messages come.

use std::collections::VecDeque;

use anyhow::Result;
use gamma_bank::Bank;
use gamma_episode::{Directive, Episode};
use gamma_harness::{
    claim::{Claims, Proposal},
    decision::Decision,
    tick::TickRecord,
    verdict::Verdicts,
};
use gamma_storage::{
    cdr::Message,
    messages::{Frames, OpenWindow},
    topics::{self, Topic},
};
use gamma_world::window::{Tick, Window};

use crate::ros::{Delivery, Node, Wiring};

/// Far more than the conductor's backlog allows. It bounds a node that hears of no episode.
const CAPACITY: usize = 2048;

/// A message of a tick.
pub trait Posted: Message {
    const TOPIC: Topic<Self>;

    fn into_mail(self) -> Mail;
    fn in_mail(mail: &Mail) -> Option<&Self>;
}

macro_rules! mail {
    ($($message:ident on $topic:ident,)*) => {
        pub enum Mail {
            Episode(Episode),
            Timer,
            $($message(Box<$message>),)*
        }

        $(impl Posted for $message {
            const TOPIC: Topic<Self> = topics::$topic;

            fn into_mail(self) -> Mail {
                Mail::$message(Box::new(self))
            }

            fn in_mail(mail: &Mail) -> Option<&Self> {
                if let Mail::$message(message) = mail { Some(message) } else { None }
            }
        })*
    };
}

mail! {
    Window on WINDOW,
    Frames on FRAMES,
    OpenWindow on OPEN_WINDOW,
    Claims on CLAIMS,
    Verdicts on VERDICTS,
    Bank on BANK,
    Proposal on PROPOSAL,
    Decision on DECISION,
    TickRecord on TICK,
    Directive on SUBGOAL,
}

impl Mail {
    pub fn tick(&self) -> Option<&Tick> {
        Some(match self {
            Self::Episode(_) | Self::Timer => return None,
            Self::Window(it) => &it.tick,
            Self::Frames(it) => &it.tick,
            Self::OpenWindow(it) => &it.window.tick,
            Self::Claims(it) => &it.tick,
            Self::Verdicts(it) => &it.tick,
            Self::Bank(it) => it.tick(),
            Self::Proposal(it) => &it.tick,
            Self::Decision(it) => &it.tick,
            Self::TickRecord(it) => &it.decision.tick,
            Self::Directive(it) => &it.tick,
        })
    }
}

impl<E: From<Mail> + Send + 'static> Wiring<E> {
    pub fn hear<M: Posted>(&mut self) -> Result<&mut Self> {
        self.subscribe(&M::TOPIC, Delivery::Ticks, |message| message.into_mail().into()).map(|()| self)
    }

    /// A tick's frames may come in two messages, which [`Board::post`] joins.
    pub fn hear_frames(&mut self) -> Result<&mut Self> {
        self.subscribe(&topics::FRAMES, Delivery::TicksInTwoParts, |frames| frames.into_mail().into()).map(|()| self)
    }

    pub fn hear_episodes(&mut self) -> Result<&mut Self> {
        // Deep, so that a short episode is not replaced unread. Its publisher latches only the last.
        self.subscribe(&topics::EPISODE, Delivery::Ticks, |episode| Mail::Episode(episode).into()).map(|()| self)
    }

    /// The last decided tick, from which a respawned stage goes on. Its own messages died with it.
    pub fn hear_last_tick(&mut self) -> Result<&mut Self> {
        self.subscribe(&topics::TICK, Delivery::Latched, |record| record.into_mail().into()).map(|()| self)
    }
}

#[derive(Default)]
pub struct Board {
    pub episode: Episode,
    /// The tick that this node works on.
    seq: u32,
    has_failed: bool,
    mail: VecDeque<Mail>,
    /// Frames that wait for the rest of their tick's.
    first_part: Option<Frames>,
    no_bank: Bank,
    no_decision: Decision,
}

impl Board {
    pub fn post(&mut self, mail: Mail) {
        match mail {
            Mail::Timer => {}
            Mail::Episode(episode) => {
                if episode.id != self.episode.id {
                    self.seq = 0;
                    self.has_failed = false;
                    self.mail.retain(|mail| mail.tick().is_some_and(|tick| tick.episode == episode.id));
                }
                self.episode = episode;
            }
            Mail::OpenWindow(_) => {
                // Each has all that the one before it had.
                self.forget_the_open_window();
                self.mail.push_back(mail);
            }
            Mail::Frames(frames) if frames.is_a_first_part() => self.first_part = Some(*frames),
            Mail::Frames(mut frames) => {
                if let Some(first) = self.first_part.take()
                    && (&first.tick.episode, first.tick.seq) == (&frames.tick.episode, frames.tick.seq)
                {
                    frames.images.splice(..0, first.images);
                }
                self.keep(Mail::Frames(frames));
            }
            _ => self.keep(mail),
        }
    }

    fn keep(&mut self, mail: Mail) {
        self.mail.drain(..self.mail.len().saturating_sub(CAPACITY));
        self.mail.push_back(mail);
    }

    pub fn forget_the_open_window(&mut self) {
        self.mail.retain(|mail| !matches!(mail, Mail::OpenWindow(_)));
    }

    /// Takes the next message, acknowledges its episode, and skips what is decided. False once the node must stop.
    pub async fn wait(&mut self, node: &mut Node<Mail>) -> Result<bool> {
        let Some(mail) = node.next().await else { return Ok(false) };
        self.take(mail, node).map(|()| true)
    }

    /// The same, for a node that hears more than mail.
    pub fn take<E>(&mut self, mail: Mail, node: &Node<E>) -> Result<()> {
        self.post(mail);
        self.skip_to(self.seq.max(self.episode.ticks));
        node.acknowledge(&self.episode)
    }

    /// The result of a stage's work. A failure is reported, and gives this episode up.
    pub fn survive<T, E>(&mut self, node: &Node<E>, outcome: Result<T, impl Into<anyhow::Error>>) -> Result<Option<T>> {
        self.has_failed |= outcome.is_err();
        outcome.map_or_else(|error| node.fault(&error.into()).map(|()| None), |value| Ok(Some(value)))
    }

    fn at<M: Posted>(&self, seq: u32) -> Option<&M> {
        let is_wanted =
            |mail: &&Mail| mail.tick().is_some_and(|tick| tick.episode == self.episode.id && tick.seq == seq);
        if !self.episode.is_running() || self.has_failed {
            return None;
        }
        self.mail.iter().filter(is_wanted).find_map(M::in_mail)
    }

    /// This tick's.
    pub fn get<M: Posted>(&self) -> Option<&M> {
        self.at(self.seq)
    }

    /// Whether the next window is already waiting.
    pub fn is_behind(&self) -> bool {
        self.at::<Window>(self.seq.saturating_add(1)).is_some()
    }

    pub fn previous<M: Posted>(&self) -> Option<&M> {
        self.at(self.seq.checked_sub(1)?)
    }

    pub fn previous_bank(&self) -> Option<&Bank> {
        let recorded = || self.previous::<TickRecord>().map(|record| &record.bank);
        if self.seq == 0 { Some(&self.no_bank) } else { self.previous().or_else(recorded) }
    }

    pub fn previous_decision(&self) -> Option<&Decision> {
        let recorded = || self.previous::<TickRecord>().map(|record| &record.decision);
        if self.seq == 0 { Some(&self.no_decision) } else { self.previous().or_else(recorded) }
    }

    /// This tick's messages, once every stage's has come.
    pub fn record(&self) -> Option<TickRecord> {
        let (decision, bank) = self.get::<Decision>().zip(self.get::<Bank>())?;
        Some(TickRecord {
            claims: self.get::<Claims>()?.clone(),
            verdicts: self.get::<Verdicts>()?.clone(),
            proposal: self.get::<Proposal>()?.clone(),
            bank: bank.clone(),
            decision: decision.clone(),
        })
    }

    pub fn advance(&mut self) {
        self.skip_to(self.seq.saturating_add(1));
    }

    fn skip_to(&mut self, seq: u32) {
        self.seq = seq;
        self.mail.retain(|mail| {
            mail.tick().is_some_and(|tick| tick.episode != self.episode.id || tick.seq.saturating_add(1) >= seq)
        });
    }

    /// Takes all of this episode's messages, in the order in which they came.
    pub fn take_all(&mut self) -> VecDeque<Mail> {
        let (ours, others) =
            self.mail.drain(..).partition(|mail| mail.tick().is_some_and(|tick| tick.episode == self.episode.id));
        self.mail = others;
        ours
    }
}
