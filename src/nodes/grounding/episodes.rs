//! Grounding one episode after another, with what is known of the inputs between them.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use gamma_arm::{JointReader, Robot, embodiment::Camera};
use gamma_back_ends::BackEnds;
use gamma_catalog::PackFolder;
use gamma_episode::Episode;
use gamma_grounding::{box_source::DetectorOrTopic, calibration::FixedCamera, grounder::Grounder, outside::Timeouts};
use gamma_storage::{
    cdr::Message,
    messages::{CameraInfo, Detection2DArray, Frames, JointState, OpenWindow, PoseStamped},
};
use gamma_world::{
    perception::Heading,
    stamp::Stamp,
    window::{Input, Window},
};

use super::{
    inputs::Event,
    setup::{CAMERA_TIMEOUT, DETECTIONS_TIMEOUT, DETECTIONS_TOPIC, FRAME_TIMEOUT, STATE_TIMEOUT},
};
use crate::{
    models::{self, SAM3_MODEL},
    parameters::{self, IMAGE_TOPIC, PACK, ROBOT, URDF},
    ros::Parameters,
};

/// Past this, a window would reach the conductor looking fresh when it is not.
const MAX_LAG: Duration = Duration::from_secs(5);

pub struct Grounding {
    parameters: Parameters,
    pub pack: PackFolder,
    pub detector: DetectorOrTopic,
    robots: Vec<Robot>,
    urdf: Option<String>,
    camera: FixedCamera,
    found: Vec<Input>,
    wrong_type: Option<String>,
    pub episode: Episode,
    /// `None` between episodes.
    grounder: Option<Grounder>,
    /// When the last frame came, and whether the open window has been closed since.
    last_frame: (Duration, bool),
    /// The stamp of the newest frame since the last episode.
    idle_stamp: Option<Stamp>,
    /// `None` unless a run is being replayed.
    replayed: Option<Replayed>,
}

/// How far a replay has come. Each is the end of the newest window, if there has been one.
#[derive(Clone, Copy, Default)]
struct Replayed {
    recorded: Option<Stamp>,
    ours: Option<Stamp>,
}

impl Grounding {
    pub fn new(parameters: &Parameters, back_ends: BackEnds) -> Result<Self> {
        let pack = gamma_catalog::pack(parameters.text(&PACK))?;
        let sam3 = models::model(parameters, &SAM3_MODEL);
        ensure!(!parameters.text(&DETECTIONS_TOPIC).is_empty(), "`detections_topic` is empty; name a topic");
        let urdf = parameters::urdf(parameters)?;
        let mut camera = FixedCamera::new(parameters::is_rectified(parameters, &Camera::Front, &IMAGE_TOPIC));
        urdf.iter().for_each(|urdf| camera.handle_description(urdf));
        Ok(Self {
            parameters: parameters.clone(),
            robots: gamma_catalog::robots(parameters.text(&ROBOT))?,
            urdf,
            camera,
            detector: back_ends.detector_or_topic(models::detector(parameters)?, &pack, &sam3)?,
            pack,
            found: vec![],
            wrong_type: None,
            episode: Episode::default(),
            grounder: None,
            last_frame: Default::default(),
            idle_stamp: None,
            replayed: None,
        })
    }

    pub fn is_at_work(&self) -> bool {
        self.grounder.is_some()
    }

    /// Until the next episode.
    pub fn give_up(&mut self) {
        self.grounder = None;
    }

    pub fn poll(&mut self, now: Duration) -> Option<(Window, Frames)> {
        // A recorded window comes after its frames, with the rest of its inputs.
        if self.replayed.is_some_and(|it| it.recorded <= it.ours) {
            return None;
        }
        let (window, frames) = self.grounder.as_mut()?.poll(now, self.parameters.duration(&STATE_TIMEOUT))?;
        if let Some(replayed) = &mut self.replayed {
            replayed.ours = Some(window.tick.end);
        }
        Some((window, frames))
    }

    /// A replay's state comes only with its recorded window, after the frames.
    pub fn track_ahead(&mut self) {
        if let (Some(grounder), None) = (&mut self.grounder, self.replayed) {
            grounder.perception.track_ahead();
        }
    }

    pub fn poll_first_part(&mut self) -> Option<Frames> {
        self.grounder.as_mut()?.poll_first_part()
    }

    pub fn poll_open_window(&mut self) -> Option<OpenWindow> {
        self.grounder.as_mut()?.poll_open_window()
    }

    /// As a pause ends, the frames that have waited are detected.
    pub fn pause(&mut self, is_paused: bool) -> Result<()> {
        let Some(grounder) = &mut self.grounder else { return Ok(()) };
        let was_paused = std::mem::replace(&mut grounder.is_paused, is_paused);
        if was_paused && !is_paused { grounder.advance(&mut self.detector) } else { Ok(()) }
    }

    pub fn handle(&mut self, event: Event, now: Duration, lag: Duration) -> Result<()> {
        match (event, &mut self.grounder) {
            (Event::CameraInfo(bytes), _) => {
                self.calibrate(|camera| camera.info = CameraInfo::from_cdr(&bytes).ok());
            }
            (Event::StaticTransforms(transforms), _) => {
                self.calibrate(|camera| camera.handle_static_transforms(transforms.clone()));
            }
            (Event::Episode(episode), _) => {
                let is_joined_late = episode.id != self.episode.id && episode.is_running() && episode.ticks > 0;
                self.handle_episode(episode, now);
                ensure!(!is_joined_late, "it was restarted, so its tracks are lost");
            }
            (Event::Recorded(None), _) => self.replayed = Some(Default::default()),
            (Event::Recorded(Some(bytes)), Some(grounder)) => {
                let window = Window::from_cdr(&bytes)?;
                self.replayed.get_or_insert_default().recorded = Some(window.tick.end);
                if let Some(detector) = self.detector.as_topic() {
                    detector.handle_recorded(&window);
                }
                grounder.handle_recorded(window, &mut self.detector)?;
            }
            (Event::Detections(bytes), Some(grounder)) => {
                if let Some(detector) = self.detector.as_topic() {
                    detector.handle_message(&Detection2DArray::from_cdr(&bytes)?);
                }
                grounder.advance(&mut self.detector)?;
            }
            (Event::Found(input), grounder) => {
                self.found.push(input);
                grounder.iter_mut().for_each(|grounder| grounder.perception.expect(input));
            }
            (Event::WrongType(why), _) => log::error!("{}", self.wrong_type.insert(why)),
            (Event::Description(urdf), grounder) if self.parameters.text(&URDF).is_empty() => {
                // Just after a start, it may come later than the episode.
                if self.urdf.is_none()
                    && !self.found.contains(&Input::Hand)
                    && let Some(grounder) = grounder
                {
                    grounder.robot.joints.describe(urdf.clone());
                }
                self.calibrate(|camera| camera.handle_description(&urdf));
                self.urdf = Some(urdf);
            }
            (Event::Picture(picture), Some(grounder)) => {
                ensure!(lag < MAX_LAG, "frames wait over {MAX_LAG:?} to be read; lower the camera's size or rate");
                self.last_frame = (now, false);
                grounder.handle_picture(picture, &mut self.detector)?;
            }
            (Event::Picture(picture), None) => self.idle_stamp = picture.stamp().ok(),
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
                    grounder.flush(&mut self.detector)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// What is heard of the camera outlasts the episode.
    fn calibrate(&mut self, change: impl Fn(&mut FixedCamera)) {
        change(&mut self.camera);
        if let Some(grounder) = &mut self.grounder {
            change(&mut grounder.camera);
        }
    }

    fn handle_episode(&mut self, episode: Episode, now: Duration) {
        if episode.id != self.episode.id {
            let heading = Heading {
                episode: episode.id.clone(),
                instruction: episode.instruction.clone(),
                detector: self.detector.kind().to_string(),
            };
            let mut grounder = Grounder::new(&self.pack.pack, heading, JointReader::new(self.robots.clone()), true);
            grounder.camera = self.camera.clone();
            if let Some(stamp) = self.idle_stamp.take() {
                grounder.clock.lead_in(stamp);
            }
            self.found.iter().for_each(|input| grounder.perception.expect(*input));
            if !self.found.contains(&Input::Hand)
                && let Some(urdf) = &self.urdf
            {
                grounder.robot.joints.describe(urdf.clone());
            }
            self.grounder = Some(grounder);
            self.last_frame = (now, false);
            if let Some(detector) = self.detector.as_topic() {
                let frame = self.parameters.duration(&DETECTIONS_TIMEOUT);
                let silence = self.parameters.duration(&CAMERA_TIMEOUT);
                detector.begin_episode(self.parameters.text(&DETECTIONS_TOPIC), Timeouts { frame, silence });
            }
            self.episode.notices.clear();
            self.replayed = self.replayed.map(|_| Default::default());
        }
        self.grounder.take_if(|_| !episode.is_running());
        if let Some(grounder) = &mut self.grounder {
            if let Some(start) = episode.execution_from() {
                grounder.grid.start_execution(start);
            }
            episode
                .notices
                .iter()
                .skip(self.episode.notices.len())
                .for_each(|notice| grounder.perception.handle_notice(notice.clone()));
        }
        self.episode = episode;
    }
}
