//! Pouring, drawers and the memory of what they hold, with the `robomemarena` pack.

use gamma_world::space::{Rotation, Vector};

use crate::table::{Table, Thing, at, bundled};

const POUR: &str = "pour wine into the mug twice";
const FULL: &str = "open all drawers in order, remember which drawer already contains an object, \
                    then put butter into that non-empty drawer";
const EMPTY: &str = "open all drawers in order, remember the empty drawer, then put butter into that empty drawer";
const DRAWERS: [&str; 3] = ["top drawer", "middle drawer", "bottom drawer"];

fn with_wine_over_the_mug() -> Table {
    let mut table = Table::new(bundled("robomemarena"), POUR, &[("wine", at(120, 60)), ("mug", at(140, 180))]);
    table.execute();
    table.pick(0);
    table.move_hand(at(125, 180), 0.2);
    table.wait_ticks(3);
    table
}

fn turn(table: &mut Table, axis: Vector, degrees: f64, frames: usize) {
    table.attitude = Rotation::from_scaled_axis(axis * degrees.to_radians());
    table.wait(frames);
}

fn pour(table: &mut Table) {
    turn(table, Vector::x(), 60.0, 5);
    turn(table, Vector::x(), 0.0, 1);
}

/// Things 0 to 2 are the handles. The hand points along y, which is into the cabinet.
fn with_drawers(instruction: &str) -> Table {
    let handles = DRAWERS.iter().zip([100, 115, 130]).map(|(class, row)| (*class, at(row, 200)));
    let things: Vec<_> = handles.chain([("butter", at(150, 80))]).collect();
    let mut table = Table::new(bundled("robomemarena"), instruction, &things);
    table.attitude = Rotation::from_scaled_axis(Vector::x() * -90_f64.to_radians());
    table.execute();
    table
}

/// A centimetre is a pixel.
fn slide(table: &mut Table, centimetres: i32) {
    for _ in 0..4 {
        table.place.y += f64::from(centimetres) / 400.0;
        table.move_hand(table.hand + at(0, centimetres) * 0.25, table.height);
    }
}

fn work(table: &mut Table, handle: usize, centimetres: i32) {
    table.grasp(handle);
    slide(table, centimetres);
    table.let_go();
    table.wait_ticks(4);
}

#[test]
fn each_pour_counts_once_and_is_handed_on_two_ticks_later() {
    let mut table = with_wine_over_the_mug();
    pour(&mut table);
    table.wait_ticks(6);
    assert_eq!(table.subgoal(), "pour wine into mug for the second time");
    let seen = table.ticks.iter().position(|(window, _)| window.tilts.iter().any(|it| it.ended.is_some())).unwrap();
    let said = |at: usize| &table.ticks[at].1.decision.subgoal.as_ref().unwrap().text;
    assert!(said(seen + 1).contains("first") && said(seen + 2).contains("second"));

    pour(&mut table);
    table.wait_ticks(4);
    assert_eq!(table.subgoal(), "place wine on table");
}

#[test]
fn what_only_looks_like_a_pour_is_none() {
    let twist = |table: &mut Table| turn(table, Vector::z(), 90.0, 5);
    let jolt = |table: &mut Table| turn(table, Vector::x(), 60.0, 1);
    let elsewhere = |table: &mut Table| {
        table.move_hand(at(100, 60), 0.2);
        pour(table);
    };
    let empty_handed = |table: &mut Table| {
        table.let_go();
        pour(table);
    };
    let dropped_midway = |table: &mut Table| {
        turn(table, Vector::x(), 60.0, 5);
        table.let_go();
    };
    let motions: [&dyn Fn(&mut Table); 5] = [&twist, &jolt, &elsewhere, &empty_handed, &dropped_midway];
    for (number, motion) in motions.into_iter().enumerate() {
        let mut table = with_wine_over_the_mug();
        motion(&mut table);
        turn(&mut table, Vector::x(), 0.0, 15);
        assert_eq!(table.lines("completed: pour"), [""; 0], "motion {number}");
    }
}

#[test]
fn a_hand_that_wavers_while_it_leans_pours_once() {
    let mut table = with_wine_over_the_mug();
    for degrees in [60.0, 20.0, 60.0, 20.0, 60.0, 0.0, 0.0, 0.0] {
        turn(&mut table, Vector::x(), degrees, 6);
    }
    assert_eq!(table.lines("completed: pour").len(), 1);
}

#[test]
fn a_drawer_is_open_only_once_its_own_handle_has_been_pulled_far_enough() {
    for (handle, centimetres, subgoal) in [
        (0, -15, "close top drawer"),
        (0, -7, "open top drawer"),
        (0, 15, "open top drawer"),
        (1, -15, "open top drawer"),
    ] {
        let mut table = with_drawers(FULL);
        work(&mut table, handle, centimetres);
        assert_eq!(table.subgoal(), subgoal, "handle {handle} by {centimetres} cm");
    }
}

#[test]
fn a_drawer_is_closed_only_once_it_is_back_where_it_was() {
    let mut table = with_drawers(FULL);
    work(&mut table, 0, -16);
    work(&mut table, 0, 8);
    assert_eq!(table.subgoal(), "close top drawer");
    work(&mut table, 0, 8);
    assert_eq!(table.subgoal(), "open middle drawer");
}

#[test]
fn shut_fingers_close_a_drawer_and_open_ones_do_not() {
    for (width, subgoal) in [(0.0, "open middle drawer"), (0.08, "close top drawer")] {
        let mut table = with_drawers(FULL);
        work(&mut table, 0, -16);
        table.width = width;
        table.wait(2);
        slide(&mut table, 14);
        table.wait_ticks(4);
        assert_eq!(table.subgoal(), subgoal);
    }
}

fn after_a_search(instruction: &str, occupied: Option<usize>) -> Table {
    let mut table = with_drawers(instruction);
    // The arm uncovers this, and it is in no drawer.
    table.wait_ticks(1);
    table.things.push(Thing { class: "milk", point: at(100, 100), is_visible: true });
    for handle in 0..3 {
        work(&mut table, handle, -16);
        table.things.push(Thing { class: "cream", point: at(115, 215), is_visible: occupied == Some(handle) });
        table.wait_ticks(2);
        table.things.pop();
        work(&mut table, handle, 16);
    }
    table
}

#[test]
fn the_bank_says_which_drawer_is_full() {
    for (occupied, drawer) in DRAWERS.iter().enumerate() {
        assert_eq!(after_a_search(FULL, Some(occupied)).subgoal(), format!("open {drawer}"));
    }
}

#[test]
fn a_drawer_whose_floor_was_never_seen_is_not_empty() {
    assert_eq!(after_a_search(EMPTY, Some(0)).hold(), "the bank does not show the empty drawer");
}

#[test]
fn with_nothing_seen_in_any_drawer_the_arm_holds() {
    assert_eq!(after_a_search(FULL, None).hold(), "the bank does not show the non-empty drawer");
}

#[test]
fn the_microwave_is_still_to_be_closed_once_its_handle_is_out_of_sight() {
    let two = "put butter into the microwave and then put cookies into the location where the butter was placed";
    for instruction in [two, "pour butter over cookies twice, then put the cookies into the microwave"] {
        let things =
            [("door", at(140, 180)), ("microwave", at(130, 210)), ("butter", at(150, 80)), ("cookies", at(100, 80))];
        let mut table = Table::new(bundled("robomemarena"), instruction, &things);
        table.execute();
        table.things.remove(0);
        table.wait_ticks(10);
        assert_eq!(table.lines("observed: the door"), ["observed: the door at <140, 180> is gone"]);
        assert_eq!(table.last().decision.remaining.last().map(|it| &*it.text), Some("close microwave"));
    }
}

#[test]
fn an_item_is_on_a_plate_or_in_a_basket_only_within_its_outline() {
    let transfer = "pick and place butter and cream cheese from plate1 to plate2, respectively";
    let sequence = "pick and place butter into the target container, \
                    then pick and place cream into the same target container";
    for (instruction, place) in [(transfer, "plate"), (sequence, "basket")] {
        for (aside, completions) in [(3, 1), (15, 0)] {
            let things = [("butter", at(176, 92)), ("cream", at(140, 60)), (place, at(176, 144))];
            let mut table = Table::new(bundled("robomemarena"), instruction, &things);
            table.execute();
            table.pick(0);
            table.move_hand(at(174, 144 - aside), 0.02);
            table.wait_ticks(2);
            table.let_go();
            table.wait_ticks(6);
            assert_eq!(table.lines("completed: place").len(), completions, "{aside} px from the {place}");
        }
    }
}

#[test]
fn a_bottle_that_is_dropped_is_taken_again_and_pours_only_what_is_left() {
    let mut table = with_wine_over_the_mug();
    pour(&mut table);
    table.wait_ticks(6);
    table.close_fingers();
    table.wait_ticks(4);
    assert_eq!((table.lines("dropped").len(), table.subgoal()), (1, "pick wine"));
    table.pick(0);
    table.wait_ticks(4);
    assert_eq!(table.subgoal(), "pour wine into mug for the second time");
}

#[test]
fn a_bottle_that_is_knocked_out_of_its_rack_is_put_back_with_no_further_pour() {
    let instruction = "pick wine from the table, pour it into the mug twice, \
                       then place the wine container into the bowl drainer";
    let things = [("wine", at(120, 60)), ("mug", at(140, 180)), ("bowl drainer", at(80, 120))];
    let mut table = Table::new(bundled("robomemarena"), instruction, &things);
    table.execute();
    table.pick(0);
    table.move_hand(at(125, 180), 0.2);
    for _ in 0..2 {
        table.wait_ticks(4);
        pour(&mut table);
    }
    table.wait_ticks(4);
    table.move_hand(at(78, 120), 0.02);
    table.let_go();
    table.move_hand(at(20, 120), 0.2);
    table.wait_ticks(4);
    assert_eq!(table.subgoal(), "all tasks completed");
    for col in [110, 100, 90, 80] {
        table.things[0].point = at(80, col);
        table.wait(1);
    }
    table.wait_ticks(6);
    let remaining: Vec<&str> = table.last().decision.remaining.iter().map(|it| &*it.text).collect();
    assert_eq!((table.subgoal(), remaining), ("pick wine", vec!["place wine into bowl drainer"]));
}
