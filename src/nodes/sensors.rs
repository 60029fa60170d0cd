//! Following the drivers' topics, each of which a parameter names.

use anyhow::Result;
use gamma_grounding::picture::Picture;
use gamma_storage::cdr::Message;

use crate::ros::{Parameter, Parameters, Wiring};

/// A driver's topic, and the parameter that names it.
#[derive(Clone)]
pub struct Source {
    pub parameter: &'static str,
    pub topic: String,
}

impl Source {
    pub fn of(parameter: &'static Parameter, parameters: &Parameters) -> Self {
        Self { parameter: parameter.name, topic: parameters.text(parameter).into() }
    }
}

pub struct Sensor<E> {
    pub source: Source,
    /// How many messages may wait to be read.
    pub depth: usize,
    /// It has a publisher. The error says that this is of another type, whose messages are not read.
    pub found: fn(Result<(), String>) -> E,
}

impl<E: Send + 'static> Sensor<E> {
    pub fn follow_camera(
        self,
        wiring: &mut Wiring<E>,
        event: impl Fn(Picture) -> E + Clone + Send + 'static,
    ) -> Result<()> {
        wiring.follow(&self.source.topic.clone(), self.depth, move |offer| {
            let Some(wrap) = Picture::for_type(&offer.ros_type) else {
                return (self.wrong_type(&offer.ros_type), None);
            };
            let event = event.clone();
            ((self.found)(Ok(())), Some(Box::new(move |bytes| event(wrap(bytes)))))
        })
    }

    /// Unless the topic is empty. A message stays bytes until it is needed.
    pub fn follow<M: Message>(self, wiring: &mut Wiring<E>, event: fn(Vec<u8>) -> E) -> Result<()> {
        if self.source.topic.is_empty() {
            return Ok(());
        }
        wiring.follow(&self.source.topic.clone(), self.depth, move |offer| {
            if offer.ros_type == M::TYPE {
                ((self.found)(Ok(())), Some(Box::new(event)))
            } else {
                (self.wrong_type(&offer.ros_type), None)
            }
        })
    }

    fn wrong_type(&self, ros_type: &str) -> E {
        (self.found)(Err(format!("`{}` names a {ros_type} topic; see docs/parameters.md", self.source.parameter)))
    }
}
