//! Following the drivers' topics, each of which a parameter names.

use anyhow::Result;
use gamma_grounding::picture::Picture;
use gamma_storage::cdr::Message;

use crate::ros::{Parameter, Wiring};

pub struct Sensor<E> {
    pub topic: &'static Parameter,
    /// How many messages may wait to be read.
    pub depth: usize,
    /// It has a publisher. The error says that this is of another type, whose messages are not read.
    pub found: fn(Result<(), String>) -> E,
}

impl<E: Send + 'static> Sensor<E> {
    pub fn follow_camera(
        self,
        wiring: &mut Wiring<E>,
        event: impl Fn(Picture) -> E + Copy + Send + 'static,
    ) -> Result<()> {
        let topic = wiring.parameters.text(self.topic).to_owned();
        wiring.follow(&topic, self.depth, move |ros_type, _| match Picture::for_type(ros_type) {
            Some(wrap) => ((self.found)(Ok(())), Some(Box::new(move |bytes| event(wrap(bytes))))),
            None => (self.wrong_type(ros_type), None),
        })
    }

    /// Unless the parameter is empty. A message stays bytes until it is needed.
    pub fn follow<M: Message>(self, wiring: &mut Wiring<E>, event: fn(Vec<u8>) -> E) -> Result<()> {
        let topic = wiring.parameters.text(self.topic).to_owned();
        if topic.is_empty() {
            return Ok(());
        }
        wiring.follow(&topic, self.depth, move |ros_type, _| {
            if ros_type == M::TYPE {
                ((self.found)(Ok(())), Some(Box::new(event)))
            } else {
                (self.wrong_type(ros_type), None)
            }
        })
    }

    fn wrong_type(&self, ros_type: &str) -> E {
        (self.found)(Err(format!("`{}` names a {ros_type} topic; see docs/parameters.md", self.topic.name)))
    }
}
