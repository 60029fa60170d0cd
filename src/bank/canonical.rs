//! The bytes of an entry that the hash chain covers: JSON with fixed keys in a fixed order, and no spaces.
//!
//! Every stored chain rests on these bytes, so they are spelt out here, and no type's layout can change them. An entry
//! that could be written before must always give the same bytes: write a new field only where it is set.

use std::{borrow::Cow, iter};

use gamma_world::{geometry::Pixel, object::Object, stamp::Stamp};

use crate::{
    event::Event,
    step::{Argument, Step, Value},
};

const NULL: &str = "null";

pub fn entry(event: &Event, text: &str, happened: Stamp, source: &str) -> String {
    let (event, text) = (self::event(event), string(text));
    let (sec, nanosec) = happened.to_parts();
    format!(r#"{{"event":{event},"text":{text},"happened":{{"sec":{sec},"nanosec":{nanosec}}},"source":"{source}"}}"#)
}

/// An event's keys. Each kind fills those that `Event.msg` lists for it.
#[derive(Default)]
struct Fields<'a> {
    objects: Vec<&'a Object>,
    origin: Option<Pixel>,
    step: Option<Cow<'a, Step>>,
    plan_step: Option<u32>,
}

fn event(event: &Event) -> String {
    let (kind, fields) = kind_and_fields(event);
    let objects = list(fields.objects.into_iter().map(object));
    let origin = fields.origin.map_or(NULL.into(), pixel);
    let step = fields.step.as_deref().map_or(NULL.into(), step);
    let plan_step = fields.plan_step.map_or(NULL.into(), |number| number.to_string());
    format!(r#"{{"kind":"{kind}","objects":{objects},"origin":{origin},"step":{step},"plan_step":{plan_step}}}"#)
}

fn kind_and_fields(event: &Event) -> (&'static str, Fields<'_>) {
    let of = |objects| Fields { objects, ..Fields::default() };
    let said = |words: &str| Some(Cow::Owned(Step { sentence: words.into(), arguments: vec![] }));
    match event {
        Event::InitialScene(objects) => ("InitialScene", of(objects.iter().collect())),
        Event::ExecutionBegins(objects) => ("ExecutionBegins", of(objects.iter().collect())),
        Event::Completed { step, plan_step } => {
            ("Completed", Fields { step: Some(Cow::Borrowed(step)), plan_step: *plan_step, ..of(vec![]) })
        }
        Event::Demonstrated(step) => ("Demonstrated", Fields { step: Some(Cow::Borrowed(step)), ..of(vec![]) }),
        Event::Covered { cover, hidden } => ("Covered", of(vec![cover, hidden])),
        Event::Moved { object, origin, hiding } => {
            ("Moved", Fields { origin: Some(*origin), ..of(iter::once(object).chain(hiding).collect()) })
        }
        Event::Appeared(object) => ("Appeared", of(vec![object])),
        Event::Vanished(object) => ("Vanished", of(vec![object])),
        Event::Missed { object, plan_step } => ("Missed", Fields { plan_step: Some(*plan_step), ..of(vec![object]) }),
        Event::Dropped { object, plan_step } => ("Dropped", Fields { plan_step: Some(*plan_step), ..of(vec![object]) }),
        Event::Uncertain(doubt) => ("Uncertain", of(iter::once(&doubt.subject).chain(&doubt.candidates).collect())),
        Event::Answered { subject, chosen } => ("Answered", of(vec![subject, chosen])),
        Event::Empty(object) => ("Empty", of(vec![object])),
        Event::Resting { object, support } => ("Resting", of(vec![object, support])),
        Event::Told(words) => ("Told", Fields { step: said(words), ..of(vec![]) }),
        Event::Redirected { words, held } => ("Redirected", Fields { step: said(words), ..of(held.iter().collect()) }),
        Event::Replied(words) => ("Replied", Fields { step: said(words), ..of(vec![]) }),
        Event::CameraMoved(objects) => ("CameraMoved", of(objects.iter().collect())),
        Event::TookAnother { object, plan_step } => {
            ("TookAnother", Fields { plan_step: Some(*plan_step), ..of(vec![object]) })
        }
        Event::Displaced { object, plan_step } => {
            ("Displaced", Fields { plan_step: Some(*plan_step), ..of(vec![object]) })
        }
        Event::Retracted { hidden, cover, plan_step } => {
            ("Retracted", Fields { plan_step: *plan_step, ..of(vec![hidden, cover]) })
        }
    }
}

fn step(Step { sentence, arguments }: &Step) -> String {
    format!(r#"{{"sentence":{},"arguments":{}}}"#, string(sentence), list(arguments.iter().map(argument)))
}

fn argument(Argument { slot, value }: &Argument) -> String {
    let value = match value {
        Value::Object(it) => format!(r#""object":{},"number":null,"word":null"#, object(it)),
        Value::Spot(it) => format!(r#""object":{},"number":null,"word":null"#, object(&it.as_recorded())),
        Value::Number(number) => format!(r#""object":null,"number":{number},"word":null"#),
        Value::Word(word) => format!(r#""object":null,"number":null,"word":{}"#, string(word)),
    };
    format!(r#"{{"slot":{},{value}}}"#, string(slot))
}

fn object(Object { track, class, point }: &Object) -> String {
    format!(r#"{{"track":{track},"class_name":{},"point":{}}}"#, string(class), pixel(*point))
}

fn pixel(Pixel { row, col }: Pixel) -> String {
    format!(r#"{{"row":{row},"col":{col}}}"#)
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

/// With the fewest escapes that JSON allows, as in RFC 8785.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
