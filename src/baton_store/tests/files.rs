//! The memory's file and its export, as the release wrote them and as people do.

#![allow(clippy::unwrap_used)]

use std::{fs, path::PathBuf};

use gamma_baton::SkillMemory;
use gamma_baton_store::{BatonStore, Export};
use gamma_text::yaml::TextFile;
use rusqlite::Connection;

const PICK: &str = "pick up the can";

/// The lessons, moves and directions that the released memory lacks.
const RARE_LESSONS: &str = "format: 1
robot: null
attempts:
- episode: ''
  stage: ''
  done: []
  failure: null
  lessons:
  - retired:
      subtask: press the button
      skill:
        staging:
        - close
        - orient:
            pointing: back
            facing: right
        ready:
          slot: button
          within: 0.01
          says: it is lit
        after: []
  - failure:
      subtask: press the button
      skill: null
      grasp: up
      what: the program does not parse
";

fn released(extension: &str) -> PathBuf {
    format!("{}/../../test/data/baton_format_1.{extension}", env!("CARGO_MANIFEST_DIR")).into()
}

fn exported(store: &BatonStore) -> String {
    Export { robot: store.robot().unwrap(), attempts: store.memory().unwrap().attempts }.to_yaml().unwrap()
}

fn imported(yaml: &str, into: &tempfile::NamedTempFile) -> BatonStore {
    let export = Export::parse(&TextFile { name: "all.yaml".into(), text: yaml.into() }).unwrap();
    let mut store = BatonStore::open(into.path()).unwrap();
    store.append(export.robot.as_deref(), &export.attempts).unwrap();
    store
}

fn parsed(text: &str) -> Result<SkillMemory, String> {
    let export = Export::parse(&TextFile { name: "skills.yaml".into(), text: text.into() });
    export.map(|it| SkillMemory { attempts: it.attempts }).map_err(|error| error.to_string())
}

fn manuals_example() -> &'static str {
    include_str!("../../../docs/baton.md").split("```yaml\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_released_memory_is_exported_as_the_release_exported_it() {
    let store = BatonStore::open_to_read(&released("sqlite")).unwrap();
    assert_eq!(exported(&store), fs::read_to_string(released("yaml")).unwrap());
}

#[test]
fn the_released_export_is_stored_as_the_release_stored_it() {
    let lessons = |path: &std::path::Path| -> Vec<(i64, String)> {
        let connection = Connection::open(path).unwrap();
        let mut rows = connection.prepare("SELECT attempt, lesson FROM lessons ORDER BY rowid").unwrap();
        rows.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    imported(&fs::read_to_string(released("yaml")).unwrap(), &file);
    assert_eq!(lessons(file.path()), lessons(&released("sqlite")));
}

#[test]
fn rare_lessons_come_back_from_the_file_as_they_were_written() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(exported(&imported(RARE_LESSONS, &file)), RARE_LESSONS);
}

#[test]
fn a_memory_of_a_newer_format_is_refused_untouched() {
    let file = tempfile::NamedTempFile::new().unwrap();
    drop(imported(RARE_LESSONS, &file));
    Connection::open(file.path()).unwrap().pragma_update(None, "user_version", 2).unwrap();
    let before = fs::read(file.path()).unwrap();
    for opened in [BatonStore::open(file.path()), BatonStore::open_to_read(file.path())] {
        let why = format!("{:#}", opened.err().unwrap());
        assert!(why.contains("it has format 2, and this gamma reads up to 1"), "{why}");
    }
    assert_eq!(fs::read(file.path()).unwrap(), before);
}

#[test]
fn the_manuals_skill_is_found_however_its_subtask_is_typed() {
    for typed in [PICK, "Pick up  the can.", "pick\u{a0}up the can"] {
        assert_eq!(parsed(&manuals_example().replace(PICK, typed)).unwrap().rivals(PICK).len(), 1, "{typed}");
    }
}

#[test]
fn a_mistake_in_a_skill_is_named_with_its_line() {
    for (from, to, cause) in [
        ("0.12]", "12]", "line 4: attempts.0.lessons.0: lengths are in metres, and 12 is over"),
        ("pointing: down", "pointing: downward", "unknown variant `downward`"),
        (PICK, "", "a subtask has no name"),
        ("staging:", "stageing:", "unknown field `stageing`"),
        ("format: 1", "format: 2", "line 1: format: this gamma reads format 1, not 2"),
    ] {
        let why = parsed(&manuals_example().replace(from, to)).unwrap_err();
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn a_name_stays_text_in_the_drawing() {
    let drawing = gamma_baton::draw(&parsed(&manuals_example().replace(PICK, "<script>")).unwrap()).unwrap();
    assert!(drawing.contains("&lt;script&gt;") && !drawing.contains("<script>"), "{drawing}");
}
