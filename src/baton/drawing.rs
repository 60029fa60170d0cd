//! The memory as a picture: a box for each subtask, and an arrow for each boundary that has a contract.

use anyhow::Result;
use indexmap::IndexSet;
use minijinja::{Environment, context};

use crate::{SkillMemory, lesson::Lesson};

pub fn draw(memory: &SkillMemory) -> Result<String> {
    let subjects = memory.by_subject();
    let names: IndexSet<&String> = subjects.keys().flatten().copied().collect();
    let node = |name: &&String| {
        let forms =
            memory.rivals(name).into_iter().map(|it| it.form().map_or("as it comes".into(), |it| it.to_string()));
        context! { name => name.as_str(), forms => forms.collect::<Vec<_>>(), failures => memory.failures(name).len() }
    };
    let edge = |(ends, lessons): (&Vec<&String>, &Vec<(usize, &Lesson)>)| {
        let [from, to] = ends[..] else { return None };
        let lines: Vec<String> = lessons.iter().map(|(_, lesson)| lesson.to_string()).collect();
        Some(context! { start => names.get_index_of(from)?, end => names.get_index_of(to)?, lines })
    };
    let (nodes, edges): (Vec<_>, Vec<_>) =
        (names.iter().map(node).collect(), subjects.iter().filter_map(edge).collect());
    // The name's ending turns escaping on.
    Ok(Environment::new().render_named_str("graph.xml", include_str!("graph.svg"), context! { nodes, edges })?)
}
