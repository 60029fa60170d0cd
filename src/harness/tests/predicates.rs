//! One predicate at a time, as the evidence that completes a placing.

use std::sync::Arc;

use gamma_tasks::pack::Pack;

use crate::table::{PLACE_THRICE, Table, at, pack_file};

/// Whether `predicate` completes the step once the `cube` is put down here. The `target` is at <140, 180>.
fn holds_once_placed(predicate: &str, row: i32, col: i32) -> bool {
    let mut file = pack_file("pack.yaml");
    file.text = file.text.replacen("resting_on: {object: cube, target: target}", predicate, 1);
    let pack = Arc::new(Pack::parse(&file, |name| Ok(pack_file(name))).unwrap());
    let things = [("red cube", at(120, 60)), ("target", at(140, 180)), ("button", at(70, 120))];
    let mut table = Table::new(pack, PLACE_THRICE, &things);
    table.execute();
    table.pick(0);
    table.wait_ticks(2);
    table.place(at(row, col));
    table.wait_ticks(3);
    !table.lines("completed: place").is_empty()
}

#[test]
fn resting_on_holds_within_its_radius() {
    let within_40 = "resting_on: {object: cube, target: target, radius: 40}";
    assert!(holds_once_placed(within_40, 140, 150));
    assert!(!holds_once_placed(within_40, 140, 130));
}

#[test]
fn nothing_rests_on_itself() {
    assert!(!holds_once_placed("resting_on: {object: cube, target: cube}", 140, 180));
}
