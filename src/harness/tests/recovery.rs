//! Missed grasps, drops, lost identity, and subgoals in words.

use gamma_bank::line::Source;
use gamma_harness::decision::Hold;
use gamma_tasks::describing::Flip;
use gamma_world::window::{Notice, NoticeKind};

use crate::table::{Table, Thing, at, blob, pack};

const REPICK: &str = "watch the video carefully, then pick up the same cube that was previously picked up again, finally press the button to stop";

#[test]
fn a_missed_grasp_is_written_once_and_is_no_progress() {
    let mut table = Table::for_placing();
    let first = table.subgoal().to_owned();
    table.move_hand(at(120, 70), 0.02);
    table.close_fingers();
    table.wait_ticks(4);
    assert_eq!(table.lines("missed"), ["missed: the red cube at <120, 60> was not grasped"]);
    assert_eq!((table.subgoal(), table.lines("completed").len()), (&*first, 0));

    table.pick(0);
    table.wait_ticks(2);
    assert_eq!(table.lines("completed").len(), 1);
}

#[test]
fn what_is_hidden_and_missed_where_it_was_last_seen_holds_until_it_shows() {
    let mut table = Table::for_placing();
    table.blobs.push(blob("arm", at(120, 110), 50.0, 0.9));
    for _ in 0..4 {
        table.things[0].point.col += 8.0;
        table.wait(1);
    }
    table.things[0].is_visible = false;
    table.wait_ticks(2);
    assert_eq!(table.hold(), "");

    table.close_fingers();
    table.wait_ticks(2);
    assert_eq!(table.hold(), "the red cube is hidden, and is not where it was last seen; bring it into view");

    table.blobs.clear();
    table.things[0] = Thing { class: "red cube", point: at(120, 115), is_visible: true };
    table.wait_ticks(4);
    assert_eq!((table.hold(), table.subgoal().ends_with("<120, 115> for the first time")), ("", true));
}

#[test]
fn empty_fingers_are_not_sent_to_a_place_that_is_seen_empty() {
    let mut table = Table::for_placing();
    let first = table.subgoal().to_owned();
    table.things[0].is_visible = false;
    table.wait_ticks(2);
    let mut holds = table.ticks.iter().filter_map(|(_, record)| record.decision.hold.as_ref());
    assert_eq!(holds.next().unwrap().reason(), "the red cube is gone from its place; bring it into view");
    assert_eq!(table.hold(), "the bank shows no red cube");

    table.things[0].is_visible = true;
    table.wait_ticks(2);
    assert_eq!((table.hold(), table.subgoal()), ("", &*first));
}

#[test]
fn misses_past_the_budget_end_the_episode() {
    let mut table = Table::for_placing();
    table.wait_ticks(2);
    for _ in 0..3 {
        assert!(!table.last().decision.has_given_up());
        table.close_fingers();
        table.wait_ticks(2);
    }
    let mut decisions = table.ticks.iter().map(|(_, it)| &it.decision);
    assert!(
        decisions.any(
            |it| matches!(&it.hold, Some(Hold::GivenUp { reason }) if reason.contains("missed or dropped 3 times"))
        ),
        "{:?}",
        table.lines("missed")
    );
}

#[test]
fn fingers_that_close_to_press_a_button_miss_nothing() {
    let mut table = Table::new(
        pack(),
        "first press the button, then pick up the container hiding the red cube",
        &[("button", at(70, 120))],
    );
    table.execute();
    table.close_fingers();
    table.wait_ticks(2);
    assert!(table.subgoal().starts_with("press") && table.lines("missed").is_empty());
}

#[test]
fn an_object_that_slips_or_is_put_elsewhere_brings_its_step_back() {
    let mishaps: [fn(&mut Table); 2] = [Table::close_fingers, |table| table.place(table.hand)];
    for mishap in mishaps {
        let mut table = Table::for_placing();
        table.pick(0);
        table.wait_ticks(2);
        table.move_hand(at(170, 90), 0.1);
        assert!(table.subgoal().starts_with("place"));
        mishap(&mut table);
        table.wait_ticks(5);
        assert_eq!(table.lines("dropped"), ["dropped: the red cube must be taken again"]);
        assert_eq!(table.subgoal(), "pick up the red cube at <170, 90> for the first time");

        table.pick(0);
        table.wait_ticks(2);
        table.place(at(140, 180));
        table.wait_ticks(5);
        assert_eq!(table.subgoal(), "pick up the red cube at <140, 180> for the second time");
    }
}

/// The fingers take the cube by its corners, and then close to each of these widths for two frames.
fn tightened(widths: &[f64]) -> Table {
    let mut table = Table::for_placing();
    table.grasp(0);
    for width in widths {
        table.width = *width;
        table.wait(2);
    }
    table
}

#[test]
fn an_object_that_turns_flat_in_the_fingers_is_still_held() {
    let mut table = tightened(&[0.025]);
    table.move_hand(table.hand - at(20, 0), 0.2);
    table.wait_ticks(2);
    table.place(at(140, 180));
    table.wait_ticks(5);
    assert_eq!((table.lines("missed"), table.lines("dropped")), (vec![], vec![]));
    assert_eq!(table.subgoal(), "pick up the red cube at <140, 180> for the second time");
}

#[test]
fn fingers_that_tighten_until_they_are_shut_have_lost_their_object() {
    for widths in [[0.025, 0.0], [0.025, 0.008]] {
        let mut table = tightened(&widths);
        table.wait_ticks(2);
        assert_eq!(table.lines("missed").len(), 1, "{widths:?}");
    }
}

/// The two change places where the camera does not see them.
fn swap_behind_a_screen(table: &mut Table, [a, b]: [usize; 2]) {
    [a, b].into_iter().for_each(|thing| table.things[thing].is_visible = false);
    table.wait(14);
    (table.things[a].point, table.things[b].point) = (table.things[b].point, table.things[a].point);
    [a, b].into_iter().for_each(|thing| table.things[thing].is_visible = true);
    table.wait(8);
    table.execute();
    table.wait_ticks(1);
}

fn answer(table: &mut Table, number: usize) {
    let doubt = table.last().decision.doubt().cloned().unwrap();
    let objects = vec![doubt.subject, doubt.candidates[number - 1].clone()];
    table.notify(Notice { kind: NoticeKind::OperatorAnswered, plan_step: 0, text: String::new(), objects });
    table.wait_ticks(4);
}

#[test]
fn covers_that_swap_out_of_sight_hold_the_arm_until_the_operator_answers() {
    for (number, point) in [(1, "<120, 80>"), (2, "<120, 170>")] {
        let mut table = Table::with_covered_cubes();
        swap_behind_a_screen(&mut table, [2, 3]);
        let doubt = "the red cube is under one of 1) the container at <120, 80>, 2) the container at <120, 170>";
        assert!(table.lines("uncertain").contains(&&*format!("uncertain: {doubt}")));
        assert!(table.subgoal().is_empty() && table.hold().starts_with(doubt));

        answer(&mut table, number);
        assert_eq!(table.subgoal(), format!("pick up the container at {point} that hides the red cube"));
        let line = table.last().bank.lines().last().unwrap();
        let text = format!("the operator says: the red cube is under the container at {point}");
        assert_eq!((&line.entry.text, line.entry.source), (&text, Source::Operator));
    }
}

#[test]
fn with_ask_switched_off_the_best_guess_is_taken_and_the_doubt_is_still_written() {
    let mut table = Table::with_covered_cubes();
    table.memory.switches.ask = false;
    swap_behind_a_screen(&mut table, [2, 3]);
    assert_eq!(table.subgoal(), "pick up the container at <120, 80> that hides the red cube");
    assert_eq!(table.lines("uncertain").len(), 2);
}

#[test]
fn an_object_that_was_shown_can_be_lost_among_its_like_too() {
    let things = [("red cube", at(120, 80)), ("red cube", at(120, 170)), ("button", at(60, 120))];
    let mut table = Table::new(pack(), REPICK, &things);
    table.wait(3);
    table.pick(0);
    table.place(at(120, 80));
    table.wait_ticks(3);
    swap_behind_a_screen(&mut table, [0, 1]);
    assert!(table.hold().starts_with("the red cube that was shown is one of"), "{:?}", table.lines(""));
    answer(&mut table, 2);
    assert_eq!(table.subgoal(), "pick up the correct cube at <120, 170> for the first time");
}

#[test]
fn a_swap_in_plain_view_raises_no_doubt() {
    let mut table = Table::with_covered_cubes();
    table.swap(2, 3, 30.0);
    table.execute();
    assert!(table.lines("uncertain").is_empty() && table.subgoal().contains("<120, 170>"));
}

#[test]
fn words_single_an_object_out_or_say_that_they_cannot() {
    for (others, words) in [
        (&[][..], Ok("pick up the leftmost container")),
        (&[(120, 30)], Ok("pick up the middle container")),
        (&[(120, 30), (120, 220)], Ok("pick up the second container from the left")),
        (&[(60, 82)], Err("no words tell the container at <120, 80> from the others like it; move them apart")),
    ] {
        let mut table = Table::with_covered_cubes();
        table.things.extend(others.iter().map(|&(row, col)| Thing {
            class: "container",
            point: at(row, col),
            is_visible: true,
        }));
        table.wait(4);
        table.execute();
        let (window, record) = table.ticks.last().unwrap();
        assert_eq!(
            table.pack.in_words(record.decision.subgoal.as_ref().unwrap(), window),
            words.map(Into::into).map_err(Into::into)
        );
    }
}

#[test]
fn words_go_by_the_picture_that_the_policy_sees() {
    let mut table = Table::with_covered_cubes();
    table.wait(4);
    table.execute();
    let (window, record) = table.ticks.last().unwrap();
    let words = |left_for_right| {
        let flip = Flip { left_for_right, top_for_bottom: false };
        table.pack.in_flipped_words(record.decision.subgoal.as_ref().unwrap(), window, flip).unwrap()
    };
    assert_eq!([words(false), words(true)], ["pick up the leftmost container", "pick up the rightmost container"]);
}

#[test]
fn a_lift_that_only_the_joints_show_is_retracted_if_another_cube_appears() {
    let mut table = Table::with_covered_cubes();
    table.execute();
    table.grasp(2);
    table.move_hand(table.hand, 0.2);
    table.things.push(Thing { class: "blue cube", point: table.hand + at(6, 0), is_visible: true });
    table.wait_ticks(4);
    assert_eq!(table.lines("retracted"), ["retracted: the red cube was not under the container at <120, 80>"]);
    assert!(table.ticks.iter().all(|(_, record)| !record.decision.is_finished()));
}

#[test]
fn a_grasp_that_has_missed_is_tried_again_where_the_object_now_rests() {
    let mut table = Table::for_placing();
    table.things[0].point = at(120, 67);
    table.wait_ticks(4);
    assert!(table.subgoal().contains("<120, 60>"), "so short a slide is no line: {}", table.subgoal());
    table.move_hand(at(120, 45), 0.02);
    table.close_fingers();
    table.wait_ticks(2);
    assert!(table.subgoal().contains("<120, 67>"), "{}", table.subgoal());
}

#[test]
fn what_was_let_go_behind_the_arm_is_not_a_look_alike_that_comes_too_late_to_have_rolled_there() {
    for (frames, cubes) in [(0, 1), (8, 2)] {
        let mut table = Table::for_placing();
        table.pick(0);
        table.wait_ticks(2);
        table.move_hand(table.things[1].point, 0.02);
        table.things[0].is_visible = false;
        table.blobs = vec![blob("arm", table.hand, 60.0, 0.9)];
        table.let_go();
        table.wait(frames);
        table.things.push(Thing { class: "red cube", point: at(200, 60), is_visible: true });
        table.wait_ticks(2);
        let tracks = &table.ticks.last().unwrap().0.tracks;
        assert_eq!(tracks.iter().filter(|it| it.class == "red cube").count(), cubes, "after {frames} frames");
    }
}
