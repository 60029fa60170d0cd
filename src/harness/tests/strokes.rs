use std::f32::consts::PI;

use gamma_world::geometry::Point;

use crate::table::{Table, Thing, at, blob, pack};

const RETRACE: &str = "watch the video carefully, then use the stick attached to the robot to retrace the same pattern";
const ROUTE: &str = "watch the video carefully, then use the stick attached to the robot to navigate around the sticks \
                     on the table, following the same path";
const MOVE: &str = "watch the video carefully, then move the cube to the target in the same manner as before";

fn touch(table: &mut Table, disc: usize) {
    table.move_hand(table.things[disc].point, 0.07);
    table.blobs = vec![blob("light", table.hand, 12.0, 0.9)];
    table.wait_ticks(1);
}

fn plan(table: &Table) -> Vec<&str> {
    [table.subgoal()].into_iter().chain(table.last().decision.remaining.iter().map(|it| &*it.text)).collect()
}

#[test]
fn marks_are_retraced_in_the_order_in_which_they_lit_even_if_the_writer_is_silent() {
    let discs = [at(83, 103), at(83, 128), at(83, 152), at(103, 128), at(52, 200)].map(|point| ("disc", point));
    let mut table = Table::new(pack(), RETRACE, &discs);
    table.set_writer(false);
    (table.hand, table.blobs) = (discs[0].1, vec![blob("light", discs[0].1, 12.0, 0.9)]);
    table.wait(2);
    [1, 2, 3].into_iter().for_each(|disc| touch(&mut table, disc));
    table.blobs = vec![blob("light", discs[4].1, 12.0, 0.9)];
    table.wait_ticks(1);
    table.blobs.clear();
    table.execute();
    assert_eq!(plan(&table), ["move left", "move left", "move forward-right"]);

    table.set_writer(true);
    touch(&mut table, 3);
    assert_eq!(plan(&table).len(), 3, "another disc completes nothing");
    touch(&mut table, 1);
    assert_eq!(plan(&table), ["move left", "move forward-right"]);
}

#[test]
fn a_strokes_side_and_sense_are_read_wherever_the_tip_is_lost_for_two_frames() {
    let cases = [(-1.0, -1.0, "left", "clockwise"), (-1.0, 1.0, "left", "counterclockwise")];
    let mirrored = [(1.0, 1.0, "right", "clockwise"), (1.0, -1.0, "right", "counterclockwise")];
    for (from, by, side, sense) in cases.into_iter().chain(mirrored) {
        for (lost, delay) in (2..6).flat_map(|lost| (1..=4).map(move |delay| (lost, delay))) {
            let things = [("disc", at(90, 108)), ("disc", at(90, 148)), ("post", at(90, 128))];
            let mut table = Table::new(pack(), ROUTE, &things);
            for frame in [0_u8].repeat(delay).into_iter().chain(1..=9) {
                let angle = PI * f32::from(frame) / 9.0;
                table.hand = at(90, 128) + Point { row: by * angle.sin(), col: from * angle.cos() } * 20.0;
                table.hand_is_visible = !(lost..lost + 2).contains(&frame);
                table.wait(1);
            }
            table.execute();
            assert_eq!(
                plan(&table),
                [format!("move to the nearest {side} target by circling around the stick {sense}")]
            );
        }
    }
}

#[test]
fn a_cube_that_grows_as_it_goes_up_the_picture_was_carried_and_one_that_shrinks_was_pushed() {
    for (growth, first_step) in [(1.0, "Pick up the cube"), (-0.2, "Close the gripper and push")] {
        let mut table = Table::new(pack(), MOVE, &[("target", at(70, 128))]);
        for frame in [0_u8; 5].into_iter().chain(1..=10).chain([10; 4]) {
            table.hand = at(120 - 5 * i32::from(frame), 128);
            table.blobs = vec![blob("red cube", table.hand, 14.0 + growth * f32::from(frame), 0.9)];
            table.wait(1);
        }
        table.execute();
        assert!(table.subgoal().starts_with(first_step), "{}", table.subgoal());
    }
}

#[test]
fn a_peg_is_inserted_by_the_end_and_from_the_side_that_were_shown() {
    let instruction = "watch the video carefully, then grasp the same peg at the same end and insert it into the same \
                       side of the box as in the video";
    for (end, col, which, side) in [(0, 150, "near", "left"), (1, 106, "far", "right")] {
        let things = [("peg end", at(130, 80)), ("peg end", at(143, 80)), ("box", at(90, 128))];
        let mut table = Table::new(pack(), instruction, &things);
        table.wait(1);
        table.pick(end);
        table.move_hand(at(90, 2 * col - 128), 0.1);
        table.move_hand(at(90, col), 0.1);
        (table.things[end].is_visible, table.hand) = (false, at(20, 128));
        table.things.push(Thing { class: "peg end", point: things[end].1, is_visible: true });
        table.execute();
        let pick = format!("Pick up the peg by grasping the {which} end at <{}, 80>", 130 + 13 * end);
        assert_eq!(plan(&table), [pick, format!("Insert the peg from the {side} side at <90, 128>")]);
    }
}

#[test]
fn a_light_counts_on_a_disc_that_was_half_hidden_at_first() {
    let mut table = Table::new(pack(), RETRACE, &[("disc", at(83, 103))]);
    let arm = blob("arm", at(60, 128), 80.0, 0.9);
    table.blobs = vec![arm.clone(), blob("light", at(83, 103), 12.0, 0.9), blob("disc", at(87, 128), 6.0, 0.9)];
    table.hand = at(83, 103);
    table.wait(2);
    table.blobs = vec![arm, blob("disc", at(83, 128), 10.0, 0.9)];
    table.move_hand(at(83, 128), 0.07);
    table.blobs.push(blob("light", at(83, 128), 12.0, 0.9));
    table.wait_ticks(1);
    assert_eq!(table.lines("demo showed: touch").len(), 2);
}
