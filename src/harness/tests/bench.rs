//! What a taught pack says of its bench: a work area, counts and sets.

use std::sync::Arc;

use gamma_tasks::{pack::Pack, plan::rehearse};
use gamma_text::yaml::{FileError, TextFile};

use crate::table::{Table, Thing, at, blob};

const PACK: &str = "
frame: {height: 256, width: 256, fit: pad}
detector: {default: color}
classes:
  red cube: {}
  bowl: {}
  gripper: {role: hand}
sets: {movable: [red cube, bowl], nothing: []}
sentences:
  pick: {text: 'pick up the {it} at {it.point}', slots: {it: movable}, evidence: [lifted: {object: it}]}
  put:
    text: put the {it} on the {place}
    slots: {it: movable, place: movable}
    evidence: [resting_on: {object: it, target: place}]
tasks:
  - {instructions: ['take the {it}'], slots: {it: nothing}, steps: [pick: {it: it}]}
  - instructions: ['put the {it} on the {place}']
    slots: {it: movable, place: movable}
    steps: [pick: {it: it}, put: {it: it, place: place}]
";
/// The lower half of the frame, but for a corner.
const WITH_AREA: (&str, &str) = ("classes:", "work_area: [[128, 0], [128, 160], [255, 255], [255, 0]]\nclasses:");
const WITH_COUNT: (&str, &str) = ("red cube: {}", "red cube: {count: 1}");
const PICK: &str = "pick up the red cube";

fn edited((from, to): (&str, &str)) -> Result<Arc<Pack>, FileError> {
    let file = TextFile { name: "pack.yaml".into(), text: PACK.replace(from, to) };
    Pack::parse(&file, |_| Err("there is no other file".into())).map(Arc::new)
}

fn plain() -> Arc<Pack> {
    edited(("", "")).unwrap()
}

fn places(table: &Table) -> Vec<(i32, i32)> {
    table.ticks.last().unwrap().0.tracks.iter().map(|it| (it.point.row, it.point.col)).collect()
}

#[test]
fn what_stands_outside_the_work_area_is_not_tracked() {
    let things = [("red cube", at(60, 60)), ("red cube", at(140, 230)), ("red cube", at(200, 80))];
    for (pack, tracked) in
        [(plain(), vec![(60, 60), (140, 230), (200, 80)]), (edited(WITH_AREA).unwrap(), vec![(200, 80)])]
    {
        let mut table = Table::new(pack, PICK, &things);
        table.wait_ticks(2);
        assert_eq!(places(&table), tracked);
    }
}

#[test]
fn a_thing_that_is_carried_out_of_the_work_area_is_still_followed() {
    let mut table = Table::new(edited(WITH_AREA).unwrap(), PICK, &[("red cube", at(140, 80))]);
    table.execute();
    table.pick(0);
    table.place(at(90, 80));
    table.wait_ticks(2);
    assert_eq!(places(&table), [(90, 80)]);
}

#[test]
fn no_more_of_a_class_are_tracked_than_its_count_and_the_surest_wins() {
    let mut table = Table::new(edited(WITH_COUNT).unwrap(), PICK, &[]);
    table.blobs = vec![blob("red cube", at(60, 60), 12.0, 0.5), blob("red cube", at(200, 80), 12.0, 0.9)];
    table.wait_ticks(3);
    assert_eq!(places(&table), [(200, 80)]);
}

#[test]
fn the_only_one_of_its_class_is_itself_however_long_it_was_gone() {
    for (pack, tracks) in [(plain(), 2), (edited(WITH_COUNT).unwrap(), 1)] {
        let mut table = Table::new(pack, PICK, &[("red cube", at(200, 80))]);
        table.wait_ticks(1);
        table.things.clear();
        table.wait_ticks(12);
        table.things.push(Thing { class: "red cube", point: at(150, 200), is_visible: true });
        table.wait_ticks(2);
        assert_eq!((places(&table).len(), places(&table).last()), (tracks, Some(&(150, 200))));
    }
}

#[test]
fn a_thing_never_rests_on_itself() {
    let mut table = Table::new(plain(), "put the red cube on the red cube", &[("red cube", at(140, 80))]);
    table.execute();
    table.pick(0);
    table.place(at(140, 160));
    table.wait_ticks(1);
    assert_eq!(table.lines("completed").len(), 1);
}

#[test]
fn a_task_over_an_empty_set_is_no_mistake() {
    assert_eq!(rehearse(&plain()), Ok(()));
}

#[test]
fn a_work_area_a_count_or_a_set_that_means_nothing_is_refused() {
    for (edit, cause) in [
        (("classes:", "work_area: [[0, 0], [9, 9]]\nclasses:"), "2 is outside 3 to 100 corners"),
        (("classes:", "work_area: [[0, 0], [9, 9], [20, 20]]\nclasses:"), "enclose nothing"),
        (("classes:", "work_area: [[0, 0], [9, 0], [.nan, 20]]\nclasses:"), "enclose nothing"),
        (("bowl: {}", "bowl: {count: 0}"), "0 is outside 1 to 100 things"),
        (("{role: hand}", "{role: hand, count: 1}"), "only an object, a cover or a fixture is counted"),
        (("nothing: []", "nothing: [bowls]"), "did you mean `bowl`?"),
        (("nothing: []", "nothing: [gripper]"), "`gripper` is not tracked"),
        (("nothing: []", "nothing: [], bowl: []"), "`bowl` is a class or a group already"),
    ] {
        let refusal = edited(edit).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
