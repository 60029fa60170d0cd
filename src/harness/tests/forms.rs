//! A task form against the bank, on a scripted table whose robot reports its state. The pack has only classes.

use std::sync::Arc;

use gamma_tasks::pack::Pack;
use gamma_text::yaml::TextFile;
use gamma_world::geometry::Point;

use crate::{
    drawn::FINISHED,
    table::{Table, Thing, at},
};

const PACK: &str = "
frame: {height: 256, width: 256, fit: pad}
detector: {default: color}
classes:
  red cube: {group: cube}
  green cube: {group: cube}
  blue cube: {group: cube}
  container: {role: cover, names: [cup]}
  plate: {role: fixture}
  tray: {role: fixture}
  gripper: {role: hand}
";
const SCRIPTED: &str = "
tasks: [{instructions: [there and back], script: back.rhai}]
";
const SCRIPT: &str = r#"let cube = bank.find("red cube");
    let place = bank.completed("verb.pick_up").get(0)?.then?.thing ?? cube;
    [step("verb.pick_up", #{ thing: cube }), step("verb.put_on", #{ thing: cube, place: "plate" }),
     step("verb.pick_up", #{ thing: cube }), step("verb.put_back", #{ thing: cube, place: place })]"#;

pub const RED: Point = Point { row: 100.0, col: 50.0 };
pub const GREEN: Point = Point { row: 100.0, col: 110.0 };
pub const BLUE: Point = Point { row: 100.0, col: 170.0 };
pub const PLATE: Point = Point { row: 190.0, col: 70.0 };
pub const TRAY: Point = Point { row: 190.0, col: 180.0 };

/// Things 0, 1 and 2 are the red, the green and the blue cube. The demonstration runs.
pub fn shown(instruction: &str) -> Table {
    let file = |text: &str| TextFile { name: "pack.yaml".into(), text: text.into() };
    let pack = Arc::new(Pack::parse(&file(&format!("{PACK}{SCRIPTED}")), |_| Ok(file(SCRIPT))).unwrap());
    let things = [("red cube", RED), ("green cube", GREEN), ("blue cube", BLUE), ("plate", PLATE), ("tray", TRAY)];
    let mut table = Table::new(pack, instruction, &things);
    table.dish_side = 56.0;
    table
}

pub fn told(instruction: &str) -> Table {
    let mut table = shown(instruction);
    table.execute();
    table.wait_ticks(1);
    table
}

pub fn carry(table: &mut Table, thing: usize, to: Point) {
    table.pick(thing);
    table.wait_ticks(1);
    table.place(to);
    table.wait_ticks(2);
}

/// A policy that goes by each subgoal's last point. Gives each thing that it has carried, and where to.
pub fn obey(table: &mut Table) -> Vec<(usize, Point)> {
    let point = |table: &Table| {
        let step = table.step();
        Point::from(step.arguments.iter().rev().find_map(|it| step.point(&it.slot)).unwrap())
    };
    let mut carries = vec![];
    while table.subgoal() != FINISHED {
        assert!(carries.len() < 9 && table.hold().is_empty(), "{}: {}", table.subgoal(), table.hold());
        let from = point(table);
        let thing = table.things.iter().position(|it| it.is_visible && it.point.distance(from) < 3.0).unwrap();
        table.pick(thing);
        table.wait_ticks(1);
        let to = point(table);
        table.place(to);
        table.wait_ticks(2);
        carries.push((thing, to));
    }
    carries
}

fn carried(instruction: &str) -> Vec<usize> {
    obey(&mut told(instruction)).into_iter().map(|(thing, _)| thing).collect()
}

#[test]
fn a_place_stays_put_when_its_object_moves() {
    for instruction in ["put the red cube on the plate, then put it back", "there and back"] {
        assert_eq!(obey(&mut told(instruction)), [(0, PLATE), (0, RED)], "{instruction}");
    }
}

#[test]
fn a_thing_that_is_put_back_elsewhere_completes_nothing() {
    let mut table = told("put the red cube on the plate, then put it back");
    carry(&mut table, 0, PLATE);
    carry(&mut table, 0, at(140, 120));
    table.wait_ticks(2);
    assert_eq!(table.subgoal(), "pick up the red cube at <140, 120>");
    assert_eq!(obey(&mut table), [(0, RED)]);
}

#[test]
fn a_swap_goes_by_a_free_spot() {
    let carries = obey(&mut told("swap the red cube and the green cube"));
    assert_eq!(carries[1..], [(1, RED), (0, GREEN)]);
    assert!([RED, GREEN, BLUE, PLATE, TRAY].iter().all(|it| it.distance(carries[0].1) > 20.0), "{carries:?}");
}

#[test]
fn a_remembered_place_that_is_taken_holds_the_arm() {
    let mut table = told("put the red cube where the green cube was");
    table.pick(0);
    table.wait_ticks(1);
    assert_eq!(table.hold(), "the green cube at <100, 110> is in that place; clear it");
}

#[test]
fn things_that_go_to_one_place_each_get_a_spot_of_their_own() {
    for instruction in ["put every cube in the tray", "move all the cubes to the tray"] {
        let spots: Vec<Point> = obey(&mut told(instruction)).into_iter().map(|(_, to)| to).collect();
        assert_eq!(spots.len(), 3);
        for (at, spot) in spots.iter().enumerate() {
            assert!(spot.distance(TRAY) < 24.0 && spots[..at].iter().all(|it| it.distance(*spot) >= 12.0), "{spots:?}");
        }
    }
}

#[test]
fn a_free_spot_is_no_mistake_of_the_reasoners() {
    for instruction in ["put every cube in the tray", "swap the red cube and the green cube"] {
        let mut table = told(instruction);
        obey(&mut table);
        let verdicts = table.ticks.iter().filter_map(|(_, stages)| stages.decision.verdict.as_ref());
        let mut reasons: Vec<_> = verdicts.filter(|it| it.correction.is_some()).map(|it| &it.reason).collect();
        reasons.dedup();
        assert_eq!(reasons, ["there is room at that point"], "{instruction}");
    }
}

#[test]
fn every_takes_them_in_the_order_that_the_hand_chooses() {
    let mut table = told("put every cube in the tray");
    carry(&mut table, 2, TRAY);
    assert_eq!(obey(&mut table).iter().map(|(thing, _)| *thing).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn every_leaves_what_is_there_already_and_takes_what_comes_later() {
    let mut table = shown("put every cube in the tray");
    table.things[1].point = TRAY;
    table.execute();
    table.wait_ticks(1);
    carry(&mut table, 0, TRAY - at(0, 14));
    table.things.push(Thing { class: "red cube", point: at(60, 220), is_visible: true });
    table.wait_ticks(2);
    assert_eq!(obey(&mut table).iter().map(|(thing, _)| *thing).collect::<Vec<_>>(), [2, 5]);
}

#[test]
fn words_single_out_the_things_that_they_describe() {
    for (instruction, things) in [
        ("put the leftmost cube on the plate", &[0][..]),
        ("put the second cube from the right on the plate", &[1]),
        ("put the middle cube on the plate", &[1]),
        ("put the cube nearest the tray on the plate", &[2]),
        ("put the red cube on the plate, then the one nearest the tray in the tray", &[0, 2]),
        ("put the cube that is to the right of the green cube on the plate", &[2]),
        ("put every cube except the green one in the tray", &[0, 2]),
        ("put the green cube on the plate and the others in the tray", &[1, 0, 2]),
        ("put two cubes in the tray", &[0, 1]),
        ("put the red cube on the plate and put it back, twice", &[0, 0, 0, 0]),
        ("put the red cube in the tray, then the green one, then put them both back", &[0, 1, 0, 1]),
        ("put the red cube on the plate if it is not already there", &[0]),
        ("put the red cube on the plate, then put it on the plate unless it is there", &[0]),
        ("put the red cube on the plate, then put the green cube on the plate if it is empty", &[0]),
        ("if the blue cube is not in the tray, put it there", &[2]),
        ("put the red cube on the plate, then put every cube that is not on the plate in the tray", &[0, 1, 2]),
        ("put the red cube on the plate twice", &[0, 0]),
        ("put the red cube on the plate, then put the cube that was moved in the tray", &[0, 0]),
        (
            "if the red cube is in the tray, put the blue one on the plate, otherwise put the green cube in the tray",
            &[1],
        ),
    ] {
        assert_eq!(carried(instruction), things, "{instruction}");
    }
}

#[test]
fn the_leftmost_stays_the_one_that_was_leftmost_when_it_was_taken() {
    assert_eq!(carried("put the leftmost cube in the tray, then put it on the plate"), [0, 0]);
}

#[test]
fn until_goes_on_while_its_condition_does_not_hold() {
    let mut table = shown("move a cube from the plate to the tray until the plate is empty");
    table.things[0].point = PLATE - at(0, 12);
    table.things[2].point = PLATE + at(0, 12);
    table.execute();
    table.wait_ticks(1);
    assert_eq!(obey(&mut table).iter().map(|(thing, _)| *thing).collect::<Vec<_>>(), [0, 2]);
}

#[test]
fn a_thing_that_is_not_there_holds_the_arm_and_is_never_done() {
    for (instruction, hold) in [
        ("put every cup in the tray", "the bank does not show"),
        ("put four cubes in the tray", ""),
        ("put the cube that was touched on the plate", "the bank does not show the cube that was touched"),
        ("do what I showed", "the bank shows no step in a demonstration"),
    ] {
        let mut table = told(instruction);
        if hold.is_empty() {
            [-14, 0, 14].into_iter().enumerate().for_each(|(cube, col)| carry(&mut table, cube, TRAY + at(0, col)));
        }
        assert!(!table.hold().is_empty() && table.hold().contains(hold), "{instruction}: {}", table.hold());
    }
}

#[test]
fn a_thing_that_is_taken_off_its_goal_again_withholds_the_finish() {
    let mut table = told("put the red cube on the plate and the green one in the tray");
    carry(&mut table, 0, PLATE);
    for _ in 0..4 {
        table.things[0].point = table.things[0].point - at(12, 0);
        table.wait(1);
    }
    table.wait_ticks(2);
    let things: Vec<usize> = obey(&mut table).into_iter().map(|(thing, _)| thing).collect();
    assert!(things.contains(&0) && things.contains(&1), "{things:?}");
}

/// The red cube goes to the plate, and the green one to the tray. With `is_reset`, both then go back.
fn demonstrated(instruction: &str, is_reset: bool) -> Table {
    let mut table = shown(instruction);
    table.reports_state = false;
    table.wait_ticks(1);
    let reset = [(0, RED), (1, GREEN)].into_iter().filter(|_| is_reset);
    for (thing, to) in [(0, PLATE), (1, TRAY)].into_iter().chain(reset) {
        carry(&mut table, thing, to);
    }
    table.reports_state = true;
    table.execute();
    table.wait_ticks(1);
    table
}

#[test]
fn a_demonstration_is_repeated_in_order_or_reversed_and_its_reset_is_left_out() {
    assert_eq!(obey(&mut demonstrated("do what I showed", true)), [(0, PLATE), (1, TRAY)]);
    assert_eq!(obey(&mut demonstrated("do what I showed in reverse order", true)), [(1, TRAY), (0, PLATE)]);
}

#[test]
fn a_demonstration_that_was_not_reset_is_undone_in_reverse() {
    for instruction in ["do what I showed in reverse", "undo what I did"] {
        assert_eq!(obey(&mut demonstrated(instruction, false)), [(1, GREEN), (0, RED)], "{instruction}");
    }
}

#[test]
fn the_cups_over_some_cubes_are_lifted_and_no_others() {
    let mut table = shown("put all cups hiding blue cubes in the tray");
    table.wait(5);
    table.things[..3].iter_mut().for_each(|cube| cube.is_visible = false);
    table.things.extend([RED, GREEN, BLUE].map(|point| Thing { class: "container", point, is_visible: true }));
    table.wait(8);
    table.execute();
    table.wait_ticks(1);
    assert_eq!(table.subgoal(), "lift the container at <100, 170>");
    assert_eq!(table.last().decision.remaining.len(), 1);
}
