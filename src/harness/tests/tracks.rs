use gamma_world::{
    geometry::Point,
    window::{Detection, Presence},
};

use crate::table::{PLACE_THRICE, Table, Thing, UNMASK, at, blob, pack};

#[test]
fn a_cube_goes_where_its_container_goes() {
    for (swaps, col) in [(1, 170), (2, 80), (3, 170)] {
        let mut table = Table::with_covered_cubes();
        (0..swaps).for_each(|_| table.swap(2, 3, 30.0));
        table.execute();
        assert_eq!(table.subgoal(), format!("pick up the container at <120, {col}> that hides the red cube"));
    }
}

#[test]
fn containers_that_pass_close_by_keep_their_identity() {
    let mut table = Table::with_covered_cubes();
    table.swap(2, 3, 6.0);
    table.execute();
    assert_eq!(table.subgoal(), "pick up the container at <120, 170> that hides the red cube");
}

#[test]
fn an_object_behind_the_hand_is_occluded_and_one_in_plain_view_is_gone() {
    let mut table = Table::for_placing();
    table.move_hand(at(120, 60), 0.2);
    (table.things[0].is_visible, table.things[2].is_visible) = (false, false);
    table.wait_ticks(2);
    let presences: Vec<_> = table.ticks.last().unwrap().0.tracks.iter().map(|it| (&*it.class, it.presence)).collect();
    assert_eq!(presences, [("red cube", Presence::Occluded), ("button", Presence::Gone), ("target", Presence::Seen)]);
    assert_eq!(table.lines("observed"), ["observed: the button at <70, 120> is gone"]);
}

#[test]
fn two_cubes_that_are_detected_as_one_both_stay_where_they_stand() {
    let mut table = Table::new(pack(), PLACE_THRICE, &[("red cube", at(120, 80)), ("red cube", at(127, 87))]);
    table.wait(5);
    let before = table.ticks.last().unwrap().0.tracks.clone();
    table.things.clear();
    table.blobs.push(Detection {
        class: "red cube".into(),
        score: 0.9,
        row: 123.5,
        col: 83.5,
        height: 19.0,
        width: 19.0,
    });
    table.wait_ticks(3);
    assert_eq!(table.ticks.last().unwrap().0.tracks, before);
}

#[test]
fn a_lift_is_shown_even_if_the_fingers_hide_most_of_the_cube() {
    let mut table = Table::new(pack(), PLACE_THRICE, &[("red cube", at(120, 80))]);
    table.move_hand(at(120, 80), 0.02);
    table.wait(2);
    for (hand, lower_edge) in [(115, 117), (110, 113), (106, 112), (106, 112)] {
        (table.hand, table.things[0].point) = (at(hand, 80), at(lower_edge, 80));
        table.wait(1);
    }
    table.wait_ticks(1);
    assert_eq!(table.lines("demo showed"), ["demo showed: pick up the cube at <120, 80>"]);
}

#[test]
fn a_demonstrated_cube_is_known_again_after_a_swap() {
    let instruction = "watch the video carefully, then pick up the same cube that was previously picked up again, \
                       finally press the button to stop";
    let mut table = Table::new(pack(), instruction, &[("red cube", at(120, 80)), ("red cube", at(120, 150))]);
    table.wait(1);
    table.pick(1);
    table.place(at(120, 150));
    table.swap(0, 1, 24.0);
    table.execute();
    assert_eq!(table.lines("demo showed: pick"), ["demo showed: pick up the cube at <120, 150>"]);
    assert_eq!(table.subgoal(), "pick up the correct cube at <120, 80> for the first time");
}

#[test]
fn a_cover_that_is_let_go_stays_behind_when_the_hand_darts_to_its_neighbour() {
    let mut table = Table::with_covered_cubes();
    table.grasp(2);
    table.move_hand(at(120, 125), 0.02);
    table.wait(2);
    table.hand = at(120, 170);
    table.wait(8);
    table.execute();
    assert_eq!(table.subgoal(), "pick up the container at <120, 125> that hides the red cube");
}

#[test]
fn a_faint_box_on_the_arm_is_no_new_object_and_draws_no_button_away() {
    for (score, buttons) in [(0.5, vec![at(70, 120)]), (0.9, vec![at(70, 150)])] {
        let mut table = Table::for_placing();
        table.things[2].is_visible = false;
        table.blobs = vec![blob("arm", at(60, 135), 60.0, 0.9), blob("button", at(70, 150), 24.0, score)];
        table.wait_ticks(2);
        let tracks = table.ticks.last().unwrap().0.tracks.iter().filter(|it| it.class == "button");
        assert_eq!(tracks.map(|it| it.point.into()).collect::<Vec<Point>>(), buttons);
    }
}

#[test]
fn a_cover_is_not_named_while_the_covers_still_move() {
    let instruction = "first press the button, then pick up the container hiding the red cube";
    let mut table = Table::new(pack(), instruction, &[("red cube", at(120, 80)), ("button", at(70, 120))]);
    table.execute();
    table.things[0].is_visible = false;
    table.things.push(Thing { class: "container", point: at(120, 80), is_visible: true });
    table.wait_ticks(2);
    for frame in 1..=8 {
        table.things[2].point = at(120 + 8 * frame, 80);
        (table.hand, table.height) = (at(70, 120), if frame == 7 { 0.03 } else { 0.2 });
        table.wait(1);
    }
    assert_eq!(table.hold(), "a container is still moving");
    table.wait_ticks(1);
    assert_eq!(table.subgoal(), "pick up the container at <184, 80> that hides the red cube");
}

#[test]
fn from_pixels_a_cube_that_vanishes_from_a_still_hand_has_been_let_go() {
    let instruction = "put one red cube into the bin, then press the button to stop";
    let things = [("red cube", at(120, 60)), ("bin", at(140, 180)), ("button", at(70, 120))];
    let mut table = Table::new(pack(), instruction, &things);
    table.reports_state = false;
    table.execute();
    table.pick(0);
    table.move_hand(at(100, 180), 0.2);
    table.wait_ticks(2);
    assert_eq!(table.subgoal(), "put it into the bin at <140, 180>");
    table.things[0].is_visible = false;
    table.wait_ticks(1);
    table.move_hand(at(20, 128), 0.2);
    table.wait_ticks(1);
    assert_eq!(table.subgoal(), "press the button at <70, 120>");
}

#[test]
fn a_cube_that_lands_beside_the_bin_is_not_in_it() {
    let instruction = "put one red cube into the bin, then press the button to stop";
    let things = [("red cube", at(120, 60)), ("bin", at(140, 180)), ("button", at(70, 120))];
    let mut table = Table::new(pack(), instruction, &things);
    table.execute();
    table.pick(0);
    table.place(at(140, 160));
    table.wait_ticks(4);
    assert_eq!(table.subgoal(), "pick up the first red cube at <140, 160>");
}

#[test]
fn a_target_that_comes_to_where_the_cube_once_lay_was_never_placed_on() {
    let instruction = "watch the video carefully and place the red cube on the first target where it was placed";
    let mut table =
        Table::new(pack(), instruction, &[("red cube", at(60, 60)), ("target", at(140, 80)), ("target", at(140, 170))]);
    table.wait(1);
    for place in [at(140, 80), at(60, 120)] {
        table.pick(0);
        table.place(place);
        table.wait_ticks(1);
    }
    table.swap(1, 2, 30.0);
    table.wait_ticks(2);
    assert_eq!(table.lines("demo showed: drop the cube onto"), ["demo showed: drop the cube onto target at <140, 80>"]);
}

#[test]
fn one_stray_box_does_not_lead_a_track_onto_its_neighbour() {
    let mut table = Table::new(pack(), PLACE_THRICE, &[("red cube", at(114, 190)), ("red cube", at(128, 190))]);
    table.wait(5);
    table.things[0].point = at(121, 190);
    table.wait(1);
    table.things[0].is_visible = false;
    table.things[1].point = at(130, 190);
    table.wait(1);
    table.things[1].point = at(132, 190);
    table.wait_ticks(2);
    let tracks = &table.ticks.last().unwrap().0.tracks;
    let seen: Vec<_> = tracks.iter().filter(|it| it.presence == Presence::Seen).map(|it| it.id).collect();
    assert_eq!(seen, [2]);
}

#[test]
fn a_cube_that_is_let_go_is_the_one_that_falls_and_not_the_one_that_the_hand_hid() {
    let instruction = "put one red cube into the bin, then press the button to stop";
    let things = [("red cube", at(120, 60)), ("bin", at(140, 180)), ("button", at(70, 120))];
    let mut table = Table::new(pack(), instruction, &things);
    table.execute();
    table.pick(0);
    table.move_hand(at(110, 180), 0.2);
    table.wait_ticks(2);
    table.things[0].point = at(125, 180);
    table.things.push(Thing { class: "red cube", point: at(110, 169), is_visible: true });
    table.let_go();
    table.things[0].point = at(140, 180);
    table.move_hand(at(20, 128), 0.2);
    table.wait_ticks(2);
    assert_eq!(table.subgoal(), "press the button at <70, 120>");
}

#[test]
fn a_cube_that_has_fallen_out_of_sight_does_not_take_the_box_of_the_next() {
    let instruction = "put two red cubes into the bin, then press the button to stop";
    let things = [("red cube", at(120, 60)), ("red cube", at(160, 60)), ("bin", at(160, 180)), ("button", at(70, 120))];
    let mut table = Table::new(pack(), instruction, &things);
    table.execute();
    for (cube, row) in [(0, 118), (1, 130)] {
        table.pick(cube);
        table.move_hand(at(110, 180), 0.2);
        table.wait_ticks(2);
        (table.things[cube].point, table.width) = (at(row, 180), 0.08);
        table.wait(1);
        table.things[cube].is_visible = false;
        table.let_go();
        table.move_hand(at(20, 128), 0.2);
        table.wait_ticks(1);
    }
    let cubes = table.ticks.last().unwrap().0.tracks.iter().filter(|it| it.class == "red cube");
    assert_eq!(cubes.map(|it| it.point.row).collect::<Vec<_>>(), [118, 130]);
}

#[test]
fn tracking_frames_as_they_come_gives_the_same_windows() {
    for reports_state in [true, false] {
        let [at_the_end, ahead] = [false, true].map(|tracks_ahead| {
            let things = [("red cube", at(120, 80)), ("container", at(120, 170)), ("container", at(60, 60))];
            let mut table = Table::new(pack(), UNMASK, &things);
            (table.tracks_ahead, table.reports_state) = (tracks_ahead, reports_state);
            table.swap(1, 2, 30.0);
            table.execute();
            table.pick(0);
            table.place(at(180, 100));
            table.wait_ticks(2);
            table.ticks.iter().map(|(window, _)| window.clone()).collect::<Vec<_>>()
        });
        assert!(ahead.len() > 8 && ahead == at_the_end);
    }
}
