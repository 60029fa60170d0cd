//! The executor's cameras: which topic each is on, and which of its calibrations goes with it.

use anyhow::{Context, Result, bail, ensure};
use gamma_arm::embodiment::{Camera, Embodiment};
use gamma_text::suggestion;

use crate::{
    parameters::{IMAGE_TOPIC, WRIST_IMAGE_TOPIC, is_rectified},
    ros::{Parameter, Parameters},
    sensors::Source,
};

pub const CAMERA_TOPICS: Parameter = Parameter::text(
    "camera_topics",
    "",
    "The topics of the embodiment's other cameras, as in `side=/side/image_raw, top=/top/image_raw`.",
);
pub const BLACK_CAMERAS: Parameter = Parameter::text(
    "black_cameras",
    "",
    "The embodiment's cameras that you lack, such as `wrist`. The policy gets a black picture for each, and will likely do worse.",
);
pub const DEPTH_TOPIC: Parameter = Parameter::text(
    "depth_topic",
    "camera/aligned_depth/image_raw",
    "For Baton: depth that is aligned to `image_topic`, as `16UC1` millimetres or `32FC1` metres.",
);
pub const WRIST_CAMERA_INFO_TOPIC: Parameter = Parameter::text(
    "wrist_camera_info_topic",
    "wrist_camera/camera_info",
    "For Baton: the `CameraInfo` of `wrist_image_topic`.",
);

/// The front camera, and each other that the policy gets a real picture of.
pub fn sources(parameters: &Parameters, embodiment: &Embodiment) -> Result<Vec<(Camera, Source)>> {
    let wanted = embodiment.cameras();
    let black: Vec<Camera> = items(parameters.text(&BLACK_CAMERAS)).map(|name| name.to_owned().into()).collect();
    ensure!(!black.contains(&Camera::Front), "the front camera cannot be in `black_cameras`, as the memory reads it");
    let others = other_sources(parameters.text(&CAMERA_TOPICS))?;
    let wrist = (Camera::Wrist, Source::of(&WRIST_IMAGE_TOPIC, parameters));

    let mut sources = vec![(Camera::Front, Source::of(&IMAGE_TOPIC, parameters))];
    for camera in wanted.into_iter().filter(|camera| *camera != Camera::Front && !black.contains(camera)) {
        let found = others.iter().chain([&wrist]).find(|(it, source)| *it == camera && !source.topic.is_empty());
        match found {
            Some(found) => sources.push(found.clone()),
            None if camera == Camera::Wrist => bail!(
                "the policy takes a wrist camera; set `wrist_image_topic`, or `black_cameras: wrist` to send it a black picture"
            ),
            None => {
                let known: Vec<String> = others.iter().map(|(camera, _)| camera.to_string()).collect();
                let hint = suggestion(&camera.to_string(), known.iter().map(|it| &**it).chain(["front", "wrist"]));
                bail!(
                    "the embodiment's camera `{camera}` has no topic; add `{camera}=TOPIC` to `camera_topics`, or else: {hint}"
                );
            }
        }
    }
    Ok(sources)
}

pub fn rectified(parameters: &Parameters) -> Vec<Camera> {
    let cameras = [(Camera::Front, &IMAGE_TOPIC), (Camera::Wrist, &WRIST_IMAGE_TOPIC)].into_iter();
    cameras.filter(|(camera, topic)| is_rectified(parameters, camera, topic)).map(|(camera, _)| camera).collect()
}

fn other_sources(text: &str) -> Result<Vec<(Camera, Source)>> {
    let mut sources: Vec<(Camera, Source)> = vec![];
    for item in items(text) {
        let pair = item.split_once('=').map(|(name, topic)| (name.trim_end_matches(':').trim(), topic.trim()));
        let (name, topic) = pair.with_context(|| format!("`camera_topics` takes NAME=TOPIC, not `{item}`"))?;
        let camera = Camera::from(name.to_owned());
        ensure!(
            matches!(camera, Camera::Other(_)),
            "`camera_topics` names the {camera} camera; that goes in `image_topic` or `wrist_image_topic`"
        );
        ensure!(sources.iter().all(|(other, _)| *other != camera), "`camera_topics` names `{camera}` twice");
        sources.push((camera, Source { parameter: CAMERA_TOPICS.name, topic: topic.into() }));
    }
    Ok(sources)
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}
