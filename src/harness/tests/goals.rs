//! A task is finished only while what it has placed is still there.

use gamma_world::{
    geometry::Point,
    window::{Notice, Presence},
};

use crate::{
    drawn::{Bench, Camera, FINISHED},
    table::{Table, at},
};

const START: Point = Point { row: 180.0, col: 60.0 };
const PLATE: Point = Point { row: 180.0, col: 200.0 };
const DISH: usize = 0;
const BLOCK: usize = 1;
const DIE: usize = 2;
const HAND: usize = 3;
/// The steps of "serve the block, and take the die".
const STEPS: u32 = 3;

/// The block stands on the plate, and the die is still to be taken.
fn with_the_block_served() -> Bench {
    let things = [("plate", PLATE), ("block", START), ("die", at(110, 100)), ("hand", at(30, 120))];
    let mut bench = Bench::new(15.0, "serve the block, and take the die", &things);
    bench.things[BLOCK].bounds.height = 26.0;
    bench.execute();
    bench.carry(HAND, BLOCK, at(140, 120));
    bench.carry(HAND, BLOCK, PLATE - at(6, 0));
    bench.glide(1.0, 0.0, &[(HAND, at(30, 120))]);
    bench.wait(1.6);
    assert!(bench.subgoal().starts_with("take the die"), "{}", bench.subgoal());
    bench
}

fn doing(instruction: &str) -> Bench {
    Bench::executing(instruction, &[("plate", PLATE), ("block", START), ("die", at(110, 100)), ("hand", at(30, 120))])
}

fn put(bench: &mut Bench, thing: usize, goal: Point) {
    bench.carry(HAND, thing, goal);
    bench.glide(1.0, 0.0, &[(HAND, at(30, 120))]);
    bench.wait(1.6);
}

fn take_the_die(bench: &mut Bench) {
    bench.carry(HAND, DIE, at(60, 60));
    bench.wait(2.0);
}

#[test]
fn what_rolls_out_of_the_picture_is_gone_and_no_longer_placed() {
    let mut bench = with_the_block_served();
    bench.glide(0.8, 0.0, &[(BLOCK, at(174, 280))]);
    take_the_die(&mut bench);
    assert_eq!((bench.lines("undone").len(), bench.hold()), (1, "the bank shows no block"));
    assert!(!bench.has_ever_finished());
}

#[test]
fn what_a_person_carries_out_of_the_picture_is_gone() {
    let mut bench = with_the_block_served();
    let finger = bench.add("finger", at(100, 240));
    bench.carry(finger, BLOCK, at(120, 280));
    take_the_die(&mut bench);
    assert_eq!((bench.lines("undone").len(), bench.hold()), (1, "the bank shows no block"));
    assert!(!bench.has_ever_finished());
}

#[test]
fn what_slides_off_behind_something_is_no_longer_placed() {
    let mut bench = with_the_block_served();
    bench.add("cardboard", at(174, 130));
    bench.glide(1.0, 0.0, &[(BLOCK, at(174, 140))]);
    take_the_die(&mut bench);
    assert_eq!((bench.lines("undone").len(), bench.has_ever_finished()), (1, false));
}

#[test]
fn what_falls_over_later_undoes_its_step_and_what_is_half_hidden_does_not() {
    for (width, is_undone) in [(26.0, true), (14.0, false)] {
        let mut bench = with_the_block_served();
        let bounds = &mut bench.things[BLOCK].bounds;
        bounds.height = 12.0;
        bounds.width = width;
        take_the_die(&mut bench);
        assert_eq!((bench.lines("undone").len(), bench.has_ever_finished()), (usize::from(is_undone), !is_undone));
    }
}

#[test]
fn a_sleeve_over_what_was_placed_withholds_the_finish_until_it_leaves_or_the_operator_confirms() {
    let leave: fn(&mut Bench) = |bench| {
        bench.things.pop();
        bench.wait(1.6);
    };
    let confirm: fn(&mut Bench) = |bench| bench.notify(Notice::confirmation(STEPS, FINISHED));
    for end_the_hold in [leave, confirm] {
        let mut bench = with_the_block_served();
        bench.add("cardboard", PLATE);
        take_the_die(&mut bench);
        assert!(bench.hold().starts_with("the block cannot be seen where it was put"), "{}", bench.hold());
        assert_eq!(bench.last().decision.withheld_finish().map(|it| it.plan_step), Some(STEPS));

        end_the_hold(&mut bench);
        assert_eq!(bench.subgoal(), FINISHED);
    }
}

#[test]
fn what_a_later_step_shuts_in_withholds_nothing() {
    // What closes over it may look just as that place did before, so that it seems to be gone.
    for (front, presence) in [(PLATE, Presence::Occluded), (PLATE + at(0, 43), Presence::Gone)] {
        let things = [("plate", PLATE), ("block", START), ("die", at(230, 230)), ("hand", at(30, 120))];
        let mut bench = Bench::executing("lay the block down, and slide the die", &things);
        put(&mut bench, BLOCK, PLATE);
        bench.add("cardboard", front);
        bench.things[DISH].is_detected = false;
        bench.things[BLOCK].is_there = false;
        bench.glide(1.0, 0.0, &[(DIE, at(230, 190))]);
        bench.wait(2.0);
        let block = bench.ticks.last().unwrap().0.tracks.iter().find(|it| it.class == "block").unwrap();
        assert_eq!((block.presence, bench.subgoal()), (presence, FINISHED));
    }
}

#[test]
fn the_robots_own_arm_over_what_was_placed_withholds_nothing() {
    let mut bench = with_the_block_served();
    bench.add("arm", PLATE - at(6, 0));
    take_the_die(&mut bench);
    assert_eq!(bench.subgoal(), FINISHED);
}

#[test]
fn what_the_operator_has_confirmed_out_of_sight_stays_confirmed() {
    let mut bench = doing("lay the block down");
    bench.carry(HAND, BLOCK, PLATE);
    bench.things[BLOCK].is_there = false;
    bench.wait(2.0);
    bench.notify(Notice::confirmation(0, ""));
    bench.wait(2.0);
    assert_eq!((bench.subgoal(), bench.lines("undone")), (FINISHED, vec![]));
}

#[test]
fn what_rolls_off_as_the_fingers_open_was_never_placed() {
    for frames_into_the_tick in 0..4 {
        let mut table = Table::for_placing();
        table.pick(0);
        table.move_hand(at(140, 180), 0.02);
        table.wait_ticks(2);
        table.wait(frames_into_the_tick);
        table.open_fingers();
        table.wait(1);
        for _ in 0..5 {
            table.things[0].point.row += 8.0;
            table.wait(1);
        }
        table.wait_ticks(2);
        assert_eq!(table.lines("completed").len(), 1, "{frames_into_the_tick}");
    }
}

#[test]
fn nothing_rests_on_a_target_that_is_gone() {
    let mut bench = doing("lay the block down");
    bench.glide(1.0, 0.0, &[(DISH, at(180, 300))]);
    put(&mut bench, BLOCK, PLATE);
    assert_eq!((bench.hold(), bench.has_ever_finished()), ("the bank shows no plate", false));
}

#[test]
fn a_target_that_is_pulled_away_undoes_the_step_even_if_the_next_touches_its_object() {
    let mut bench = doing("lay the block down, and touch it");
    put(&mut bench, BLOCK, PLATE);
    bench.glide(1.0, 0.0, &[(DISH, at(180, 300))]);
    bench.glide(1.0, 0.0, &[(HAND, PLATE - at(12, 0))]);
    bench.wait(2.0);
    assert_eq!((bench.lines("undone").len(), bench.has_ever_finished()), (1, false));
}

#[test]
fn what_is_taken_out_of_its_bin_must_go_in_again() {
    let mut bench = doing("bin the block, and take the die");
    put(&mut bench, BLOCK, PLATE);
    bench.glide(1.0, 0.0, &[(BLOCK, START)]);
    take_the_die(&mut bench);
    assert_eq!((bench.subgoal(), bench.has_ever_finished()), ("bin the block", false));
}

#[test]
fn a_cover_that_is_held_in_front_covers_nothing() {
    let mut bench = doing("hide the block, and take the die");
    let cup = bench.add("cup", at(100, 30));
    bench.carry(HAND, cup, START);
    bench.wait(2.0);
    assert_eq!(bench.subgoal(), "hide the block");
}

#[test]
fn what_was_covered_must_stay_so_unless_the_plan_lifts_its_cover() {
    for (instruction, undone) in [("hide the block, and take the die", 1), ("hide the block, and lift the cup", 0)] {
        let mut bench = doing(instruction);
        let cup = bench.add("cup", at(100, 30));
        put(&mut bench, cup, START);
        assert_eq!(bench.lines("completed").len(), 1);
        put(&mut bench, cup, at(100, 30));
        assert_eq!((bench.lines("undone").len(), bench.has_ever_finished()), (undone, undone == 0));
    }
}

#[test]
fn what_peeks_out_behind_its_cover_is_not_covered() {
    let mut bench = doing("hide the block, and take the die");
    let cup = bench.add("cup", at(100, 30));
    bench.carry(HAND, cup, START);
    bench.wait(1.0);
    bench.glide(0.4, 0.0, &[(cup, START + at(13, 0)), (HAND, START - at(6, 0))]);
    bench.glide(1.0, 0.0, &[(HAND, at(30, 120))]);
    bench.wait(2.0);
    assert_eq!(bench.subgoal(), "hide the block");
}

#[test]
fn with_the_camera_alone_a_slide_on_the_target_is_no_second_placing() {
    let mut bench = doing("put the block on the plate twice");
    put(&mut bench, BLOCK, PLATE - at(0, 8));
    put(&mut bench, BLOCK, PLATE + at(0, 8));
    assert_eq!((bench.lines("completed: put").len(), bench.has_ever_finished()), (1, false));
}

#[test]
fn what_the_hand_carries_out_of_the_picture_is_gone_once_it_comes_back_empty() {
    let mut bench = doing("remove the block");
    bench.carry(HAND, BLOCK, at(150, -40));
    bench.wait(3.0);
    assert!(!bench.has_ever_finished());
    bench.glide(1.0, 0.0, &[(HAND, at(30, 120))]);
    bench.wait(3.0);
    assert_eq!(bench.subgoal(), FINISHED);
}

#[test]
fn a_look_alike_that_comes_into_view_is_not_what_fell_into_the_bin() {
    let mut bench = doing("bin the block, and take the die");
    bench.add("block", at(230, 30));
    bench.carry(HAND, BLOCK, PLATE);
    bench.things[BLOCK].is_there = false;
    bench.wait(2.0);
    bench.add("block", at(230, 120));
    take_the_die(&mut bench);
    assert_eq!((bench.lines("undone"), bench.subgoal()), (vec![], FINISHED));
}

#[test]
fn a_set_down_that_is_undone_leaves_the_earlier_ones_counted_though_a_look_alike_takes_over() {
    let mut bench = doing("put the block on the plate three times");
    for goal in [PLATE, at(140, 120), PLATE] {
        put(&mut bench, BLOCK, goal);
    }
    assert_eq!(bench.last().bank.beliefs().plan_step(), 4);
    let other = bench.add("block", START);
    bench.wait(1.0);
    bench.things[BLOCK].is_there = false;
    bench.wait(1.6);
    bench.carry(HAND, other, at(140, 120));
    bench.wait(4.0);
    assert_eq!(bench.lines("undone").len(), 1);
}

#[test]
fn what_vanishes_while_no_frame_comes_has_not_fallen_into_anything() {
    // The frames stop at each moment from before the release is seen until after the block has come to rest.
    for frames in 0..8 {
        let mut bench = doing("bin the block, and take the die");
        bench.carry(HAND, BLOCK, PLATE);
        bench.wait(0.6);
        bench.glide(0.2, 0.0, &[(HAND, PLATE - at(30, 0))]);
        bench.wait(f64::from(frames) / 15.0);
        bench.camera = Camera::Frozen;
        bench.things[BLOCK].bounds.centre = at(230, 120);
        bench.wait(1.0);
        bench.camera = Camera::Working;
        bench.wait(1.6);
        let blocks = bench.ticks.last().unwrap().0.tracks.iter().filter(|it| it.class == "block");
        assert_eq!(blocks.count(), 1, "after {frames} frames");
    }
}

#[test]
fn what_is_snatched_from_its_target_just_as_it_has_come_to_rest_is_gone() {
    for frames in 4..16 {
        let mut bench = doing("lay the block down, and slide the die");
        bench.carry(HAND, BLOCK, PLATE);
        bench.wait(0.6);
        bench.glide(0.2, 0.0, &[(HAND, PLATE - at(40, 0))]);
        bench.wait(f64::from(frames) / 15.0);
        bench.things[BLOCK].is_there = false;
        bench.wait(2.4);
        let block = bench.ticks.last().unwrap().0.tracks.iter().find(|it| it.class == "block").unwrap();
        assert_eq!(block.presence, Presence::Gone, "after {frames} frames");
    }
}

/// The block vanishes from its walled target so many frames after the hand has left.
fn stowed_and_vanished(frames: u32) -> Bench {
    let mut bench = doing("stow the block");
    bench.add("cup", at(100, 30));
    bench.carry(HAND, BLOCK, PLATE);
    bench.wait(0.6);
    bench.glide(0.2, 0.0, &[(HAND, PLATE - at(40, 0))]);
    bench.wait(f64::from(frames) / 15.0);
    bench.things[BLOCK].is_there = false;
    bench.wait(3.0);
    bench
}

#[test]
fn what_sinks_behind_a_wall_as_it_settles_stays_stowed() {
    for frames in (4..20).step_by(3) {
        let bench = stowed_and_vanished(frames);
        assert_eq!((bench.lines("completed").len(), bench.lines("undone")), (1, vec![]), "after {frames} frames");
    }
}

#[test]
fn what_has_lain_in_plain_view_between_walls_and_vanishes_has_been_taken() {
    assert_eq!(stowed_and_vanished(45).lines("undone").len(), 1);
}

#[test]
fn what_slips_out_of_sight_over_the_side_of_a_wall_is_not_stowed() {
    let mut bench = doing("stow the block");
    bench.add("cup", at(100, 30));
    put(&mut bench, BLOCK, PLATE);
    bench.glide(0.4, 0.0, &[(BLOCK, PLATE - at(0, 17))]);
    bench.things[BLOCK].is_there = false;
    bench.wait(3.0);
    assert_eq!((bench.lines("completed").len(), bench.lines("undone").len()), (1, 1));
}

#[test]
fn what_tumbles_for_a_second_before_it_sinks_behind_a_wall_is_stowed() {
    let mut bench = doing("stow the block");
    bench.add("cup", at(100, 30));
    bench.width = Some(0.08);
    bench.glide(1.0, 0.0, &[(HAND, START - at(8, 0))]);
    bench.width = Some(0.03);
    bench.wait(1.0);
    bench.glide(1.5, 0.0, &[(BLOCK, PLATE - at(14, 14)), (HAND, PLATE - at(22, 14))]);
    bench.width = Some(0.08);
    bench.glide(1.0, 0.0, &[(BLOCK, PLATE + at(12, 12))]);
    bench.things[BLOCK].is_there = false;
    bench.wait(3.0);
    assert_eq!((bench.lines("completed").len(), bench.lines("undone")), (1, vec![]));
}

#[test]
fn what_still_rolls_about_on_its_target_withholds_the_finish() {
    let mut bench = with_the_block_served();
    bench.glide(1.0, 0.0, &[(HAND, at(97, 100))]);
    for (turn, col) in [216, 184, 216, 184, 216, 184, 200].into_iter().enumerate() {
        let row = 100 - 10 * turn as i32;
        bench.glide(0.6, 0.0, &[(BLOCK, at(174, col)), (DIE, at(row, 100)), (HAND, at(row - 13, 100))]);
    }
    assert_eq!((bench.lines("completed").len(), bench.has_ever_finished()), (3, false));
    bench.wait(3.0);
    assert_eq!(bench.subgoal(), FINISHED);

    // A nudge that leaves it on its target does not take the finish back.
    bench.glide(2.4, 0.0, &[(BLOCK, at(174, 217))]);
    assert_eq!(bench.subgoal(), FINISHED);
}

#[test]
fn what_a_later_step_only_puts_something_on_must_stay_where_it_was_put() {
    let things = [("plate", PLATE), ("block", START), ("die", at(110, 100)), ("hand", at(30, 120))];
    let mut bench = Bench::executing("lay the block down, and stack the die on it", &things);
    put(&mut bench, BLOCK, PLATE);
    assert_eq!(bench.subgoal(), "stack the die");
    bench.glide(1.0, 0.0, &[(BLOCK, START)]);
    bench.wait(2.0);
    assert_eq!((bench.lines("undone").len(), bench.subgoal()), (1, "lay the block down"));
}
