//! `recorder`: writes each episode's topics to a rosbag2.

mod recording;

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use anyhow::{Error, Result, bail, ensure};
use gamma_episode::{Directive, Mark, Tags};
use gamma_harness::tick::TickRecord;
use gamma_storage::{
    bag::BagWriter,
    cdr::Message,
    files,
    messages::ArmStatus,
    run_record,
    setup::Setup,
    topics::{self, Topic},
};
use gamma_world::window::Window;
use r2r::{ServiceRequest, gamma_ros::srv::MarkEpisode};
use recording::{Aside, Recording};

use crate::{
    board::{Board, Mail, Posted},
    ros::{Delivery, Parameter, Start, Wiring, from_r2r},
};

pub const BAG_FOLDER: Parameter = Parameter::text(
    "bag_folder",
    "",
    "Each episode becomes a bag in this folder, named by its id. Empty means `~/.ros/gamma/bags`.",
);

pub const PARAMETERS: &[&Parameter] = &[&BAG_FOLDER];
pub const MARK: &str = "gamma/mark";

enum Event {
    Mail(Mail),
    Setup(Setup),
    Tags(Tags),
    Arm(ArmStatus),
    Aside(Aside),
    Mark(ServiceRequest<MarkEpisode::Service>),
}

impl From<Mail> for Event {
    fn from(mail: Mail) -> Self {
        Self::Mail(mail)
    }
}

/// Only the setups of the graph's own nodes are recorded, and not those of an operator's commands.
pub async fn run(start: Start, is_of_the_graph: fn(&str) -> bool) -> Result<()> {
    let folder = gamma_catalog::data_path(start.parameters.text(&BAG_FOLDER), "bags")?;
    let mut wiring = start.wire::<Event>()?;
    wiring.hear_episodes()?.hear::<Window>()?.hear_frames()?.hear::<TickRecord>()?.hear::<Directive>()?;
    wiring.subscribe(&topics::TICK_WINDOW, Delivery::Ticks, |window| window.into_mail().into())?;
    wiring.subscribe(&topics::SETUP, Delivery::Ticks, Event::Setup)?;
    wiring.subscribe(&topics::TAGS, Delivery::Ticks, Event::Tags)?;
    wiring.subscribe(&topics::ARM, Delivery::Ticks, Event::Arm)?;
    wiring.copy(topics::TIMING)?.copy(topics::POLICY)?.copy(topics::GATE)?;
    wiring.copy(topics::ARM_COMMAND)?.copy(topics::ARM_GRIPPER)?.copy(topics::ARM_MEASURED)?;
    wiring.serve(MARK, |request| Some(Event::Mark(request)))?;
    wiring.every(recording::LINGER, || Some(Mail::Timer.into()));

    let (mut node, mut recorder) = (wiring.start()?, Recorder { folder, ..Recorder::default() });
    while let Some(event) = node.next().await {
        if matches!(&event, Event::Setup(setup) if !is_of_the_graph(&setup.node)) {
            continue;
        }
        let is_timer = matches!(event, Event::Mail(Mail::Timer));
        recorder.handle(event, node.now());
        node.acknowledge(&recorder.board.episode)?;
        if !is_timer && !recorder.recordings.iter().any(Recording::has_news) {
            continue;
        }
        match recorder.save(node.now()) {
            Err(error) if files::is_disk_full(&error) => node.await_room(Some(&error))?,
            Err(error) => node.await_room(None).and_then(|()| node.fault(&error))?,
            Ok(()) => node.await_room(None)?,
        }
    }
    recorder.recordings.iter_mut().for_each(Recording::abandon);
    recorder.save(node.now())
}

impl Wiring<Event> {
    /// For a topic that no tick waits for.
    fn copy<M: Message>(&mut self, topic: Topic<M>) -> Result<&mut Self> {
        let name = topic.name;
        let aside =
            move |message| Event::Aside(Box::new(move |bag, now| bag.write(&Topic::<M>::new(name), now, &message)));
        self.subscribe(&topic, Delivery::Volatile, aside).map(|()| self)
    }
}

#[derive(Default)]
struct Recorder {
    folder: PathBuf,
    board: Board,
    setups: BTreeMap<String, Setup>,
    /// Those that have come before their episode, as they travel on a topic of their own.
    early_tags: Option<Tags>,
    /// The executor says only what changes, so a recording begins with the status that stands.
    arm: Option<ArmStatus>,
    /// Oldest first. There are several only while the disk is full, or as one episode gives way to the next.
    recordings: Vec<Recording>,
}

impl Recorder {
    fn handle(&mut self, event: Event, now: Duration) {
        match event {
            Event::Mail(mail) => self.handle_mail(mail, now),
            Event::Setup(setup) => {
                self.recordings.last_mut().into_iter().for_each(|it| it.add_setup(setup.clone()));
                self.setups.insert(setup.node.clone(), setup);
            }
            Event::Tags(tags) => match self.recordings.iter_mut().find(|it| it.id() == tags.episode) {
                Some(recording) => recording.add_tags(tags),
                None => self.early_tags = Some(tags),
            },
            Event::Arm(status) => {
                self.recordings.last_mut().into_iter().for_each(|it| it.add_arm_status(status.clone(), now));
                self.arm = Some(status);
            }
            Event::Aside(aside) => drop(self.recordings.last_mut().map(|it| it.add_aside(aside, now))),
            Event::Mark(request) => {
                let marked = from_r2r(&request.message.mark).and_then(|mark| self.mark(mark));
                let message =
                    marked.as_ref().map_or_else(|error| format!("{error:#}"), |bag| bag.display().to_string());
                let _ = request.respond(MarkEpisode::Response { success: marked.is_ok(), message });
            }
        }
    }

    fn handle_mail(&mut self, mail: Mail, now: Duration) {
        let is_new = matches!(&mail, Mail::Episode(episode) if episode.id != self.board.episode.id);
        self.board.post(mail);
        let (mail, episode) = (self.board.take_all(), &self.board.episode);
        if is_new {
            self.recordings.iter_mut().for_each(Recording::abandon);
            // One that was over before this node came up is only an echo of latched topics, unless its bag lacks an end.
            let bag = self.bag_of(&episode.id).ok().filter(|bag| episode.is_running() || BagWriter::is_unfinished(bag));
            if let Some(bag) = bag {
                let mut recording = Recording::new(bag, episode.clone(), self.setups.values(), now);
                if let Some(status) = &self.arm {
                    recording.add_arm_status(status.clone(), now);
                }
                self.recordings.push(recording);
            }
        }
        if let Some(recording) = self.recordings.last_mut().filter(|it| it.id() == episode.id) {
            recording.add_mail(episode, mail, now);
            if let Some(tags) = self.early_tags.take_if(|tags| tags.episode == episode.id) {
                recording.add_tags(tags);
            }
        }
    }

    /// A recording that fails for any cause but a full disk is given up.
    fn save(&mut self, now: Duration) -> Result<()> {
        let mut outcome = Ok(());
        self.recordings.retain_mut(|recording| match recording.save(now) {
            Ok(is_finished) => !is_finished,
            Err(error) => {
                let is_kept = files::is_disk_full(&error);
                outcome = Err(error);
                is_kept
            }
        });
        outcome
    }

    fn mark(&mut self, mut mark: Mark) -> Result<PathBuf> {
        mark.check().map_err(Error::msg)?;
        if mark.episode.is_empty() {
            mark.episode.clone_from(&self.board.episode.id);
            ensure!(!mark.episode.is_empty(), "no episode has run since the graph started; name one");
        }
        let bag = self.bag_of(&mark.episode)?;
        match self.recordings.iter_mut().find(|it| it.id() == mark.episode && it.has_frames()) {
            Some(recording) => recording.add_mark(mark),
            None if bag.exists() => run_record::amend(&bag, &topics::MARK, &mark)?,
            None => bail!("there is no bag {}, as after an episode with no frame; name another episode", bag.display()),
        }
        Ok(bag)
    }

    fn bag_of(&self, id: &str) -> Result<PathBuf> {
        let is_id = !id.is_empty() && id.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        ensure!(is_id, "{id:?} is no episode's id; `gamma runs` shows them");
        Ok(self.folder.join(id))
    }
}
