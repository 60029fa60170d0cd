//! What the camera alone makes of hands: whose they are, what they take, and when they let go.

use gamma_world::{
    geometry::{Bounds, Point},
    window::Notice,
};

use crate::{
    drawn::{Bench, FINISHED},
    table::at,
};

const START: Point = Point { row: 180.0, col: 60.0 };
const PLATE: Point = Point { row: 180.0, col: 180.0 };
const BLOCK: usize = 1;
const DIE: usize = 2;
const HAND: usize = 3;

fn serving(hand: &'static str) -> Bench {
    let things = [("plate", PLATE), ("block", START), ("die", at(110, 100)), (hand, at(30, 120))];
    Bench::executing("serve the block, and take the die", &things)
}

fn holding_the_block_at(goal: Point) -> Bench {
    let mut bench = serving("hand");
    bench.carry(HAND, BLOCK, at(140, 120));
    bench.carry(HAND, BLOCK, goal);
    bench.wait(1.0);
    bench
}

#[test]
fn what_a_person_carries_in_the_execution_has_only_moved() {
    for thing in [BLOCK, DIE] {
        let mut bench = serving("finger");
        bench.carry(HAND, thing, at(70, 60));
        bench.glide(0.5, 0.0, &[(HAND, at(20, 60))]);
        bench.wait(1.6);
        assert_eq!((bench.lines("completed"), bench.lines("wrong object")), (vec![], vec![]));
        assert_eq!(bench.lines("observed").len(), 1);
    }
}

#[test]
fn a_hand_that_turns_about_what_it_holds_has_not_let_go() {
    let mut bench = holding_the_block_at(PLATE);
    bench.glide(2.0, 0.0, &[(HAND, PLATE + at(-10, 10))]);
    bench.wait(1.6);
    assert_eq!(bench.lines("completed: put"), [""; 0]);
}

#[test]
fn what_drops_from_a_hand_that_stays_has_been_let_go() {
    let mut bench = holding_the_block_at(PLATE - at(8, 0));
    bench.glide(0.2, 0.0, &[(BLOCK, PLATE)]);
    bench.wait(2.0);
    assert_eq!(bench.lines("completed: put").len(), 1);
}

#[test]
fn a_lift_that_goes_up_and_across_counts_both() {
    for (shift, is_lifted) in [(at(-6, 0), false), (at(0, 8), false), (at(-6, 8), true)] {
        let mut bench = Bench::executing("pick up the block", &[("block", START), ("hand", START - at(16, 0))]);
        bench.glide(0.8, 0.0, &[(0, START + shift), (1, START - at(16, 0) + shift)]);
        bench.wait(1.6);
        assert_eq!(bench.has_ever_finished(), is_lifted, "{shift:?}");
    }
}

#[test]
fn a_scrap_that_leaves_with_the_hand_is_not_the_thing_that_shows_where_it_stood() {
    let things = [("plate", PLATE), ("block", START), ("hand", at(120, 60))];
    let mut bench = Bench::executing("pick up the block", &things);
    bench.glide(0.6, 0.0, &[(2, START + at(0, 14))]);
    let (sleeve, scrap) = (bench.add("cardboard", START - at(0, 22)), bench.add("scrap", START + at(0, 5)));
    bench.false_box = Some(("block", scrap));
    bench.glide(0.5, 0.0, &[(scrap, START + at(0, 13)), (2, START + at(0, 22))]);
    bench.things[sleeve].is_there = false;
    bench.glide(1.0, 0.0, &[(scrap, START + at(0, 50)), (2, START + at(0, 59))]);
    bench.false_box = None;
    bench.wait(1.6);
    assert!(!bench.has_ever_finished());
    assert_eq!(bench.subgoal(), "pick up the block at <180, 60>");
}

#[test]
fn a_thing_that_moves_with_no_hand_in_view_may_have_been_picked_up() {
    let mut bench = Bench::executing("pick up the block", &[("plate", PLATE), ("block", START)]);
    bench.glide(1.0, 0.0, &[(BLOCK, at(120, 60))]);
    bench.wait(1.6);
    assert!(!bench.has_ever_finished());
    bench.notify(Notice::confirmation(0, ""));
    assert!(bench.has_ever_finished());
}

#[test]
fn what_falls_out_of_sight_within_a_target_is_in_it_and_stays_so() {
    for (goal, is_in_it) in [(PLATE, true), (PLATE - at(0, 40), false)] {
        let things = [("plate", PLATE), ("block", START), ("cup", at(110, 100)), ("hand", at(30, 120))];
        let mut bench = Bench::executing("stow the block", &things);
        bench.carry(HAND, BLOCK, goal);
        bench.things[BLOCK].is_there = false;
        bench.wait(3.0);
        assert_eq!(bench.lines("completed: stow").len(), usize::from(is_in_it));
        assert_eq!(bench.lines("undone"), [""; 0]);
    }
}

#[test]
fn what_vanishes_over_a_target_with_no_walls_is_not_known_to_be_on_it() {
    let mut bench = Bench::executing("lay the block down", &[("plate", PLATE), ("block", START)]);
    let hand = bench.add("hand", at(30, 120));
    bench.carry(hand, BLOCK, PLATE);
    bench.things[BLOCK].is_there = false;
    bench.wait(3.0);
    assert!(!bench.has_ever_finished());
    assert!(bench.last().decision.state.attempt.as_ref().unwrap().evidence.iter().all(|it| !it.is_false()));
}

#[test]
fn the_place_of_a_step_under_way_follows_a_knock_of_the_camera() {
    let mut bench = holding_the_block_at(at(120, 150));
    bench.shift = at(12, 0);
    bench.wait(1.6);
    assert_eq!(bench.subgoal(), "put the block on the plate at <192, 180>");
}

#[test]
fn the_place_of_a_step_under_way_follows_a_short_slide() {
    let mut bench = holding_the_block_at(at(120, 150));
    bench.glide(0.4, 0.0, &[(0, PLATE + at(16, 0))]);
    bench.wait(2.4);
    assert_eq!(bench.subgoal(), "put the block on the plate at <196, 180>");
}

#[test]
fn what_drops_into_a_target_is_in_it_however_soon_the_hand_leaves() {
    let things = [("plate", PLATE), ("block", START), ("cup", at(110, 100)), ("hand", at(30, 120))];
    let mut bench = Bench::executing("stow the block", &things);
    bench.carry(HAND, BLOCK, PLATE - at(40, 0));
    bench.glide(0.3, 0.0, &[(BLOCK, PLATE - at(4, 0))]);
    bench.things[BLOCK].is_there = false;
    bench.glide(0.5, 0.0, &[(HAND, at(30, 120))]);
    bench.wait(2.0);
    assert_eq!(bench.lines("completed: stow").len(), 1);
}

#[test]
fn a_hand_that_the_detector_sees_in_the_object_itself_does_not_take_it_over() {
    let mut bench = holding_the_block_at(PLATE);
    bench.glide(0.15, 0.0, &[(HAND, PLATE - at(30, 0))]);
    bench.false_box = Some(("hand", BLOCK));
    bench.glide(0.5, 0.0, &[(HAND, at(30, 120))]);
    bench.wait(2.0);
    assert_eq!(bench.lines("completed: put").len(), 1);
}

#[test]
fn a_false_box_beside_what_is_carried_makes_no_second_object_of_it() {
    let mut bench = serving("hand");
    bench.carry(HAND, BLOCK, at(140, 120));
    let likeness = bench.add("block", at(157, 120));
    bench.things[BLOCK].is_detected = false;
    bench.glide(0.07, 0.0, &[(BLOCK, at(140, 122)), (HAND, at(127, 122))]);
    bench.things[BLOCK].is_detected = true;
    bench.glide(0.2, 0.0, &[(BLOCK, at(140, 126)), (HAND, at(127, 126))]);
    bench.things[likeness].is_there = false;
    bench.glide(1.5, 0.0, &[(BLOCK, at(140, 170)), (HAND, at(127, 170))]);
    let tracks = &bench.ticks.last().unwrap().0.tracks;
    assert_eq!(tracks.iter().filter(|it| it.class == "block").count(), 1);
}

#[test]
fn a_scrap_at_the_hand_is_no_pick_while_that_hand_hides_where_the_thing_stood() {
    let mut bench = Bench::executing("pick up the block", &[("block", START), ("hand", at(120, 60))]);
    bench.things[1].bounds.height = 44.0;
    bench.things[1].bounds.width = 44.0;
    let scrap = bench.add("scrap", START);
    bench.glide(0.6, 0.0, &[(1, START + at(-14, 0))]);
    bench.false_box = Some(("block", scrap));
    bench.glide(1.0, 0.0, &[(scrap, START + at(0, 15)), (1, START + at(-14, 14))]);
    bench.wait(2.0);
    assert!(!bench.has_ever_finished());
}

#[test]
fn a_large_thing_that_is_lifted_slowly_is_in_the_hand() {
    let mut bench = Bench::executing("pick up the bowl", &[("bowl", START), ("hand", at(120, 60))]);
    bench.glide(1.0, 0.0, &[(1, START - at(21, 0))]);
    bench.wait(0.5);
    bench.glide(6.0, 0.0, &[(0, START - at(36, 0)), (1, START - at(57, 0))]);
    assert_eq!(bench.subgoal(), FINISHED);
}

#[test]
fn a_thing_that_a_finger_cuts_in_two_in_the_picture_stays_one_thing() {
    let things = [("plate", PLATE), ("block", START), ("scrap", at(30, 30)), ("hand", at(30, 120))];
    let mut bench = Bench::executing("lay the block down", &things);
    let foot = 2;
    bench.things[foot].is_there = false;
    bench.carry(HAND, BLOCK, at(140, 120));
    // Its top and its foot show on either side of the finger.
    bench.things[BLOCK].bounds.height = 8.0;
    bench.things[foot].bounds = Bounds { centre: at(149, 120), height: 4.0, width: 12.0 };
    bench.things[foot].is_there = true;
    bench.things[HAND].bounds = Bounds { centre: at(145, 120), height: 3.0, width: 16.0 };
    bench.false_box = Some(("block", foot));
    bench.glide(1.5, 0.0, &[(BLOCK, at(140, 150)), (foot, at(149, 150)), (HAND, at(145, 150))]);
    bench.wait(1.0);
    let tracks = &bench.ticks.last().unwrap().0.tracks;
    assert_eq!(tracks.iter().filter(|it| it.class == "block").count(), 1);
}

#[test]
fn a_look_alike_that_shows_beside_what_the_hand_is_at_is_a_second_thing() {
    let mut bench = serving("hand");
    bench.glide(1.0, 0.0, &[(HAND, START + at(-13, 8))]);
    bench.add("block", START + at(0, 17));
    bench.wait(1.6);
    assert_eq!(bench.lines("observed: a block appeared").len(), 1);
}

#[test]
fn fingers_that_close_on_a_thing_in_view_do_not_hold_what_it_hides() {
    let mut bench = Bench::executing("slide the bowl", &[("die", START), ("bowl", PLATE), ("hand", at(30, 120))]);
    bench.width = Some(0.08);
    bench.glide(1.0, 0.0, &[(1, START + at(3, 0))]);
    bench.wait(2.0);
    bench.glide(1.0, 0.0, &[(2, START - at(10, 0))]);
    bench.width = Some(0.03);
    bench.wait(1.6);
    let window = &bench.ticks.last().unwrap().0;
    let held: Vec<&str> = window.tracks.iter().filter(|it| window.is_held(it)).map(|it| &*it.class).collect();
    assert_eq!(held, ["bowl"]);
}

#[test]
fn what_sticks_between_the_open_fingers_is_not_placed_until_it_drops() {
    let mut bench =
        Bench::executing("lay the block down", &[("plate", PLATE), ("block", START), ("hand", at(30, 120))]);
    let hand = 2;
    bench.width = Some(0.08);
    bench.glide(1.0, 0.0, &[(hand, START - at(10, 0))]);
    bench.width = Some(0.03);
    bench.wait(1.0);
    bench.glide(1.5, 0.0, &[(BLOCK, PLATE), (hand, PLATE - at(10, 0))]);
    bench.wait(0.3);
    bench.width = Some(0.08);
    bench.glide(0.5, 0.0, &[(BLOCK, PLATE - at(8, 0)), (hand, PLATE - at(18, 0))]);
    bench.wait(8.0);
    assert_eq!(bench.lines("completed"), [""; 0]);

    bench.glide(0.2, 0.0, &[(BLOCK, PLATE)]);
    bench.wait(2.0);
    assert_eq!(bench.subgoal(), FINISHED);
}
