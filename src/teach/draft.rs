//! The pack that a lesson makes. Where there is one already, all that teaching does not decide stays as it is.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gamma_memory::{
    geometry::Point,
    pack::{MAX_FILE_BYTES, Pack, Role},
    yaml::TextFile,
};
use gamma_pipeline::catalog::PROMPTS;
use gamma_storage::files;
use gamma_vision::fit::Placement;
use serde_yaml::{Mapping, Value, to_value};

use crate::{folder::PACK_FILE, lesson::Lesson, marks::Class};

const WEIGHTS_FILE: &str = "compact.safetensors";
const HEADING: &str = "# Made by `gamma teach`. docs/packs.md describes every key.\n";
const TEMPLATE: &str = include_str!("template/pack.yaml");
const WITHOUT_HAND: &str = include_str!("template/without_hand.yaml");
const SCRIPT: (&str, &str) = ("plans/hidden.rhai", include_str!("template/hidden.rhai"));

/// The sets that the template's slots name, and who is in each.
const SETS: [(&str, fn(Role) -> bool); 4] = [
    ("any_thing", Role::is_tracked),
    ("any_movable", Role::is_graspable),
    ("any_object", |role| role == Role::Object),
    ("any_cover", |role| role == Role::Cover),
];

pub struct Draft {
    pub pack: Arc<Pack>,
    text: String,
    /// The `pack.yaml` that is there, if any, and whether this says the same.
    earlier: Option<(TextFile, bool)>,
}

impl Draft {
    pub fn new(lesson: &Lesson) -> Result<Self> {
        let read = |name: &str| files::read_text(&lesson.folder.path.join(name), MAX_FILE_BYTES as u64);
        let has_hand = lesson.marks.classes.values().any(|class| class.role == Role::Hand);
        let earlier = lesson.folder.pack()?.map(|_| read(PACK_FILE)).transpose()?;
        let before: Value = earlier.as_ref().map_or_else(|| template(has_hand), |file| Ok(file.parse()?))?;

        let mut yaml = before.clone();
        describe_scene(&mut yaml, lesson)?;
        add_language(&mut yaml, has_hand)?;
        let text = format!("{HEADING}{}", serde_yaml::to_string(&yaml)?);
        let pack = Pack::parse(&TextFile { name: PACK_FILE.into(), text: text.clone() }, |name| {
            match companions().find(|(its, _)| *its == name && !lesson.folder.path.join(name).exists()) {
                Some((_, text)) => Ok(TextFile { name: name.into(), text: text.into() }),
                None => read(name).map_err(|error| format!("{error:#}")),
            }
        });
        let pack = Arc::new(pack.context("these marks make no valid pack")?);
        Ok(Self { pack, text, earlier: earlier.map(|file| (file, yaml == before)) })
    }

    /// `pack.yaml` comes last, so that a folder that has one is whole.
    pub fn write(&self, lesson: &Lesson, weights: &[u8]) -> Result<()> {
        let folder = &lesson.folder;
        for (name, text) in companions().filter(|(name, _)| !folder.path.join(name).exists()) {
            files::replace_file(&folder.path.join(name), text.as_bytes())?;
        }
        let mut index = folder.index()?;
        if index.classes.is_empty() && folder.path.join(WEIGHTS_FILE).exists() && self.earlier.is_some() {
            keep_copy(lesson, WEIGHTS_FILE)?;
        }
        index.classes.extend(lesson.marks.classes.keys().cloned());
        index.classes.sort();
        index.classes.dedup();
        folder.save_index(&index)?;
        files::replace_file(&folder.path.join(WEIGHTS_FILE), weights)?;
        match &self.earlier {
            Some((_, true)) => return Ok(()),
            Some(_) => keep_copy(lesson, PACK_FILE)?,
            None => {}
        }
        files::replace_file(&folder.path.join(PACK_FILE), self.text.as_bytes())
    }
}

/// For what teaching cannot make again: the user's comments, and weights that were trained another way.
fn keep_copy(lesson: &Lesson, name: &str) -> Result<()> {
    let copies = (1..).map(|number| lesson.folder.kept().join(format!("earlier/{number}_{name}")));
    let copy = copies.into_iter().find(|path| !path.exists()).unwrap_or_default();
    files::create_file(&copy, &std::fs::read(lesson.folder.path.join(name))?)?;
    log::info!("the earlier {name} is kept as {}", copy.display());
    Ok(())
}

fn companions() -> impl Iterator<Item = (&'static str, &'static str)> {
    PROMPTS.into_iter().chain([SCRIPT])
}

fn template(has_hand: bool) -> Result<Value> {
    let mut template: Value = serde_yaml::from_str(TEMPLATE)?;
    if !has_hand {
        for (sentence, evidence) in serde_yaml::from_str::<Mapping>(WITHOUT_HAND)? {
            template["sentences"][&sentence]["evidence"] = evidence;
        }
    }
    Ok(template)
}

fn describe_scene(yaml: &mut Value, lesson: &Lesson) -> Result<()> {
    let Lesson { marks, frame, .. } = lesson;
    yaml["frame"] = to_value(frame)?;
    yaml["detector"]["default"] = "compact".into();
    yaml["detector"]["weights"] = WEIGHTS_FILE.into();

    let taught_before = lesson.folder.index()?.classes;
    let named = yaml["classes"].as_mapping().into_iter().flat_map(Mapping::keys).filter_map(Value::as_str);
    let is_unmarked = |name: &&str| !marks.classes.contains_key(*name) && !taught_before.iter().any(|it| it == name);
    let unmarked: Vec<&str> = named.filter(is_unmarked).collect();
    ensure!(
        unmarked.is_empty(),
        "the pack's classes `{}` have no mark, and the detector must learn every class. Mark them, or name a new --out",
        unmarked.join("`, `")
    );
    let mut classes = Mapping::new();
    for (name, Class { role, count }) in &marks.classes {
        let mut class = yaml["classes"][name].clone();
        class["role"] = to_value(role)?;
        if let Some(count) = count {
            class["count"] = to_value(count)?;
        }
        classes.insert(name.as_str().into(), class);
    }
    yaml["classes"] = classes.into();
    for (set, takes) in SETS {
        let members = marks.classes.iter().filter(|(_, class)| takes(class.role));
        yaml["sets"][set] = members.map(|(name, _)| name.as_str()).collect();
    }

    if let Some((recording, corners)) = &marks.work_area {
        let [width, height] = lesson.index.recordings[*recording].size;
        let placement = Placement::new(width, height, *frame);
        let in_frame = |&[x, y]: &[f64; 2]| {
            // A mark's whole numbers are pixels' edges, and the frame's are their centres.
            let Point { row, col } = placement.map_point(Point { row: y as f32 - 0.5, col: x as f32 - 0.5 });
            [row.round() as i32, col.round() as i32]
        };
        yaml["work_area"] = to_value(corners.iter().map(in_frame).collect::<Vec<_>>())?;
    }
    Ok(())
}

/// A pack that has no sentence of the template's has a language of its own, and keeps just that.
fn add_language(yaml: &mut Value, has_hand: bool) -> Result<()> {
    let (fitting, other) = (template(has_hand)?, template(!has_hand)?);
    for (name, sentence) in fitting["sentences"].as_mapping().into_iter().flatten() {
        if yaml["sentences"].get(name) == other["sentences"].get(name) {
            yaml["sentences"][name] = sentence.clone();
        }
    }
    Ok(())
}
