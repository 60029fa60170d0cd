//! A bank from its printed lines alone, which is all that a reasoner is shown of it.

use gamma_bank::{
    Bank,
    event::Event,
    line::{Entry, Source},
    step::Value,
};
use gamma_world::{
    geometry::{Pixel, SAME_OBJECT_PX, nearest},
    object::Object,
    stamp::Stamp,
    window::Tick,
};

use crate::reader::Reader;

/// The error is the first line that no writer could have written.
pub fn bank_of<'a>(reader: &Reader, lines: &'a [String]) -> Result<Bank, &'a str> {
    let mut known = KnownObjects::default();
    let mut admitted = vec![];
    for text in lines {
        let mut event = reader.event(text, &known.0).ok_or(text.as_str())?;
        known.bind(&mut event);
        admitted.push(Entry { event, text: text.clone(), happened: Stamp::default(), source: Source::Writer });
    }
    let mut bank = Bank::default();
    bank.append(&Tick::default(), &admitted);
    Ok(bank)
}

/// The objects so far. The last to be placed is last, so of two at one place in a swap, the one to leave is found.
#[derive(Default)]
struct KnownObjects(Vec<Object>);

impl KnownObjects {
    /// Lines print no tracks, so an object is the one of its class that was last at its point.
    fn bind(&mut self, event: &mut Event) {
        match event {
            Event::InitialScene(objects) => objects.iter_mut().for_each(|it| self.place(it, it.point, 0.0)),
            Event::ExecutionBegins(objects) => {
                objects.iter_mut().for_each(|it| self.place(it, it.point, SAME_OBJECT_PX));
            }
            Event::Appeared(it) | Event::Vanished(it) => self.place(it, it.point, SAME_OBJECT_PX),
            Event::Moved { object, origin, .. } => self.place(object, *origin, SAME_OBJECT_PX),
            Event::Covered { cover, hidden } => {
                self.place(cover, cover.point, SAME_OBJECT_PX);
                self.place(hidden, hidden.point, f32::INFINITY);
            }
            Event::Completed { step, .. } | Event::Demonstrated(step) => {
                for argument in &mut step.arguments {
                    if let Value::Object(it) = &mut argument.value {
                        it.track = self.find(it, it.point, f32::INFINITY).map_or(it.track, |at| self.0[at].track);
                    }
                }
            }
            // Only the harness writes the other kinds, and no reader makes them.
            _ => {}
        }
    }

    fn find(&self, object: &Object, last_place: Pixel, reach: f32) -> Option<usize> {
        let distance = |at: &usize| self.0[*at].point.distance(last_place);
        let alike = (0..self.0.len()).filter(|at| self.0[*at].class == object.class);
        nearest(alike, distance).filter(|at| distance(at) <= reach)
    }

    fn place(&mut self, object: &mut Object, last_place: Pixel, reach: f32) {
        let new_track = self.0.len() as u32 + 1;
        object.track = self.find(object, last_place, reach).map_or(new_track, |at| self.0.remove(at).track);
        self.0.push(object.clone());
    }
}
