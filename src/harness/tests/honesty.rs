//! A step is completed by what it says, and by nothing that only looks like it.

use gamma_world::{geometry::Point, window::Notice};

use crate::{
    drawn::{Bench, Camera, FINISHED},
    table::at,
};

const START: Point = Point { row: 180.0, col: 60.0 };
const ON_THE_PLATE: Point = Point { row: 180.0, col: 180.0 };
const BLOCK: usize = 1;

fn placing(times: &str) -> Bench {
    Bench::executing(&format!("put the block on the plate {times}"), &[("plate", ON_THE_PLATE), ("block", START)])
}

fn put(bench: &mut Bench, goal: Point) {
    bench.glide(2.0, 40.0, &[(BLOCK, goal)]);
    bench.wait(2.4);
}

/// Things 1 to 3 are the block, a die and the hand.
fn serving() -> Bench {
    let things = [("plate", ON_THE_PLATE), ("block", START), ("die", at(110, 100)), ("hand", at(30, 120))];
    Bench::executing("serve the block, and take the die", &things)
}

#[test]
fn a_wobble_of_the_camera_is_no_repeat() {
    let mut bench = placing("twice");
    put(&mut bench, ON_THE_PLATE);
    for shift in [at(0, 14), at(9, -20), at(0, 0)] {
        bench.shift = shift;
        bench.wait(3.0);
        assert_eq!(bench.lines("completed").len(), 2);
        assert!(bench.cited().unwrap().distance((ON_THE_PLATE + shift).into()) <= 2.0, "{}", bench.subgoal());
    }
}

#[test]
fn a_nudge_on_the_plate_is_no_repeat() {
    let mut bench = placing("twice");
    put(&mut bench, ON_THE_PLATE);
    bench.glide(0.6, 0.0, &[(BLOCK, at(180, 190))]);
    bench.wait(3.0);
    assert_eq!(bench.lines("completed: put").len(), 1);
}

#[test]
fn quick_repeats_each_count() {
    let mut bench = placing("five times");
    put(&mut bench, ON_THE_PLATE);
    for _ in 0..4 {
        bench.glide(0.6, 0.0, &[(BLOCK, at(130, 180))]);
        bench.glide(0.6, 0.0, &[(BLOCK, ON_THE_PLATE)]);
        assert!(!bench.has_ever_finished());
        bench.wait(0.55);
    }
    bench.wait(4.0);
    assert_eq!(bench.subgoal(), FINISHED);
}

#[test]
fn a_block_that_only_touches_the_rim_is_not_on_the_plate() {
    for (col, is_on_it) in [(157, false), (168, true)] {
        let mut bench = placing("once");
        put(&mut bench, at(180, col));
        assert_eq!(bench.has_ever_finished(), is_on_it, "at column {col}");
    }
}

#[test]
fn a_block_in_a_corner_of_the_plates_box_or_just_before_it_is_not_on_it() {
    let beside = [at(192, 165), at(158, 195), at(195, 180)].map(|place| (place, false));
    let on_it = [at(192, 180), at(184, 170)].map(|place| (place, true));
    for (place, is_on_it) in beside.into_iter().chain(on_it) {
        let mut bench = placing("once");
        put(&mut bench, place);
        assert_eq!(bench.has_ever_finished(), is_on_it, "at {place:?}");
    }
}

/// Whether the step's evidence is unknown, as the block is at the plate's edge.
fn is_left_open(bench: &Bench) -> bool {
    let attempt = bench.ticks.last().unwrap().1.decision.state.attempt.as_ref();
    let lack = attempt.and_then(|it| it.lack()).unwrap_or_default();
    lack.contains("not known, as the block rests at the very edge of the plate")
}

#[test]
fn a_block_at_the_very_edge_of_the_plate_is_neither_counted_nor_asked_for_again() {
    // Just behind the plate, just on it, and on its side.
    for place in [at(158, 180), at(163, 180), at(180, 164)] {
        let mut bench = placing("twice");
        put(&mut bench, place);
        bench.wait(4.0);
        assert!(is_left_open(&bench), "at {place:?}");
        assert_eq!((bench.lines("completed: put"), bench.lines("dropped")), (vec![], vec![]), "at {place:?}");
    }
}

#[test]
fn a_block_at_the_edge_counts_once_it_is_pushed_to_the_middle_or_confirmed() {
    let push: fn(&mut Bench) = |bench| bench.glide(1.0, 0.0, &[(BLOCK, ON_THE_PLATE)]);
    let confirm: fn(&mut Bench) = |bench| bench.notify(Notice::confirmation(1, ""));
    for settle in [push, confirm] {
        let mut bench = placing("once");
        put(&mut bench, at(163, 180));
        assert!(!bench.has_ever_finished());
        settle(&mut bench);
        bench.wait(4.0);
        assert_eq!(bench.subgoal(), FINISHED);
    }
}

#[test]
fn what_stands_right_behind_a_container_or_at_its_rim_is_not_known_to_be_in_it() {
    let at_the_rim = [at(156, 180), at(164, 180), at(192, 180), at(180, 155)].map(|place| (place, false));
    let in_it = [at(170, 180), at(184, 180), at(180, 160)].map(|place| (place, true));
    for (place, is_in_it) in at_the_rim.into_iter().chain(in_it) {
        let things = [("plate", ON_THE_PLATE), ("block", START), ("cup", at(100, 30))];
        let mut bench = Bench::new(15.0, "stow the block", &things);
        bench.things[0].bounds.width = 54.0;
        bench.execute();
        put(&mut bench, place);
        let is_stowed = bench.lines("completed").len() == 1;
        assert_eq!((is_stowed, is_left_open(&bench)), (is_in_it, !is_in_it), "at {place:?}");
    }
}

#[test]
fn a_slow_carry_over_the_plate_is_no_rest() {
    let mut bench = placing("once");
    bench.glide(1.0, 0.0, &[(BLOCK, at(180, 140))]);
    bench.glide(20.0, 0.0, &[(BLOCK, at(180, 225))]);
    assert!(!bench.has_ever_finished());
}

#[test]
fn a_tall_thing_that_has_fallen_over_is_not_placed() {
    for (height, width, is_placed) in [(24.0, 10.0, true), (10.0, 24.0, false)] {
        let mut bench =
            Bench::new(15.0, "put the block on the plate once", &[("plate", ON_THE_PLATE), ("block", START)]);
        (bench.things[BLOCK].bounds.height, bench.things[BLOCK].bounds.width) = (24.0, 10.0);
        bench.execute();
        bench.glide(2.0, 40.0, &[(BLOCK, ON_THE_PLATE)]);
        (bench.things[BLOCK].bounds.height, bench.things[BLOCK].bounds.width) = (height, width);
        bench.wait(2.4);
        assert_eq!(bench.has_ever_finished(), is_placed);
    }
}

#[test]
fn a_move_counts_only_toward_its_side() {
    for (col, is_done) in [(20, true), (100, false)] {
        let mut bench = Bench::executing("slide the block", &[("plate", ON_THE_PLATE), ("block", START)]);
        bench.glide(1.0, 0.0, &[(BLOCK, at(180, col))]);
        bench.wait(1.6);
        assert_eq!(bench.has_ever_finished(), is_done);
    }
}

#[test]
fn a_push_is_no_pick() {
    let mut bench = Bench::executing("pick up the block", &[("block", START), ("hand", at(180, 45))]);
    bench.glide(3.0, 0.0, &[(0, at(180, 140)), (1, at(180, 125))]);
    bench.wait(1.6);
    assert!(!bench.has_ever_finished());
}

#[test]
fn a_bowl_is_picked_up_and_not_what_lies_in_it() {
    for (wanted, is_done) in [("bowl", true), ("die", false)] {
        let things = [("bowl", START), ("die", START), ("hand", at(159, 60))];
        let mut bench = Bench::executing(&format!("pick up the {wanted}"), &things);
        bench.glide(1.5, 0.0, &[(0, at(120, 60)), (1, at(120, 60)), (2, at(99, 60))]);
        bench.wait(0.8);
        assert_eq!(bench.has_ever_finished(), is_done, "{wanted}");
        assert_eq!(bench.lines("wrong object").is_empty(), is_done, "{wanted}");
    }
}

#[test]
fn a_hand_that_hovers_over_what_it_has_let_go_blocks_nothing() {
    let mut bench = serving();
    bench.carry(3, BLOCK, at(140, 120));
    bench.carry(3, BLOCK, ON_THE_PLATE);
    bench.wait(2.0);
    assert!(bench.subgoal().starts_with("put"), "it is still in the hand");
    bench.glide(0.4, 0.0, &[(3, bench.things[3].bounds.centre - at(6, 0))]);
    bench.wait(1.6);
    assert!(bench.subgoal().starts_with("take the die"), "{}", bench.subgoal());
}

#[test]
fn a_second_hand_that_lies_still_takes_nothing_from_the_first() {
    let mut bench = serving();
    bench.add("hand", at(110, 116));
    bench.carry(3, BLOCK, at(140, 60));
    bench.wait(0.8);
    assert_eq!(bench.lines("completed"), ["completed: pick up the block at <180, 60>"]);
}

#[test]
fn the_wrong_thing_in_the_hand_is_a_line_at_once() {
    let mut bench = serving();
    bench.carry(3, 2, at(70, 100));
    bench.wait(0.8);
    assert_eq!(bench.lines("wrong object"), ["wrong object: the hand took the die at <110, 100>"]);
    assert!(
        bench.ticks.iter().any(|(_, it)| it.decision.hold.as_ref().is_some_and(|it| it.reason().starts_with("wrong")))
    );
}

#[test]
fn a_placed_thing_that_is_knocked_off_brings_its_steps_back() {
    let mut bench = serving();
    bench.carry(3, BLOCK, at(140, 120));
    bench.carry(3, BLOCK, ON_THE_PLATE);
    bench.wait(0.5);
    bench.glide(1.0, 0.0, &[(3, at(30, 120))]);
    bench.wait(1.0);
    bench.glide(0.3, 0.0, &[(BLOCK, at(180, 225))]);
    bench.wait(1.6);
    assert_eq!(bench.lines("undone"), ["undone: the block at <180, 225> is no longer where it was put"]);
    bench.wait(0.8);
    assert_eq!(bench.subgoal(), "pick up the block at <180, 225>");
}

#[test]
fn a_plan_that_is_empty_because_nothing_was_found_is_no_success() {
    let bench = Bench::executing("clear the dice", &[("block", START)]);
    assert_eq!(bench.hold(), "the plan has no step, as the bank shows no die");
}

#[test]
fn a_plan_whose_list_shrinks_as_it_goes_skips_nothing() {
    let mut bench =
        Bench::executing("clear the dice", &[("die", at(100, 40)), ("die", at(140, 40)), ("die", at(180, 40))]);
    for (die, row) in [100, 140, 180].into_iter().enumerate() {
        assert_eq!(bench.subgoal(), format!("take the die at <{row}, 40>"));
        bench.glide(1.0, 0.0, &[(die, at(row, 100))]);
        bench.wait(1.0);
        bench.things[die].is_there = die == 2;
        bench.wait(2.4);
    }
    assert_eq!(bench.subgoal(), FINISHED);
}

#[test]
fn a_finish_that_darkness_withholds_says_so_once() {
    let mut bench = placing("once");
    bench.glide(2.0, 40.0, &[(BLOCK, ON_THE_PLATE)]);
    while bench.lines("completed").is_empty() && bench.ticks.len() < 20 {
        bench.wait(0.2);
    }
    bench.camera = Camera::Blank(5);
    bench.wait(3.2);
    assert_eq!((bench.lines("completed").len(), bench.hold()), (1, "the picture is dark"));
}

#[test]
fn a_picture_that_shows_nothing_holds_and_says_why() {
    for (fault, reason) in [
        (Camera::Blank(5), "the picture is dark"),
        (Camera::Blank(128), "the picture is grey"),
        (Camera::Frozen, "the picture is frozen"),
    ] {
        let mut bench = placing("once");
        bench.camera = fault;
        bench.wait(1.6);
        assert_eq!((bench.hold(), bench.lines("observed").len()), (reason, 0));
        bench.camera = Camera::Working;
        bench.wait(0.8);
        assert_eq!(bench.subgoal(), "take the block at <180, 60>");
    }
    let bench = Bench::executing("put the block on the plate once", &[]);
    assert!(bench.hold().starts_with("nothing of the pack is found in the picture"), "{}", bench.hold());
}

#[test]
fn a_thing_that_the_detector_loses_is_not_gone() {
    let mut bench = placing("once");
    bench.things[BLOCK].is_detected = false;
    bench.wait(4.0);
    assert_eq!(bench.lines("observed"), [""; 0]);
}

#[test]
fn a_tray_is_not_empty_while_something_undetected_lies_in_it() {
    let mut bench =
        Bench::new(15.0, "pick up the block", &[("block", START), ("tray", ON_THE_PLATE), ("die", ON_THE_PLATE)]);
    bench.things[2].is_detected = false;
    bench.execute();
    bench.wait(2.0);
    assert_eq!(bench.lines("the tray"), [""; 0]);
    bench.things[2].is_there = false;
    bench.wait(2.0);
    assert_eq!(bench.lines("the tray"), ["the tray at <180, 180> is empty"]);
}

#[test]
fn the_operators_word_ends_a_step_and_never_passes_for_a_measurement() {
    for is_hidden in [true, false] {
        let mut bench = placing("once");
        if is_hidden {
            bench.add("sleeve", at(180, 210));
        }
        put(&mut bench, at(180, if is_hidden { 180 } else { 120 }));
        assert!(!bench.has_ever_finished());
        bench.notify(Notice::confirmation(1, ""));
        assert_eq!(
            bench.lines("completed: put"),
            ["completed: put the block on the plate at <180, 180> (on the operator's word)"]
        );
    }
}

#[test]
fn a_false_box_on_the_hand_does_not_pick_up_what_the_hand_hides() {
    let mut bench =
        Bench::executing("pick up the block", &[("plate", ON_THE_PLATE), ("block", START), ("arm", at(60, 60))]);
    let hand = bench.add("hand", at(80, 60));
    bench.glide(1.0, 0.0, &[(2, at(170, 60)), (hand, START)]);
    bench.false_box = Some(("block", hand));
    bench.wait(0.5);
    bench.glide(0.8, 0.0, &[(2, at(168, 60)), (hand, at(160, 60))]);
    bench.wait(1.6);
    assert!(!bench.has_ever_finished());
}

#[test]
fn an_arm_that_leaves_has_let_go_though_fingers_are_still_detected() {
    let mut bench = serving();
    bench.carry(3, BLOCK, at(140, 120));
    bench.carry(3, BLOCK, ON_THE_PLATE);
    let arm = bench.add("arm", at(165, 206));
    bench.wait(2.0);
    assert!(bench.subgoal().starts_with("put"), "it is still in the hand");
    bench.glide(0.5, 0.0, &[(arm, at(165, 228))]);
    bench.wait(1.6);
    assert!(bench.subgoal().starts_with("take the die"), "{}", bench.subgoal());
}

#[test]
fn a_task_is_not_finished_on_a_tick_whose_last_frames_show_it_undone() {
    for frames in 4..18 {
        let mut bench = placing("once");
        bench.glide(2.0, 40.0, &[(BLOCK, ON_THE_PLATE)]);
        bench.wait(f64::from(frames) / 15.0);
        let ticks = bench.ticks.len();
        bench.things[BLOCK].bounds.centre = at(120, 120);
        bench.wait(3.0);
        if !bench.ticks[..ticks].iter().any(|(_, record)| record.decision.is_finished()) {
            assert!(!bench.has_ever_finished(), "after {frames} frames on the plate");
        }
    }
}
