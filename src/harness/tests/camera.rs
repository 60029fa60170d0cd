//! The camera's own motion moves the points, and no object.

use crate::{
    cups::{EMPTY, HIDING, LEFT, RIGHT, asks, hidden, named},
    drawn::{Bench, Camera},
    table::at,
};

const PLATE: usize = 2;

fn on_a_plain_table() -> Bench {
    let things = [("block", LEFT), ("die", RIGHT), ("plate", at(180, 120))];
    let mut bench = Bench::new(15.0, "pick up the block", &things);
    bench.take_the_cloth_away();
    bench.execute();
    bench
}

/// The die is under the middle one of three cups in a row, on a plain table. Then the camera is knocked.
fn knocked_on_a_plain_table(columns: i32) -> Bench {
    let things = [("die", at(100, 120)), ("cup", at(60, 120)), ("cup", at(100, 80)), ("cup", at(100, 160))];
    let mut bench = Bench::new(15.0, "find the die", &things);
    bench.take_the_cloth_away();
    bench.wait(1.0);
    bench.glide(1.0, 0.0, &[(HIDING, at(100, 120))]);
    bench.wait(2.0);
    bench.shift = at(0, columns);
    bench
}

#[test]
fn a_knock_of_the_camera_by_one_cup_moves_the_points_and_nothing_else() {
    let mut bench = hidden(15.0);
    bench.glide(1.5, 0.0, &[(EMPTY, at(100, 110))]);
    bench.wait(2.0);
    let moves = bench.lines("observed").len();
    bench.shift = at(0, -40);
    assert_eq!(named(&mut bench), "lift the cup at <100, 30>");
    assert_eq!((bench.lines("the camera moved").len(), bench.lines("observed").len()), (1, moves));
}

#[test]
fn on_a_plain_table_the_objects_show_the_cameras_motion_or_it_is_a_doubt() {
    assert_eq!(named(&mut knocked_on_a_plain_table(22)), "lift the cup at <100, 142>");
    let mut by_one_cup = knocked_on_a_plain_table(40);
    assert_eq!(named(&mut by_one_cup), "");
    assert!(asks(&by_one_cup), "{}", by_one_cup.hold());
}

#[test]
fn on_a_plain_table_things_that_are_half_hidden_show_a_knock_too() {
    let mut bench = on_a_plain_table();
    bench.add("cardboard", LEFT - at(0, 31));
    bench.add("cardboard", at(180, 88));
    bench.wait(0.5);
    bench.shift = at(0, 14);
    bench.wait(2.0);
    assert_eq!((bench.lines("the camera moved").len(), bench.lines("observed")), (1, vec![]));
}

#[test]
fn one_thing_shows_how_a_wobble_goes_on_once_the_others_are_hidden() {
    let mut bench = on_a_plain_table();
    let tilt = |bench: &mut Bench, rows: [i32; 3]| {
        for row in rows {
            bench.shift = at(row, 0);
            bench.wait(0.07);
        }
    };
    tilt(&mut bench, [7, 14, 21]);
    let first_board = bench.add("cardboard", RIGHT);
    bench.add("cardboard", at(180, 120));
    tilt(&mut bench, [14, 7, 0]);
    bench.wait(3.0);
    bench.things.truncate(first_board);
    bench.wait(3.0);
    assert_eq!((bench.subgoal(), bench.lines("observed")), ("pick up the block at <100, 70>", vec![]));
}

#[test]
fn things_that_show_again_one_by_one_show_a_knock_that_came_while_they_were_hidden() {
    let mut bench = on_a_plain_table();
    let boards = [LEFT, RIGHT, at(180, 120)].map(|place| bench.add("cardboard", place));
    bench.wait(1.0);
    bench.shift = at(0, 12);
    for board in boards {
        bench.things[board].is_there = false;
        bench.wait(0.27);
    }
    bench.wait(3.0);
    assert_eq!((bench.subgoal(), bench.lines("observed")), ("pick up the block at <100, 82>", vec![]));
}

#[test]
fn one_hand_cannot_have_moved_two_things_that_lie_apart() {
    let mut bench = on_a_plain_table();
    bench.add("cardboard", RIGHT);
    bench.add("hand", bench.things[PLATE].bounds.centre);
    bench.wait(2.0);
    bench.shift = at(0, 26);
    bench.wait(3.0);
    assert_eq!((bench.subgoal(), bench.lines("observed")), ("pick up the block at <100, 96>", vec![]));
}

#[test]
fn an_execution_that_begins_on_a_repeated_frame_has_each_cup_where_it_was_last_seen() {
    let mut bench = hidden(15.0);
    let finger = bench.add("finger", at(30, 70));
    bench.carry(finger, HIDING, at(170, 70));
    bench.camera = Camera::Frozen;
    bench.start_execution();
    bench.wait(0.3);
    assert_eq!(bench.subgoal(), "lift the cup at <170, 70>");
}

#[test]
fn a_hand_that_moves_one_thing_during_a_wobble_does_not_skew_the_cameras_motion() {
    let things = [("block", at(100, 40)), ("die", at(100, 100)), ("bowl", at(100, 170)), ("hand", at(82, 170))];
    let mut bench = Bench::new(15.0, "pick up the block", &[things.as_slice(), &[("plate", at(220, 40))]].concat());
    bench.take_the_cloth_away();
    bench.execute();
    bench.add("cardboard", at(220, 40));
    for frame in 1..=8 {
        bench.shift = at(3 * frame, 0);
        bench.glide(0.07, 0.0, &[(2, at(100, 170 - frame)), (3, at(82, 170 - frame))]);
    }
    bench.wait(2.0);
    let plate = bench.ticks.last().unwrap().0.tracks.iter().find(|it| it.class == "plate").unwrap();
    assert!(plate.rest.distance(at(244, 40).into()) <= 1.0, "{}", plate.rest);
}

#[test]
fn two_cups_that_stand_one_place_further_after_lost_frames_do_not_show_that_the_camera_has_moved() {
    let things = [("die", at(200, 200)), ("cup", at(100, 40)), ("cup", at(100, 120))];
    let mut bench = Bench::new(15.0, "pick up the die", &things);
    bench.things[0].is_there = false;
    bench.take_the_cloth_away();
    bench.wait(2.0);
    bench.camera = Camera::Silent;
    bench.glide(2.0, 0.0, &[(1, at(100, 80)), (2, at(100, 160))]);
    bench.camera = Camera::Working;
    bench.wait(3.0);
    assert_eq!(bench.lines("the camera moved"), [] as [&str; 0]);
}

#[test]
fn a_look_alike_shows_how_a_wobble_goes_on_if_what_is_half_hidden_goes_along() {
    let things = [("block", LEFT), ("block", RIGHT), ("plate", at(180, 120))];
    let mut bench = Bench::new(15.0, "pick up the block", &things);
    bench.take_the_cloth_away();
    bench.execute();
    for (frame, row) in [7, 14, 21, 21, 21, 14, 7, 0].into_iter().enumerate() {
        if frame == 3 {
            bench.add("cardboard", RIGHT);
            bench.add("cardboard", at(180, 86));
        }
        bench.shift = at(row, 0);
        bench.wait(0.07);
    }
    bench.wait(3.0);
    let tracks = &bench.ticks.last().unwrap().0.tracks;
    assert_eq!(
        tracks.iter().map(|it| (it.rest.row, it.trips.len())).collect::<Vec<_>>(),
        [(100, 0), (100, 0), (180, 0)]
    );
}

#[test]
fn a_box_that_is_a_little_off_does_not_make_what_a_hand_moves_the_cameras_motion() {
    let mut bench = Bench::new(15.0, "lift a cup", &[("cup", LEFT), ("cup", RIGHT), ("hand", RIGHT - at(19, 0))]);
    bench.take_the_cloth_away();
    bench.execute();
    bench.things[0].bounds.centre.row -= 3.0;
    bench.glide(1.0, 0.0, &[(1, RIGHT - at(30, 0)), (2, RIGHT - at(49, 0))]);
    bench.wait(2.0);
    assert_eq!(bench.ticks.last().unwrap().0.camera.moved_at, None);
}
