use gamma_baton::{Memory, lesson::Export};
use gamma_text::yaml::TextFile;

use crate::world::{PICK, World};

fn parsed(text: &str) -> Result<Memory, String> {
    let export = Export::parse(&TextFile { name: "skills.yaml".into(), text: text.into() });
    export.map(|it| Memory { attempts: it.attempts }).map_err(|error| error.to_string())
}

fn manuals_example() -> &'static str {
    include_str!("../../../docs/baton.md").split("```yaml\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn an_export_reads_back_whole() {
    let mut memory = Memory::default();
    World::default()
        .explore(&mut memory, "open the door, then pick up the can, then put the can in the cubby", 20)
        .unwrap();
    let export = Export { format: Export::FORMAT, robot: None, attempts: memory.attempts.clone() };
    assert_eq!(parsed(&serde_yaml::to_string(&export).unwrap()).unwrap().attempts, memory.attempts);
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
