//! Which of a bag's messages are played, and on what topics. A command for an arm never is.

use std::thread;

use anyhow::{Context, Result};
use gamma_bank::Bank;
use gamma_grounding::{
    calibration::is_named_rectified,
    sources::{Choice, Sources},
};
use gamma_storage::{
    bag::{Bag, Record},
    cdr::Message,
    messages::{CameraInfo, Header},
    run_record, topics,
};
use gamma_tasks::pack::Pack;
use gamma_world::{
    perception::CameraClock,
    sampling::TickSpec,
    stamp::Stamp,
    window::{Phase, Window},
};
use tokio::sync::mpsc;

use crate::{
    grounding::setup::{DETECTIONS_TOPIC, POSE_TOPIC},
    parameters::{CAMERA_INFO_TOPIC, IMAGE_TOPIC, JOINT_TOPIC},
};

pub struct Track {
    in_bag: String,
    pub topic: String,
    pub ros_type: String,
    /// Whether grounding must be listening before the play starts.
    pub is_input: bool,
}

pub struct Played {
    pub log_time: Stamp,
    /// Its place in [`Tape::tracks`]. The camera's is the first.
    pub track: usize,
    pub bytes: Vec<u8>,
}

pub struct Tape {
    bag: Bag,
    pub tracks: Vec<Track>,
    pub first_image: Stamp,
    /// What a bag of gamma's own says of its episode.
    pub instruction: Option<String>,
    pub execution_start: Option<Stamp>,
    /// The digest of the pack that it holds, by today's method. `None` too if today's rules cannot read that pack.
    pub pack_digest: Option<String>,
}

impl Tape {
    pub fn new(bag: Bag, choice: &Choice) -> Result<Self> {
        let Sources { camera, joints, pose, description, camera_info, static_transforms, windows, .. } =
            Sources::find(&bag, choice, &[])?;
        let track = |in_bag: &str, topic: &str, is_input| Track {
            in_bag: in_bag.into(),
            topic: topic.into(),
            ros_type: bag.topics()[in_bag].clone(),
            is_input,
        };
        let mut tracks = vec![track(camera.topic, IMAGE_TOPIC.default, true)];
        tracks.extend(joints.iter().map(|topic| track(topic, JOINT_TOPIC.default, true)));
        tracks.extend(pose.map(|topic| track(topic, POSE_TOPIC.default, true)));
        // Only when named, as the play waits for a listener, and no other detector than `topic` listens.
        if choice.detections.is_some() {
            tracks.extend(choice.find_detections(&bag)?.map(|topic| track(topic, DETECTIONS_TOPIC.default, true)));
        }
        tracks.extend(description.map(|topic| track(topic, topics::DESCRIPTION.name, true)));
        tracks.extend(camera_info.map(|topic| track(topic, CAMERA_INFO_TOPIC.default, true)));
        tracks.extend(static_transforms.map(|topic| track(topic, topics::RECORDED_TF_STATIC.name, false)));
        // The bank is played whole on each tick, as it was live. So the one at the bag's end is not needed.
        let has_new_lines = bag.topics().contains_key(&topics::NEW_LINES.in_bag());
        for topic in bag.topics().keys().filter(|topic| *topic != camera.topic) {
            if has_new_lines && *topic == topics::BANK.in_bag() {
                continue;
            }
            if *topic == topics::NEW_LINES.in_bag() {
                let played = format!("recorded/{}", topics::BANK.name);
                tracks.push(Track { ros_type: Bank::TYPE.into(), ..track(topic, &played, false) });
                continue;
            }
            let output = topic.rsplit_once("/gamma/").filter(|(_, name)| !name.contains("/_"));
            tracks.extend(
                output.map(|(_, name)| track(topic, &format!("recorded/gamma/{name}"), Some(&**topic) == windows)),
            );
        }

        let (mut first_image, mut instruction, mut execution_start) = (None, None, None);
        let mut clock = CameraClock::new(TickSpec::default().stride());
        bag.read(&[camera.topic, windows.unwrap_or_default()], |record| {
            if record.topic == camera.topic {
                if first_image.is_none()
                    && let Ok(header) = Header::from_cdr(&record.data)
                {
                    first_image = clock.handle(header.stamp, ())?.first().map(|(stamp, ())| *stamp);
                }
            } else if execution_start.is_none() {
                let window = record.message::<Window>()?;
                execution_start = (window.tick.phase == Phase::Execution).then_some(window.tick.end);
                instruction = Some(window.instruction);
            }
            Ok(())
        })?;
        let first_image = first_image.or(clock.release().map(|(stamp, ())| stamp));
        let first_image = first_image.with_context(|| format!("the bag holds no whole image on {}", camera.topic))?;
        let pack = run_record::harness_setup(&bag).and_then(|setup| Pack::from_files(&setup.pack_files()).ok());
        let pack_digest = pack.map(|pack| pack.digest().into());
        Ok(Self { bag, tracks, first_image, instruction, execution_start, pack_digest })
    }

    /// Reads ahead on a thread of its own, until the receiver is dropped.
    pub fn unwind(self) -> mpsc::Receiver<Result<Played>> {
        let (sender, messages) = mpsc::channel(16);
        thread::spawn(move || {
            let names: Vec<&str> = self.tracks.iter().map(|track| &*track.in_bag).collect();
            let mut bank = Bank::default();
            let read = self.bag.read(&names, |record| {
                let track = names.iter().position(|name| *name == record.topic).unwrap_or_default();
                let bytes = if self.tracks[track].topic == CAMERA_INFO_TOPIC.default && is_named_rectified(names[0]) {
                    as_if_raw(record.message()?).to_cdr()
                } else {
                    live_bytes(&record, &self.tracks[track], &mut bank)?
                };
                let played = Played { log_time: record.log_time, track, bytes };
                sender.blocking_send(Ok(played)).ok().context("the play has ended")
            });
            read.err().map(|error| sender.blocking_send(Err(error)));
        });
        messages
    }
}

/// The played topic's name no longer says that its pictures are rectified, so their calibration must.
fn as_if_raw(info: CameraInfo) -> CameraInfo {
    let p = info.p;
    CameraInfo { k: [p[0], p[1], p[2], p[4], p[5], p[6], p[8], p[9], p[10]], d: vec![], ..info }
}

/// A recorded message as today's graph would send it. `bank` holds the lines that have been played so far.
fn live_bytes(record: &Record, track: &Track, bank: &mut Bank) -> Result<Vec<u8>> {
    if track.in_bag == topics::NEW_LINES.in_bag() {
        bank.extend(record.message()?);
        return Ok(bank.to_cdr());
    }
    Ok(record.migrated(&track.ros_type)?.into_owned())
}
