//! Which cup hides the die: gamma follows it, and is led astray by nothing.

use gamma_world::window::Presence;

use crate::{
    cups::{DIE, EMPTY, HIDING, LEFT, RIGHT, asks, hidden, named, swap},
    drawn::{Bench, Camera, FINISHED},
    table::at,
};

#[test]
fn a_swap_is_followed_at_any_speed_that_the_camera_shows() {
    for (rate, seconds) in [(5.0, 2.0), (15.0, 0.6), (30.0, 0.35), (30.0, 6.0)] {
        let mut bench = hidden(rate);
        swap(&mut bench, seconds);
        assert_eq!(named(&mut bench), "lift the cup at <100, 170>", "{seconds} s at {rate} Hz");
    }
}

#[test]
fn a_cup_that_passes_in_front_takes_nothing_with_it() {
    let mut bench = hidden(15.0);
    bench.glide(1.0, 0.0, &[(EMPTY, at(112, 130))]);
    bench.glide(3.0, 0.0, &[(EMPTY, at(112, 20))]);
    assert_eq!(named(&mut bench), "lift the cup at <100, 70>");
}

#[test]
fn a_false_box_on_another_cup_does_not_move_what_is_hidden() {
    let mut bench = hidden(15.0);
    let likeness = bench.add("die", RIGHT);
    bench.wait(0.4);
    bench.things[likeness].is_there = false;
    assert_eq!(named(&mut bench), "lift the cup at <100, 70>");
}

#[test]
fn a_cup_on_a_place_that_was_seen_empty_hides_nothing() {
    let mut bench = Bench::new(15.0, "find the die", &[("die", LEFT), ("cup", at(60, 30))]);
    bench.wait(1.0);
    bench.things[DIE].is_there = false;
    bench.wait(1.5);
    bench.glide(1.0, 0.0, &[(HIDING, LEFT)]);
    assert_eq!(named(&mut bench), "");
}

#[test]
fn a_cup_under_a_larger_cup_goes_with_it() {
    let mut bench = hidden(15.0);
    bench.things[EMPTY].bounds = bench.things[EMPTY].bounds.grown(6.0);
    bench.wait(1.0);
    bench.glide(2.0, 0.0, &[(EMPTY, LEFT)]);
    bench.wait(1.5);
    bench.things[HIDING].is_there = false;
    bench.glide(2.0, 0.0, &[(EMPTY, at(180, 200))]);
    assert_eq!(named(&mut bench), "lift the cup at <180, 200>");
}

#[test]
fn a_lift_that_shows_the_hidden_thing_finishes_the_task() {
    let mut bench = hidden(15.0);
    named(&mut bench);
    bench.things[DIE].is_there = true;
    let hand = bench.add("hand", at(20, 120));
    bench.carry(hand, HIDING, at(50, 70));
    bench.wait(1.6);
    assert_eq!(bench.subgoal(), FINISHED);
}

#[test]
fn a_lift_that_shows_another_thing_or_none_is_retracted_and_is_no_success() {
    for shows_a_block in [true, false] {
        let mut bench = hidden(15.0);
        named(&mut bench);
        (bench.things[DIE].class, bench.things[DIE].is_there) = ("block", shows_a_block);
        let hand = bench.add("hand", at(20, 120));
        bench.carry(hand, HIDING, at(50, 70));
        bench.wait(1.6);
        assert_eq!(bench.lines("retracted"), ["retracted: the die was not under the cup at <100, 70>"]);
        assert!(!bench.has_ever_finished() && !bench.hold().is_empty(), "{}", bench.subgoal());
    }
}

#[test]
fn of_things_that_are_alike_the_step_follows_the_one_that_the_hand_takes() {
    for (taken, goal) in [(0, at(50, 70)), (1, at(50, 170))] {
        let mut bench = Bench::executing("pick up the die", &[("die", LEFT), ("die", RIGHT), ("hand", at(20, 120))]);
        bench.carry(2, taken, goal);
        bench.wait(0.8);
        assert_eq!(bench.lines("completed"), [format!("completed: pick up the die at <100, {}>", goal.col)]);
    }
}

#[test]
fn a_cup_that_is_slid_with_what_it_hides_is_not_lifted() {
    let mut bench = hidden(15.0);
    named(&mut bench);
    let hand = bench.add("hand", at(20, 120));
    bench.carry(hand, HIDING, at(140, 110));
    bench.wait(1.0);
    bench.glide(1.0, 0.0, &[(hand, at(20, 120))]);
    bench.wait(3.0);
    assert_eq!(bench.subgoal(), "lift the cup at <140, 110>");
}

#[test]
fn a_hidden_thing_that_turns_up_elsewhere_ends_the_step_that_lifts_its_cover() {
    let mut bench = hidden(15.0);
    named(&mut bench);
    (bench.things[DIE].bounds.centre, bench.things[DIE].is_there) = (RIGHT, true);
    bench.glide(1.0, 0.0, &[(EMPTY, at(40, 170))]);
    bench.wait(1.6);
    assert_eq!(bench.lines("retracted"), ["retracted: the die was not under the cup at <100, 70>"]);
    assert_eq!(bench.hold(), "the bank shows nothing over the die");
}

#[test]
fn a_short_false_box_where_another_cup_has_been_does_not_move_what_is_hidden() {
    let mut bench = hidden(15.0);
    bench.glide(0.4, 0.0, &[(EMPTY, RIGHT + at(24, 0))]);
    let likeness = bench.add("die", RIGHT);
    bench.wait(0.35);
    bench.things[likeness].is_there = false;
    assert_eq!(named(&mut bench), "lift the cup at <100, 70>");
    assert_eq!(bench.lines("retracted"), [""; 0]);
}

#[test]
fn a_short_false_box_is_not_the_touched_thing_that_a_sleeve_hides() {
    let mut bench =
        Bench::new(15.0, "pick up the block", &[("block", LEFT), ("hand", LEFT - at(15, 0)), ("plate", RIGHT)]);
    bench.wait(1.0);
    bench.add("cardboard", LEFT);
    bench.wait(0.5);
    let likeness = bench.add("block", at(200, 200));
    bench.wait(0.35);
    bench.things[likeness].is_there = false;
    bench.execute();
    assert!(bench.cited().unwrap().distance(LEFT.into()) <= 2.0, "{}", bench.subgoal());
}

#[test]
fn a_false_box_where_its_cup_has_just_stood_leaves_a_thing_under_that_cup() {
    let mut bench = hidden(15.0);
    bench.wait(0.3);
    bench.glide(0.4, 0.0, &[(HIDING, LEFT + at(40, 0))]);
    let likeness = bench.add("die", LEFT);
    bench.wait(0.3);
    bench.things[likeness].is_there = false;
    bench.wait(2.0);
    bench.camera = Camera::Frozen;
    bench.wait(2.0);
    bench.camera = Camera::Working;
    assert_eq!(named(&mut bench), "");
    assert!(asks(&bench), "{}", bench.hold());
}

#[test]
fn a_false_box_in_the_executions_first_frame_uncovers_nothing() {
    let mut bench = hidden(15.0);
    bench.add("die", at(200, 200));
    bench.start_execution();
    bench.wait(0.2);
    bench.things.pop();
    bench.wait(1.6);
    assert_eq!((bench.subgoal(), bench.lines("retracted")), ("lift the cup at <100, 70>", vec![]));
}

#[test]
fn a_false_box_in_place_of_a_cups_own_does_not_uncover_what_it_hides() {
    let mut bench = hidden(15.0);
    let likeness = bench.add("die", LEFT);
    bench.things[HIDING].is_detected = false;
    bench.wait(0.2);
    bench.start_execution();
    bench.wait(0.15);
    bench.things[likeness].is_there = false;
    bench.things[HIDING].is_detected = true;
    bench.wait(1.6);
    assert_eq!(bench.lines("execution phase"), ["execution phase begins — scene: cup at <100, 70>, cup at <100, 170>"]);
}

#[test]
fn a_cup_that_comes_in_at_another_edge_does_not_inherit_what_the_one_that_left_hid() {
    let mut bench = hidden(15.0);
    bench.glide(1.0, 0.0, &[(HIDING, at(LEFT.row as i32, -40))]);
    let other = bench.add("cup", at(40, 300));
    bench.glide(1.0, 0.0, &[(other, at(40, 200))]);
    assert_eq!(named(&mut bench), "");
}

#[test]
fn a_cup_that_is_lost_on_its_way_does_not_take_the_faint_box_of_one_that_stands() {
    let mut bench =
        Bench::executing("lift a cup", &[("cup", at(100, 40)), ("cup", at(100, 160)), ("die", at(200, 40))]);
    bench.glide(1.0, 0.0, &[(0, at(100, 130))]);
    bench.things[0].is_there = false;
    bench.faint_class = Some("cup");
    bench.wait(2.0);
    let tracks = &bench.ticks.last().unwrap().0.tracks;
    assert_eq!(tracks.iter().filter(|it| it.class == "cup" && it.presence == Presence::Seen).count(), 1);
}
