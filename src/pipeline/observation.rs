//! From a robot's pictures and state to a policy's request.

use std::sync::Arc;

use anyhow::{Context, Result};
use gamma_arm::{
    Joints,
    embodiment::{Camera, Embodiment, Measured, Text},
    policy::Request,
};
use gamma_memory::pack::FrameSpec;
use gamma_vision::{Frame, fit::fit, pil::resize_with_pad};

use crate::picture::Picture;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    pub instruction: String,
    pub subgoal: String,
    pub words: String,
}

pub struct Observation {
    /// A camera with none is sent as black.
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
            measured: Measured { joints, width: 0.0, closure: 1.0, hand: Default::default() },
            texts: Texts { instruction: text(), subgoal: text(), words: text() },
        }
    }

    pub fn request(&self, embodiment: &Embodiment, frame: FrameSpec) -> Result<Request> {
        let mut request = Request::default();
        for (key, image) in &embodiment.images {
            let picture = self.pictures.iter().find(|(camera, _)| *camera == image.camera);
            let picture = picture.map_or(Ok(Frame::new(64, 64)), |(_, picture)| picture.decode());
            let mut picture = picture.with_context(|| format!("cannot read the picture for {key}"))?;
            if image.turn {
                image::imageops::rotate180_in_place(&mut picture);
            }
            let picture = match image.size {
                Some(side) => resize_with_pad(&picture, side),
                None => fit(picture, frame)?,
            };
            request.add_picture(key, [picture.height(), picture.width()], picture.into_raw());
        }
        embodiment.state_of(&self.measured).for_each(|(key, numbers)| request.add_numbers(key, &numbers));
        embodiment.text.iter().for_each(|(key, text)| request.add_text(key, self.texts.get(*text)));
        Ok(request)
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
