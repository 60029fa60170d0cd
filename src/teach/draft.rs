//! The pack that a lesson makes. Where there is one already, all that teaching does not decide stays as it is.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gamma_storage::files;
use gamma_tasks::pack::{MAX_FILE_BYTES, Pack};
use gamma_tasks::prompt::DEFAULT_FILES;
use gamma_text::yaml::TextFile;
use gamma_vision::fit::Placement;
use gamma_world::geometry::Point;
use serde_yaml::{Mapping, Value, to_value};

use crate::{
    folder::{PACK_FILE, Written},
    lesson::Lesson,
    marks::Class,
};

const WEIGHTS_FILE: &str = "compact.safetensors";
const HEADING: &str = "# Made by `gamma teach`. docs/parameters.md describes every key.\n";
const TEMPLATE: &str = include_str!("template.yaml");

pub struct Draft {
    pub pack: Arc<Pack>,
    text: String,
    /// The `pack.yaml` that is there, if any.
    earlier: Option<TextFile>,
    /// Whether `text` says anything else than that.
    is_changed: bool,
}

impl Draft {
    pub fn new(lesson: &Lesson) -> Result<Self> {
        let read = |name: &str| files::read_text(&lesson.folder.path.join(name), MAX_FILE_BYTES as u64);
        let earlier = lesson.folder.pack()?.map(|_| read(PACK_FILE)).transpose()?;
        let before: Value = match &earlier {
            Some(file) => file.parse()?,
            None => serde_yaml::from_str(TEMPLATE)?,
        };

        let mut yaml = before.clone();
        let written = lesson.folder.index()?.written;
        set_work_area(&mut yaml, lesson, &written)?;
        set_classes(&mut yaml, lesson, &written)?;
        yaml["frame"] = to_value(lesson.frame)?;
        yaml["detector"]["default"] = "compact".into();
        yaml["detector"]["weights"] = WEIGHTS_FILE.into();
        let text = format!("{HEADING}{}", serde_yaml::to_string(&yaml)?);
        let pack = Pack::parse(&TextFile { name: PACK_FILE.into(), text: text.clone() }, |name| {
            match DEFAULT_FILES.into_iter().find(|(its, _)| *its == name && !lesson.folder.path.join(name).exists()) {
                Some((_, text)) => Ok(TextFile { name: name.into(), text: text.into() }),
                None => read(name).map_err(|error| format!("{error:#}")),
            }
        });
        let pack = Arc::new(pack.context("these marks make no valid pack")?);
        Ok(Self { pack, text, is_changed: earlier.is_none() || yaml != before, earlier })
    }

    /// `pack.yaml` comes after what it names, so that a folder that has one is whole.
    pub fn write(&self, lesson: &Lesson, weights: &[u8]) -> Result<()> {
        let folder = &lesson.folder;
        for (name, text) in DEFAULT_FILES.into_iter().filter(|(name, _)| !folder.path.join(name).exists()) {
            files::replace_file(&folder.path.join(name), text.as_bytes())?;
        }
        let mut index = folder.index()?;
        if std::fs::read(folder.path.join(WEIGHTS_FILE)).is_ok_and(|earlier| earlier != weights) {
            keep_copy(lesson, WEIGHTS_FILE)?;
        }
        files::replace_file(&folder.path.join(WEIGHTS_FILE), weights)?;
        if self.is_changed {
            if self.earlier.is_some() {
                keep_copy(lesson, PACK_FILE)?;
            }
            files::replace_file(&folder.path.join(PACK_FILE), self.text.as_bytes())?;
        }
        let classes = &lesson.marks.classes;
        index.written = Written {
            classes: classes.keys().cloned().collect(),
            counts: classes.iter().filter(|(_, class)| class.count.is_some()).map(|(name, _)| name.clone()).collect(),
            persons: classes.iter().filter(|(_, class)| class.person).map(|(name, _)| name.clone()).collect(),
            work_area: lesson.marks.work_area.is_some(),
        };
        folder.save_index(&index)
    }
}

/// For what teaching cannot make again: the user's comments, and weights that may have been the better ones.
fn keep_copy(lesson: &Lesson, name: &str) -> Result<()> {
    let copies = (1..).map(|number| lesson.folder.kept().join(format!("earlier/{number}_{name}")));
    let copy = copies.into_iter().find(|path| !path.exists()).unwrap_or_default();
    files::create_file(&copy, &std::fs::read(lesson.folder.path.join(name))?)?;
    log::info!("the earlier {name} is kept as {}", copy.display());
    Ok(())
}

fn set_classes(yaml: &mut Value, Lesson { marks, .. }: &Lesson, written: &Written) -> Result<()> {
    let named = yaml["classes"].as_mapping().into_iter().flat_map(Mapping::keys).filter_map(Value::as_str);
    let is_unmarked = |name: &&str| !marks.classes.contains_key(*name) && !written.classes.contains(*name);
    let unmarked: Vec<&str> = named.filter(is_unmarked).collect();
    ensure!(
        unmarked.is_empty(),
        "the pack's classes `{}` have no mark, and the detector must learn every class. Mark them, or name a new --out",
        unmarked.join("`, `")
    );
    let mut classes = Mapping::new();
    for (name, Class { role, count, person }) in &marks.classes {
        let mut class = yaml["classes"][name].clone();
        class["role"] = to_value(role)?;
        if let Some(count) = count {
            class["count"] = to_value(count)?;
        } else if written.counts.contains(name) {
            remove(&mut class, "count");
        }
        if *person {
            class["person"] = true.into();
        } else if written.persons.contains(name) {
            remove(&mut class, "person");
        }
        classes.insert(name.as_str().into(), class);
    }
    yaml["classes"] = classes.into();
    Ok(())
}

fn set_work_area(yaml: &mut Value, lesson: &Lesson, written: &Written) -> Result<()> {
    let Some((recording, corners)) = &lesson.marks.work_area else {
        if written.work_area {
            remove(yaml, "work_area");
        }
        let is_in_the_same_frame = yaml.get("work_area").is_none() || yaml["frame"] == to_value(lesson.frame)?;
        ensure!(is_in_the_same_frame, "the pack's `work_area` is in its old frame; remove it, or outline it again");
        return Ok(());
    };
    ensure!(
        lesson.marks.has_a_thing_in_its_work_area(),
        "every marked thing is outside the work area, so none would be tracked; outline it round them, in pixels"
    );
    let [width, height] = lesson.index.recordings[*recording].size;
    let placement = Placement::new(width, height, lesson.frame);
    let in_frame = |&[x, y]: &[f64; 2]| {
        // A mark's whole numbers are pixels' edges, and the frame's are their centres.
        let Point { row, col } = placement.map_point(Point { row: y as f32 - 0.5, col: x as f32 - 0.5 });
        [row.round() as i32, col.round() as i32]
    };
    yaml["work_area"] = to_value(corners.iter().map(in_frame).collect::<Vec<_>>())?;
    Ok(())
}

fn remove(yaml: &mut Value, key: &str) {
    if let Some(mapping) = yaml.as_mapping_mut() {
        mapping.shift_remove(key);
    }
}
