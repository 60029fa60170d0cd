//! A thing is gone only if the bench shows in its place.

use gamma_world::{
    geometry::{Bounds, Point},
    window::Presence,
};

use crate::{
    cups::{HIDING, RIGHT, hidden},
    drawn::{Bench, Drawn},
    table::at,
};

const PLACE: Point = Point { row: 180.0, col: 60.0 };
const ELSEWHERE: Point = Point { row: 60.0, col: 180.0 };

fn gone(bench: &Bench) -> Vec<&str> {
    bench.lines("observed").into_iter().filter(|line| line.ends_with("is gone")).collect()
}

#[test]
fn cardboard_of_nearly_the_tables_colour_is_not_the_table() {
    let mut bench = Bench::new(15.0, "pick up the block", &[("plate", ELSEWHERE), ("block", PLACE)]);
    bench.take_the_cloth_away();
    bench.execute();
    bench.add("cardboard", PLACE);
    bench.wait(6.0);
    assert_eq!(gone(&bench), [""; 0]);
}

#[test]
fn a_sleeve_in_the_first_frame_is_not_the_bench_for_ever() {
    let mut bench =
        Bench::new(15.0, "pick up the block", &[("block", ELSEWHERE), ("sleeve", PLACE), ("plate", at(30, 30))]);
    bench.take_the_cloth_away();
    bench.wait(0.3);
    bench.things[1].is_there = false;
    bench.execute();
    bench.wait(3.0);
    bench.glide(1.5, 0.0, &[(0, PLACE)]);
    bench.things[0].is_there = false;
    bench.wait(2.0);
    assert_eq!(gone(&bench).len(), 1);
}

#[test]
fn what_is_hidden_on_its_way_as_the_execution_begins_is_neither_gone_nor_where_it_was() {
    let mut bench = Bench::new(15.0, "pick up the block", &[("plate", ELSEWHERE), ("block", at(180, 200))]);
    bench.wait(1.0);
    bench.add("sleeve", PLACE);
    bench.glide(1.5, 0.0, &[(1, PLACE)]);
    bench.execute();
    assert_eq!(gone(&bench), [""; 0]);
    assert_eq!(bench.lines("execution phase"), ["execution phase begins — scene: plate at <60, 180>"]);
}

#[test]
fn a_second_class_for_a_known_thing_is_no_new_thing() {
    let mut bench = Bench::executing("pick up the block", &[("plate", ELSEWHERE), ("block", PLACE)]);
    bench.false_box = Some(("bowl", 0));
    bench.wait(3.0);
    assert_eq!(bench.lines("observed"), [""; 0]);
}

#[test]
fn a_box_round_a_known_thing_and_the_fingers_at_it_is_a_new_thing_only_once_it_stands_alone() {
    let mut bench = Bench::executing("pick up the block", &[("plate", ELSEWHERE), ("block", PLACE)]);
    let fingers = Bounds { centre: PLACE, height: 20.0, width: 22.0 };
    bench.things.insert(1, Drawn { class: "fingers", bounds: fingers, is_there: true, is_detected: false });
    bench.false_box = Some(("cup", 1));
    for _ in 0..3 {
        bench.wait(1.0);
        // The detector misses the block for a moment.
        bench.things[2].is_detected = false;
        bench.wait(0.2);
        bench.things[2].is_detected = true;
    }
    assert_eq!(bench.lines("observed"), [""; 0]);

    bench.glide(0.5, 0.0, &[(1, PLACE + at(0, 60))]);
    bench.wait(2.0);
    assert_eq!(bench.lines("observed: a cup appeared").len(), 1);
}

#[test]
fn a_fixture_that_shows_up_under_a_known_thing_is_a_new_thing() {
    let mut bench = Bench::executing("pick up the block", &[("block", PLACE)]);
    let pad = Bounds { centre: PLACE, height: 20.0, width: 22.0 };
    bench.things.insert(0, Drawn { class: "plate", bounds: pad, is_there: true, is_detected: true });
    bench.wait(2.0);
    assert_eq!(bench.lines("observed: a plate appeared").len(), 1);
}

#[test]
fn what_is_knocked_behind_something_is_asked_for_where_it_was_last_seen() {
    let mut bench = Bench::executing("pick up the block", &[("plate", ELSEWHERE), ("block", at(180, 160))]);
    bench.add("cardboard", PLACE);
    bench.glide(0.8, 0.0, &[(1, PLACE + at(0, 20))]);
    bench.wait(1.6);
    assert!(bench.cited().unwrap().distance((PLACE + at(0, 30)).into()) <= 10.0, "{}", bench.subgoal());
}

#[test]
fn a_short_false_box_does_not_bring_back_what_is_gone() {
    let mut bench = Bench::executing("pick up the block", &[("block", at(100, 70)), ("plate", at(180, 200))]);
    bench.things[0].is_there = false;
    bench.wait(2.0);
    let likeness = bench.add("block", at(60, 180));
    bench.wait(0.35);
    bench.add("cardboard", bench.things[likeness].bounds.centre);
    bench.wait(2.0);
    assert_eq!((gone(&bench).len(), bench.subgoal()), (1, "pick up the block at <100, 70>"));
    assert_eq!(bench.ticks.last().unwrap().0.tracks[0].presence, Presence::Gone);
}

#[test]
fn a_knocked_thing_that_one_frame_boxes_twice_is_still_one_thing() {
    let mut bench = Bench::executing("pick up the block", &[("block", at(100, 70)), ("plate", at(180, 200))]);
    bench.things[0].bounds.centre = at(100, 106);
    let blur = bench.add("block", at(100, 82));
    bench.wait(0.07);
    bench.things[blur].is_there = false;
    bench.wait(3.0);
    assert_eq!(bench.lines("observed"), ["observed: the block moved from <100, 70> to <100, 106>"]);
}

#[test]
fn what_a_hand_may_have_carried_on_unseen_is_not_asked_for_at_a_look_alikes_point() {
    let mut bench = hidden(15.0);
    bench.add("arm", at(100, 128));
    let finger = bench.add("finger", at(30, 70));
    bench.execute();
    bench.carry(finger, HIDING, at(100, 128));
    bench.glide(1.0, 0.0, &[(finger, RIGHT - at(19, 0))]);
    bench.wait(1.6);
    assert_eq!(bench.subgoal(), "lift the cup at <100, 70>");
}
