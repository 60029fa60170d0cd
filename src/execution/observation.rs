//! From a robot's pictures and state to a policy's request.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use gamma_arm::{
    Joints,
    embodiment::{Camera, Embodiment, Measured, Text},
    policy::{Chunk, PolicyError, Request},
    primitive::Invocation,
};
use gamma_grounding::picture::Picture;
use gamma_storage::{
    messages::{CompressedImage, Header, Numbers, PolicyCall},
    setup::Setting,
};
use gamma_vision::{Frame, decode, fit::fit, pil::resize_with_pad};
use gamma_world::sampling::FrameSpec;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    pub instruction: String,
    pub subgoal: String,
    pub words: String,
}

pub struct Observation {
    /// A camera with none is sent as black: in a warm-up, or where the user has asked for that.
    pub pictures: Vec<(Camera, Arc<Picture>)>,
    pub measured: Measured,
    pub texts: Texts,
}

impl Observation {
    /// For a warm-up, or a check of the server. It has the shapes of a real one.
    pub fn blank(embodiment: &Embodiment) -> Self {
        let joints = embodiment.home.clone().map_or(Joints::zeros(embodiment.joints), Joints::from_vec);
        let text = || "hold still".to_owned();
        Self {
            pictures: vec![],
            measured: Measured {
                reported_joints: joints.clone(),
                joints,
                width: 0.0,
                closure: 1.0,
                hand: Default::default(),
            },
            texts: Texts { instruction: text(), subgoal: text(), words: text() },
        }
    }

    pub fn prepare(&self, embodiment: &Embodiment, frame: FrameSpec) -> Result<Prepared> {
        let mut pictures = vec![];
        for (key, image) in &embodiment.images {
            let taken = self.pictures.iter().find(|(camera, _)| *camera == image.camera).map(|(_, picture)| picture);
            let picture = taken.map_or(Ok(Frame::new(64, 64)), |picture| picture.decode());
            let mut picture = picture.with_context(|| format!("cannot read the picture for {key}"))?;
            if image.turn {
                image::imageops::rotate180_in_place(&mut picture);
            }
            if image.mirror {
                image::imageops::flip_horizontal_in_place(&mut picture);
            }
            let picture = match image.size {
                Some(side) => resize_with_pad(&picture, side),
                None => fit(picture, frame)?,
            };
            let stamp = taken.and_then(|picture| picture.stamp().ok()).unwrap_or_default();
            pictures.push((Header { stamp, frame_id: key.clone() }, picture));
        }
        let state = embodiment.state_of(&self.measured).map(|(key, values)| Numbers { name: key.into(), values });
        let texts = embodiment.text.iter().map(|(key, text)| Setting::new(key, self.texts.get(*text)));
        Ok(Prepared { pictures, state: state.collect(), texts: texts.collect() })
    }
}

/// An observation as the policy gets it. Each part is named by its key.
pub struct Prepared {
    pictures: Vec<(Header, Frame)>,
    state: Vec<Numbers>,
    texts: Vec<Setting>,
}

impl Prepared {
    pub fn request(&self) -> Request {
        let mut request = Request::default();
        for (Header { frame_id, .. }, picture) in &self.pictures {
            request.add_picture(frame_id, [picture.height(), picture.width()], picture.to_vec());
        }
        self.state.iter().for_each(|it| request.add_numbers(&it.name, &it.values));
        self.texts.iter().for_each(|it| request.add_text(&it.name, &it.value));
        request
    }

    pub fn into_record(self, reply: &Result<Chunk, PolicyError>, took: Duration) -> Result<PolicyCall> {
        let image =
            |(header, picture)| Ok(CompressedImage { header, format: "png".into(), data: decode::to_png(&picture)? });
        let chunk = reply.as_deref().unwrap_or_default();
        Ok(PolicyCall {
            texts: self.texts,
            state: self.state,
            images: self.pictures.into_iter().map(image).collect::<Result<_>>()?,
            chunk: chunk.concat(),
            action_size: chunk.first().map_or(0, Vec::len) as u32,
            error: reply.as_ref().err().map_or(String::new(), |error| error.to_string().replace('\0', "")),
            seconds: took.as_secs_f32(),
        })
    }
}

impl From<&Invocation> for Texts {
    fn from(Invocation { instruction, subgoal, words, .. }: &Invocation) -> Self {
        Self { instruction: instruction.clone(), subgoal: subgoal.clone(), words: words.clone() }
    }
}

impl Texts {
    fn get(&self, text: Text) -> &str {
        match text {
            Text::Instruction => &self.instruction,
            Text::Subgoal => &self.subgoal,
            Text::Words => &self.words,
        }
    }

    /// The most that this policy is told of the subgoal.
    pub fn prompt(&self, embodiment: &Embodiment) -> &str {
        [Text::Subgoal, Text::Words]
            .into_iter()
            .find(|text| embodiment.takes(*text))
            .map_or(&self.instruction, |it| self.get(it))
    }
}
