//! Marks that have been checked against their recordings, and sorted into classes and things.

use anyhow::{Context, Result, anyhow, bail, ensure};
use gamma_tasks::{instruction::words, validate::MAX_CLASS_COUNT};
use gamma_text::suggestion;
use gamma_world::{
    classes::Role,
    geometry::{Point, Polygon},
};
use indexmap::IndexMap;

use crate::{
    marks_file::{Edges, Mark, MarksFile, WorkArea},
    recording::Recording,
};

pub const MAX_THINGS_A_RECORDING: usize = 32;
const MAX_MARKS: usize = 1000;
const MAX_NAME_CHARS: usize = 60;
/// In seconds. A player rounds the length that it shows.
const TIME_TOLERANCE: f64 = 0.01;
const LEAST_BOX_SIDE: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class {
    pub role: Role,
    pub count: Option<usize>,
    pub person: bool,
}

/// One object in one recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    pub name: String,
    pub number: u32,
    pub recording: usize,
    /// Its box at each marked time, in order. `None` where it goes out of view.
    pub boxes: Vec<(f64, Option<Edges>)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    pub classes: IndexMap<String, Class>,
    pub things: Vec<Thing>,
    /// A recording, and the corners in its pixels.
    pub work_area: Option<(usize, Vec<[f64; 2]>)>,
}

impl Marks {
    /// Each entry must name its source.
    pub fn check(file: &MarksFile, recordings: &[Recording]) -> Result<Self> {
        ensure!(file.marks.len() <= MAX_MARKS, "there are {} marks, and the limit is {MAX_MARKS}", file.marks.len());
        let mut checked = Self::default();
        // The numbered marks go first, so that the others get numbers that are free.
        let (numbered, others): (Vec<&Mark>, Vec<&Mark>) = file.marks.iter().partition(|mark| mark.thing.is_some());
        for mark in numbered.into_iter().chain(others) {
            let about = || format!("the mark of `{}` at {} s", mark.name, mark.time);
            checked.add(mark, recordings).with_context(about)?;
        }
        for thing in &mut checked.things {
            thing.boxes.sort_by(|a, b| a.0.total_cmp(&b.0));
            ensure!(
                thing.boxes.iter().any(|(_, edges)| edges.is_some()),
                "a thing called `{}` has no box at any time",
                thing.name
            );
        }
        for (index, Recording { name, .. }) in recordings.iter().enumerate() {
            for (class, Class { count, .. }) in &checked.classes {
                let marked = checked.things_in(index).filter(|thing| thing.name == *class).count();
                if let Some(count) = count {
                    ensure!(marked <= *count, "`{class}` has a count of {count}, and {marked} are marked in {name}");
                }
            }
            let count = checked.things_in(index).count();
            ensure!(
                count <= MAX_THINGS_A_RECORDING,
                "{name} has {count} things, and the limit is {MAX_THINGS_A_RECORDING}"
            );
        }
        if let Some(WorkArea { corners, source }) = &file.work_area {
            let index = index_of(source.as_deref(), recordings)?;
            ensure!(corners.len() >= 3, "the work area has {} corners, and needs 3 or more", corners.len());
            let [width, height] = recordings[index].size;
            let is_inside = corners.iter().all(|corner| recordings[index].contains(*corner));
            ensure!(is_inside, "the work area has a corner outside the picture, which is {width}x{height}");
            checked.work_area = Some((index, corners.clone()));
        }
        Ok(checked)
    }

    pub fn things_in(&self, recording: usize) -> impl Iterator<Item = &Thing> {
        self.things.iter().filter(move |thing| thing.recording == recording)
    }

    /// True too if the work area's recording has nothing that is tracked.
    pub fn has_a_thing_in_its_work_area(&self) -> bool {
        let Some((recording, corners)) = &self.work_area else { return true };
        let area = Polygon(corners.iter().map(|&[x, y]| [y as f32, x as f32]).collect());
        let tracked = self.things_in(*recording).filter(|thing| self.classes[&thing.name].role.is_tracked());
        let boxes: Vec<Edges> = tracked.flat_map(|thing| &thing.boxes).filter_map(|(_, edges)| *edges).collect();
        let centre = |&[left, top, right, bottom]: &Edges| Point {
            row: (top + bottom) as f32 / 2.0,
            col: (left + right) as f32 / 2.0,
        };
        boxes.is_empty() || boxes.iter().any(|edges| area.contains(centre(edges)))
    }

    pub fn to_file(&self, recordings: &[Recording]) -> MarksFile {
        let source = |index: usize| Some(recordings[index].name.clone());
        let mut marks = vec![];
        for Thing { name, number, recording, boxes } in &self.things {
            let Class { role, count, person } = self.classes[name];
            for &(time, edges) in boxes {
                let (name, thing) = (name.clone(), Some(*number));
                marks.push(Mark { name, role, time, edges, thing, count, person, source: source(*recording) });
            }
        }
        let area = |(index, corners): &(usize, Vec<_>)| WorkArea { corners: corners.clone(), source: source(*index) };
        MarksFile { marks, work_area: self.work_area.as_ref().map(area) }
    }

    fn add(&mut self, mark: &Mark, recordings: &[Recording]) -> Result<()> {
        let recording = index_of(mark.source.as_deref(), recordings)?;
        check_place(mark, &recordings[recording])?;
        let name = self.add_class(mark)?;
        let is_alike = |thing: &&mut Thing| thing.name == name && thing.recording == recording;
        let mut alike: Vec<&mut Thing> = self.things.iter_mut().filter(is_alike).collect();
        if let Some(thing) = alike.iter_mut().find(|thing| Some(thing.number) == mark.thing) {
            ensure!(thing.boxes.iter().all(|(time, _)| *time != mark.time), "that thing has two marks at that time");
            thing.boxes.push((mark.time, mark.edges));
            return Ok(());
        }
        let free = (1..).find(|number| alike.iter().all(|thing| thing.number != *number));
        let number = mark.thing.or(free).unwrap_or_default();
        self.things.push(Thing { name, number, recording, boxes: vec![(mark.time, mark.edges)] });
        Ok(())
    }

    /// Gives the class's name.
    fn add_class(&mut self, mark: &Mark) -> Result<String> {
        let name = class_name(&mark.name)?;
        if let Some(other) = self.classes.keys().find(|other| **other != name && words(other) == words(&name)) {
            bail!("an instruction cannot tell it from `{other}`; spell both the same, or rename one");
        }
        let class = self.classes.entry(name.clone()).or_insert(Class { role: mark.role, count: None, person: false });
        if class.role != mark.role {
            let [first, second] = [class.role, mark.role].map(|role| format!("{role:?}").to_lowercase());
            bail!("`{name}` has two roles, {first} and {second}; give it one");
        }
        ensure!(!mark.person || class.role == Role::Hand, "only a hand can be a person's");
        class.person |= mark.person;
        if let Some(count) = mark.count {
            ensure!(class.role.is_tracked(), "only an object, a cover or a fixture has a count");
            ensure!((1..=MAX_CLASS_COUNT).contains(&count), "its count is {count}; give 1 to {MAX_CLASS_COUNT}");
            let earlier = *class.count.get_or_insert(count);
            ensure!(earlier == count, "`{name}` has two counts, {earlier} and {count}; give it one");
        }
        Ok(name)
    }
}

/// With single spaces, and none at its ends.
pub fn class_name(typed: &str) -> Result<String> {
    let name = typed.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(!words(&name).is_empty(), "a name needs a letter or a digit");
    ensure!(name.chars().count() <= MAX_NAME_CHARS, "a name has at most {MAX_NAME_CHARS} characters");
    ensure!(!name.contains(char::is_control), "a name cannot hold a control character");
    ensure!(!words(&name).contains(&"then".into()), "a name cannot hold the word \"then\", which joins steps");
    Ok(name)
}

fn index_of(source: Option<&str>, recordings: &[Recording]) -> Result<usize> {
    let source = source.context("it has no `source`")?;
    let names = || recordings.iter().map(|recording| recording.name.as_str());
    let unknown = || anyhow!("`{source}` is none of the recordings; {}", suggestion(source, names()));
    names().position(|name| name == source).ok_or_else(unknown)
}

fn check_place(mark: &Mark, recording: &Recording) -> Result<()> {
    let Recording { name, seconds, size: [width, height], .. } = recording;
    ensure!(mark.time >= 0.0, "that time is before the start of {name}");
    ensure!(mark.time <= seconds + TIME_TOLERANCE, "that time is past the end of {name}, which lasts {seconds:.2} s");
    let Some(edges @ [left, top, right, bottom]) = mark.edges else { return Ok(()) };
    let is_inside = recording.contains([left, top]) && recording.contains([right, bottom]);
    ensure!(is_inside, "its box {edges:?} is outside the picture, which is {width}x{height}");
    ensure!(
        right - left >= LEAST_BOX_SIDE && bottom - top >= LEAST_BOX_SIDE,
        "its box {edges:?} is empty or under {LEAST_BOX_SIDE} pixels a side; give left, top, right and bottom in pixels"
    );
    Ok(())
}
