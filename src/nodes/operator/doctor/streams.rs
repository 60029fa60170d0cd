//! The checks on a camera's or a joint state's topic: its type, QoS, rate, gaps and stamps.

use std::{collections::BTreeSet, time::Duration};

use anyhow::Result;
use gamma_arm::{control::gripper_timeout, embodiment::Camera};
use gamma_grounding::picture::Picture;
use gamma_storage::{
    cdr::Message,
    messages::{Header, JointState},
};
use gamma_world::stamp::Stamp;

use super::Finding;
use crate::{
    executor::setup::Setup,
    parameters::{GRIPPER_TOPIC, JOINT_TOPIC},
    ros::{Offer, Parameters, Wiring, to_stamp, wall_time},
    sensors::Source,
};

/// Seconds by which a stamp may differ from this machine's clock. A camera's own delay is up to 0.2.
const MAX_OFFSET: f64 = 0.5;

pub enum Heard {
    Offer(Offer),
    Message(Vec<u8>),
}

#[derive(PartialEq)]
enum Content {
    Pictures,
    Joints,
}

pub struct Stream {
    parameter: &'static str,
    topic: String,
    wanted: Content,
    longest_gap: Duration,
    ros_type: Option<String>,
    is_reliable: bool,
    /// When each came, its stamp, and how many seconds old that was.
    messages: Vec<(Duration, Stamp, f64)>,
    last: Vec<u8>,
    joints: BTreeSet<String>,
}

impl Stream {
    /// Those that the executor would read.
    pub fn all(parameters: &Parameters, Setup { settings, pack, cameras, .. }: &Setup) -> Vec<Self> {
        let mut streams = vec![];
        for (camera, source) in cameras {
            let sampled = if *camera == Camera::Front { pack.spec().tick.stride().mul_f64(1.5) } else { Duration::MAX };
            streams.push(Self::new(source.clone(), Content::Pictures, settings.camera_timeout.min(sampled)));
        }
        for (topic, gap) in
            [(&JOINT_TOPIC, settings.state_timeout), (&GRIPPER_TOPIC, gripper_timeout(settings.state_timeout))]
        {
            streams.push(Self::new(Source::of(topic, parameters), Content::Joints, gap));
        }
        streams.retain(|stream| !stream.topic.is_empty());
        streams
    }

    fn new(Source { parameter, topic }: Source, wanted: Content, longest_gap: Duration) -> Self {
        Self {
            parameter,
            topic,
            wanted,
            longest_gap,
            ros_type: None,
            is_reliable: false,
            messages: vec![],
            last: vec![],
            joints: BTreeSet::new(),
        }
    }

    pub fn follow<E: Send + 'static>(
        &self,
        wiring: &mut Wiring<E>,
        event: impl Fn(Heard) -> E + Copy + Send + 'static,
    ) -> Result<()> {
        wiring.follow(&self.topic, 16, move |offer| {
            let is_known = offer.ros_type == JointState::TYPE || Picture::for_type(&offer.ros_type).is_some();
            (
                event(Heard::Offer(offer.clone())),
                is_known.then(|| Box::new(move |bytes| event(Heard::Message(bytes))) as _),
            )
        })
    }

    pub fn hear(&mut self, heard: Heard, now: Duration) {
        match heard {
            Heard::Offer(offer) => {
                self.ros_type = Some(offer.ros_type);
                self.is_reliable = offer.is_reliable;
            }
            Heard::Message(bytes) => {
                let stamp = Header::from_cdr(&bytes).unwrap_or_default().stamp;
                self.messages.push((now, stamp, to_stamp(&wall_time()).seconds_since(stamp)));
                if self.ros_type.as_deref() == Some(JointState::TYPE) {
                    self.joints.extend(JointState::from_cdr(&bytes).unwrap_or_default().name);
                }
                self.last = bytes;
            }
        }
    }

    pub fn finding(&self) -> Finding {
        Finding::new(
            format!("{} ({})", self.topic, self.parameter),
            self.content().and_then(|what| Ok(format!("{what}, {}", self.timing()?))),
        )
    }

    fn content(&self) -> Result<String, String> {
        let ros_type = self
            .ros_type
            .as_deref()
            .ok_or_else(|| format!("nothing publishes it; start its driver, or set `{}`", self.parameter))?;
        let wrap = if self.wanted == Content::Pictures { Picture::for_type(ros_type) } else { None };
        if wrap.is_none() && (ros_type != JointState::TYPE || self.wanted == Content::Pictures) {
            return Err(format!("it is a {ros_type}; set `{}` to the right topic", self.parameter));
        }
        if self.messages.len() < 2 {
            return Err(
                "it has a publisher, but messages do not come; check the driver, and for large frames the DDS buffers"
                    .into(),
            );
        }
        let Some(wrap) = wrap else { return Ok(format!("{} joints", self.joints.len())) };
        let frame = wrap(self.last.clone()).decode().map_err(|error| format!("{error:#}"))?;
        Ok(format!("{}x{}", frame.width(), frame.height()))
    }

    fn timing(&self) -> Result<String, String> {
        let ([(first, first_stamp, _), .., (last, last_stamp, _)], count) = (&self.messages[..], self.messages.len())
        else {
            return Err("messages do not come".into());
        };
        if last_stamp <= first_stamp {
            return Err("its stamps do not advance; have the driver stamp each message as it is measured".into());
        }
        let offset = self.messages.iter().map(|(.., age)| *age).fold(f64::INFINITY, f64::min);
        if offset.abs() > MAX_OFFSET {
            return Err(format!(
                "its stamps are {offset:.1} s behind this machine's clock; synchronise the hosts with chrony"
            ));
        }
        let gap = self.messages.windows(2).map(|pair| pair[1].0 - pair[0].0).max().unwrap_or_default();
        // Either reliability is read, but one that is best effort loses what does not fit the buffers.
        let (qos, remedy) = if self.is_reliable {
            ("reliable", "lighten the network")
        } else {
            ("best effort", "have its driver publish reliably")
        };
        let rate = format!("{qos} at {:.1} Hz", (count - 1) as f64 / (*last - *first).as_secs_f64());
        if gap > self.longest_gap {
            return Err(format!(
                "{rate} with gaps of {gap:.0?}, where {:.0?} is the most; raise its rate, or {remedy}",
                self.longest_gap
            ));
        }
        Ok(rate)
    }
}

pub fn joint_names(streams: &[Stream], Setup { robot, .. }: &Setup) -> Result<String, String> {
    let heard: Vec<&str> = streams.iter().flat_map(|stream| &stream.joints).map(String::as_str).collect();
    let arm = robot.arm_to_drive().map_err(|error| error.to_string())?.names();
    let mut missing: Vec<&str> = arm.iter().map(String::as_str).filter(|name| !heard.contains(name)).collect();
    let gripper = &robot.gripper.joints;
    missing.extend(gripper.iter().all(|name| !heard.contains(&&**name)).then(|| &*gripper[0]));
    if missing.is_empty() {
        return Ok("every joint of the robot file is reported".into());
    }
    let remedy = "set `robot`, `joint_topic` or `gripper_topic`, or mend the robot file";
    Err(format!("nothing reports {}; {remedy}. Reported: {}", missing.join(", "), heard.join(", ")))
}

/// A finding only if the joint states come through a node that stamps them anew on a timer.
pub fn restamping(topic: &str, graph: &r2r::Node) -> Option<Finding> {
    let publishers = graph.get_publishers_info_by_topic(topic, false).ok()?;
    let why = "joint_state_publisher stamps it anew, so a stopped arm looks fresh; \
               set `joint_topic` to the driver's own, which on a Franka is franka/joint_states";
    publishers.iter().any(|it| it.node_name == "joint_state_publisher").then(|| Finding::new(topic, Err(why.into())))
}

/// A finding only if two cameras have one topic.
pub fn shared_topic(Setup { cameras, .. }: &Setup) -> Option<Finding> {
    cameras.iter().enumerate().find_map(|(at, (camera, Source { parameter, topic }))| {
        let (other, _) = cameras[..at].iter().find(|(_, earlier)| earlier.topic == *topic)?;
        Some(Finding::new(topic, Err(format!("it is both the {other} and the {camera} camera; mend `{parameter}`"))))
    })
}
