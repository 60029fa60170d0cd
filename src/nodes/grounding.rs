//! `grounding`: samples frames by their stamps, detects and tracks, and publishes one window a tick.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use gamma_arm::{JointReader, Robot};
use gamma_memory::{
    episode::Episode,
    perception::Heading,
    stamp::Stamp,
    window::{Input, Window},
};
use gamma_pipeline::{
    back_ends::BackEnds,
    catalog::{self, PackFolder},
    detector::Detector,
    grounder::Grounder,
    picture::Picture,
};
use gamma_storage::{
    cdr::Message,
    messages::{Frames, JointState, PoseStamped},
    topics,
};

use crate::{
    models::{self, DETECTOR, DEVICE, PRECISION, SAM3_MODEL},
    parameters::{self, GRIPPER_TOPIC, IMAGE_TOPIC, JOINT_TOPIC, PACK, ROBOT, URDF, text},
    ros::{Delivery, Kind, Parameter, Parameters, Start, Stopwatch, Wiring},
};

pub const POSE_TOPIC: Parameter = text(
    "pose_topic",
    "hand_pose",
    "The hand's `PoseStamped`. While nothing publishes it, the pose comes from the joints and the URDF.",
);
const RECORDED_TOPIC: Parameter = text(
    "recorded_topic",
    "",
    "For a replay: a recorded run's `Window`s, which hold the robot's state and the operator's answers.",
);
const STATE_TIMEOUT: Parameter = Parameter {
    name: "state_timeout",
    kind: Kind::Seconds(0.0, 60.0),
    default: "0.5",
    description: "How long a window waits for the robot's state before it records a gap.",
};
const FRAME_TIMEOUT: Parameter = Parameter {
    name: "frame_timeout",
    kind: Kind::Seconds(0.1, 600.0),
    default: "2",
    description: "How long a window waits for its next frame before it records a gap.",
};
const CAMERA_TIMEOUT: Parameter = Parameter {
    name: "camera_timeout",
    kind: Kind::Seconds(0.1, 3600.0),
    default: "20",
    description: "How long the camera may be silent before the episode fails.",
};

pub const PARAMETERS: &[&Parameter] = &[
    &PACK,
    &DETECTOR,
    &SAM3_MODEL,
    &DEVICE,
    &PRECISION,
    &IMAGE_TOPIC,
    &JOINT_TOPIC,
    &GRIPPER_TOPIC,
    &POSE_TOPIC,
    &RECORDED_TOPIC,
    &ROBOT,
    &URDF,
    &STATE_TIMEOUT,
    &FRAME_TIMEOUT,
    &CAMERA_TIMEOUT,
];

/// Past this, a window would reach the conductor looking fresh when it is not.
const MAX_LAG: Duration = Duration::from_secs(5);

enum Event {
    Episode(Episode),
    /// An input has a publisher.
    Found(Input),
    WrongType(String),
    Description(String),
    Picture(Picture),
    Joints(Vec<u8>),
    Pose(Vec<u8>),
    /// `None` as its publisher is found.
    Recorded(Option<Vec<u8>>),
    Timer,
}

pub async fn run(start: Start, back_ends: BackEnds) -> Result<()> {
    let mut grounding = start.load(|| Grounding::new(&start.parameters, back_ends))?;
    let mut wiring = start.wire::<Event>()?;
    let sam3 = models::model(&wiring.parameters, &SAM3_MODEL);
    wiring.setup.models = back_ends.detector_models(&*grounding.detector, &grounding.pack, &sam3)?;
    wiring.subscribe(&topics::EPISODE, Delivery::Ticks, Event::Episode)?;
    wiring.subscribe(&topics::DESCRIPTION, Delivery::Latched, |urdf| Event::Description(urdf.data))?;
    follow_inputs(&mut wiring)?;
    wiring.every(Duration::from_millis(100), || Some(Event::Timer));
    let (windows, frames_out) =
        (wiring.advertise(&topics::WINDOW, Delivery::Ticks)?, wiring.advertise(&topics::FRAMES, Delivery::Ticks)?);

    let (stopwatch, mut worked) = (Stopwatch::new(&mut wiring)?, Duration::ZERO);
    let mut node = wiring.start()?;
    while let Some(event) = node.next().await {
        let began = Instant::now();
        let handled = grounding.handle(event, node.now(), node.lag());
        worked = if grounding.grounder.is_some() { worked + began.elapsed() } else { Duration::ZERO };
        node.acknowledge(&grounding.episode)?;
        while let Some((window, frames)) = grounding.poll(node.now()) {
            node.publish(&windows, &window).await?;
            node.publish(&frames_out, &frames).await?;
            stopwatch.report("grounding", &window.tick, std::mem::take(&mut worked));
        }
        if let Err(error) = handled {
            grounding.grounder = None;
            node.fault(&error)?;
        }
    }
    Ok(())
}

fn follow_inputs(wiring: &mut Wiring<Event>) -> Result<()> {
    let parameters = wiring.parameters.clone();
    let wrong_type = |parameter: &Parameter, found: &str| {
        (Event::WrongType(format!("`{}` names a {found} topic; see docs/parameters.md", parameter.name)), None)
    };
    wiring.follow(parameters.text(&IMAGE_TOPIC), 64, move |ros_type, _| match Picture::for_type(ros_type) {
        Some(wrap) => (Event::Found(Input::Camera), Some(Box::new(move |bytes| Event::Picture(wrap(bytes))))),
        None => wrong_type(&IMAGE_TOPIC, ros_type),
    })?;
    let joints = |parameter| (parameter, JointState::TYPE, Input::Gripper, Event::Joints as fn(Vec<u8>) -> Event);
    for (parameter, wanted, input, wrap) in
        [joints(&JOINT_TOPIC), joints(&GRIPPER_TOPIC), (&POSE_TOPIC, PoseStamped::TYPE, Input::Hand, Event::Pose)]
    {
        if !parameters.text(parameter).is_empty() {
            wiring.follow(parameters.text(parameter), 1000, move |ros_type, _| {
                if ros_type == wanted {
                    (Event::Found(input), Some(Box::new(wrap)))
                } else {
                    wrong_type(parameter, ros_type)
                }
            })?;
        }
    }
    if !parameters.text(&RECORDED_TOPIC).is_empty() {
        wiring.follow(parameters.text(&RECORDED_TOPIC), 128, move |ros_type, _| match ros_type {
            Window::TYPE => (Event::Recorded(None), Some(Box::new(|bytes| Event::Recorded(Some(bytes))))),
            _ => wrong_type(&RECORDED_TOPIC, ros_type),
        })?;
    }
    Ok(())
}

struct Grounding {
    parameters: Parameters,
    pack: PackFolder,
    detector: Box<dyn Detector>,
    robots: Vec<Robot>,
    urdf: Option<String>,
    found: Vec<Input>,
    wrong_type: Option<String>,
    episode: Episode,
    /// `None` between episodes.
    grounder: Option<Grounder>,
    /// When the last frame came, and whether the open window has been closed since.
    last_frame: (Duration, bool),
    /// The ends of the newest recorded window and of our own, if a run is being replayed.
    replayed: Option<(Stamp, Stamp)>,
}

impl Grounding {
    fn new(parameters: &Parameters, back_ends: BackEnds) -> Result<Self> {
        let pack = catalog::pack(parameters.text(&PACK))?;
        Ok(Self {
            parameters: parameters.clone(),
            robots: catalog::robots(parameters.text(&ROBOT))?,
            urdf: parameters::urdf(parameters)?,
            detector: back_ends.detector(parameters.text(&DETECTOR), &pack, &models::model(parameters, &SAM3_MODEL))?,
            pack,
            found: vec![],
            wrong_type: None,
            episode: Episode::default(),
            grounder: None,
            last_frame: Default::default(),
            replayed: None,
        })
    }

    fn poll(&mut self, now: Duration) -> Option<(Window, Frames)> {
        // A recorded window comes after its frames, with the rest of its inputs.
        let grounder =
            self.grounder.as_mut().filter(|_| self.replayed.is_none_or(|(recorded, ours)| recorded > ours))?;
        let (window, frames) = grounder.poll(now, self.parameters.duration(&STATE_TIMEOUT))?;
        self.replayed.iter_mut().for_each(|(_, ours)| *ours = window.tick.end);
        Some((window, frames))
    }

    fn handle(&mut self, event: Event, now: Duration, lag: Duration) -> Result<()> {
        match (event, &mut self.grounder) {
            (Event::Episode(episode), _) => {
                let is_joined_late = episode.id != self.episode.id && episode.is_running() && episode.ticks > 0;
                self.handle_episode(episode, now);
                ensure!(!is_joined_late, "it was restarted, so its tracks are lost");
            }
            (Event::Recorded(None), _) => self.replayed = Some(Default::default()),
            (Event::Recorded(Some(bytes)), Some(grounder)) => {
                let window = Window::from_cdr(&bytes)?;
                self.replayed.get_or_insert_default().0 = window.tick.end;
                grounder.perception.handle_recorded(window);
            }
            (Event::Found(input), grounder) => {
                self.found.push(input);
                grounder.iter_mut().for_each(|grounder| grounder.perception.expect(input));
            }
            (Event::WrongType(why), _) => log::error!("{}", self.wrong_type.insert(why)),
            (Event::Description(urdf), grounder) if self.parameters.text(&URDF).is_empty() => {
                // Just after a start, it may come later than the episode.
                let waiting = grounder.as_mut().filter(|_| self.urdf.is_none() && !self.found.contains(&Input::Hand));
                waiting.into_iter().for_each(|grounder| grounder.joints.describe(urdf.clone()));
                self.urdf = Some(urdf);
            }
            (Event::Picture(picture), Some(grounder)) => {
                ensure!(lag < MAX_LAG, "frames wait over {MAX_LAG:?} to be read; lower the camera's size or rate");
                self.last_frame = (now, false);
                grounder.handle_picture(picture, &mut *self.detector)?;
            }
            (Event::Joints(bytes), Some(grounder)) => match grounder.handle_joints(&JointState::from_cdr(&bytes)?) {
                Err(error) if self.parameters.text(&URDF).is_empty() => {
                    log::warn!("{error:#}. Lifts are judged from pixels")
                }
                handled => handled?,
            },
            (Event::Pose(bytes), Some(grounder)) => grounder.handle_pose(&PoseStamped::from_cdr(&bytes)?),
            (Event::Timer, Some(grounder)) => {
                self.wrong_type.as_ref().map_or(Ok(()), |why| Err(anyhow!("{why}")))?;
                let (silence, topic) = (now.saturating_sub(self.last_frame.0), self.parameters.text(&IMAGE_TOPIC));
                let hint = if self.found.contains(&Input::Camera) {
                    "is the camera running?"
                } else {
                    "nothing publishes it; check `image_topic`"
                };
                ensure!(
                    silence < self.parameters.duration(&CAMERA_TIMEOUT),
                    "no frame on {topic} for {silence:.0?}: {hint}"
                );
                if silence >= self.parameters.duration(&FRAME_TIMEOUT)
                    && !std::mem::replace(&mut self.last_frame.1, true)
                {
                    grounder.flush(&mut *self.detector)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn handle_episode(&mut self, episode: Episode, now: Duration) {
        if episode.id != self.episode.id {
            let heading = Heading {
                episode: episode.id.clone(),
                instruction: episode.instruction.clone(),
                detector: self.detector.name().into(),
            };
            let mut grounder = Grounder::new(&self.pack.pack, heading, JointReader::new(self.robots.clone()), true);
            self.found.iter().for_each(|input| grounder.perception.expect(*input));
            if let Some(urdf) = self.urdf.as_ref().filter(|_| !self.found.contains(&Input::Hand)) {
                grounder.joints.describe(urdf.clone());
            }
            (self.grounder, self.last_frame) = (Some(grounder), (now, false));
            self.episode.notices.clear();
            self.replayed = self.replayed.map(|_| Default::default());
        }
        self.grounder.take_if(|_| !episode.is_running());
        if let Some(grounder) = &mut self.grounder {
            episode.execution_from().into_iter().for_each(|from| grounder.grid.start_execution(from));
            episode
                .notices
                .iter()
                .skip(self.episode.notices.len())
                .for_each(|notice| grounder.perception.handle_notice(notice.clone()));
        }
        self.episode = episode;
    }
}
