//! Which of a bag's topics is the camera.

use std::ops::ControlFlow;

use anyhow::{Result, bail};
use gamma_storage::{
    bag::Bag,
    messages::{CompressedImage, Image},
    topics,
};
use gamma_vision::decode::is_depth;

use super::choice::one_of;
use crate::picture::Picture;

pub struct Camera<'a> {
    pub topic: &'a str,
    pub wrap: fn(Vec<u8>) -> Picture,
}

impl<'a> Camera<'a> {
    pub fn find(bag: &'a Bag, named: Option<&str>) -> Result<Self> {
        let mut cameras = [bag.topics_of::<Image>(), bag.topics_of::<CompressedImage>()].concat();
        if named.is_none() {
            // A bag of every topic holds gamma's own drawing too.
            cameras.retain(|topic| !topic.ends_with(topics::VIEW_OVERLAY.name));
            cameras = without_companions(bag, cameras);
        }
        let topic = one_of(&cameras, named, "image", "--image-topic")?;
        match topic.and_then(|topic| Some(Self { topic, wrap: Picture::for_type(&bag.topics()[topic])? })) {
            Some(camera) => Ok(camera),
            None => {
                let listing: String =
                    bag.topics().iter().map(|(topic, ros_type)| format!("\n  {topic} ({ros_type})")).collect();
                let listing = if listing.is_empty() { " nothing" } else { &listing };
                bail!(
                    "the bag has no image topic. Record a sensor_msgs Image or CompressedImage topic. It holds:{listing}"
                )
            }
        }
    }
}

/// Without the depth images, and without the compressed copies of a raw topic, unless that leaves none.
fn without_companions<'a>(bag: &Bag, all: Vec<&'a str>) -> Vec<&'a str> {
    if all.len() < 2 {
        return all;
    }
    let is_a_copy = |topic: &str| {
        topic.rsplit_once('/').is_some_and(|(raw, transport)| {
            all.contains(&raw) && ["compressed", "compressedDepth", "zstd"].contains(&transport)
        })
    };
    let colour: Vec<&str> = all.iter().copied().filter(|topic| !is_a_copy(topic) && !shows_depth(bag, topic)).collect();
    if colour.is_empty() { all } else { colour }
}

fn shows_depth(bag: &Bag, topic: &str) -> bool {
    let mut encoding = String::new();
    bag.skim(&[topic], |record| {
        let picture = Picture::for_type(&bag.topics()[topic]).map(|wrap| wrap(record.data.into_owned()));
        encoding = picture.and_then(|picture| picture.encoding().ok()).unwrap_or_default();
        ControlFlow::Break(())
    });
    // Some drivers give their depth as `mono16`, or name no encoding in its format.
    is_depth(&encoding) || topic.contains("depth") && !["rgb", "bgr", "yuv"].iter().any(|it| encoding.contains(it))
}
