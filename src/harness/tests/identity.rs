//! Which cup hides the die: gamma names the right one, or asks.

use gamma_bank::{
    Bank,
    doubt::Doubt,
    event::Event,
    line::{Entry, Source},
};
use gamma_world::{
    geometry::Point,
    object::Object,
    stamp::Stamp,
    window::{Presence, Tick},
};

use crate::{
    drawn::{Bench, Camera, FINISHED},
    table::at,
};

const LEFT: Point = Point { row: 100.0, col: 70.0 };
const RIGHT: Point = Point { row: 100.0, col: 170.0 };
const DIE: usize = 0;
const HIDING: usize = 1;
const EMPTY: usize = 2;

/// One cup has been put over the die, on the left. The demonstration runs.
fn hidden(rate: f64) -> Bench {
    let mut bench = Bench::new(rate, "find the die", &[("die", LEFT), ("cup", at(60, 30)), ("cup", RIGHT)]);
    bench.wait(1.0);
    bench.glide(1.0, 0.0, &[(HIDING, LEFT)]);
    bench.things[DIE].is_there = false;
    bench.wait(1.5);
    bench
}

fn swap(bench: &mut Bench, seconds: f64) {
    bench.glide(seconds, 22.0, &[(HIDING, RIGHT), (EMPTY, LEFT)]);
}

fn named(bench: &mut Bench) -> &str {
    bench.wait(2.0);
    bench.execute();
    bench.subgoal()
}

/// A second apart.
fn bank_of(events: impl IntoIterator<Item = Event>) -> Bank {
    let mut bank = Bank::default();
    for (second, event) in (1..).zip(events) {
        let happened = Stamp::from_seconds(f64::from(second));
        bank.append(&Tick::default(), &[Entry { event, text: String::new(), happened, source: Source::Harness }]);
    }
    bank
}

fn asks(bench: &Bench) -> bool {
    bench.hold().starts_with("the die is under one of")
}

#[test]
fn a_swap_is_followed_at_any_speed_that_the_camera_shows() {
    for (rate, seconds) in [(5.0, 2.0), (15.0, 0.6), (30.0, 0.35), (30.0, 6.0)] {
        let mut bench = hidden(rate);
        swap(&mut bench, seconds);
        assert_eq!(named(&mut bench), "lift the cup at <100, 170>", "{seconds} s at {rate} Hz");
    }
}

#[test]
fn a_swap_that_the_camera_misses_is_a_doubt() {
    for fault in [Camera::Silent, Camera::Frozen, Camera::Blank(5), Camera::Blank(128)] {
        let mut bench = hidden(15.0);
        bench.camera = fault;
        swap(&mut bench, 2.0);
        bench.camera = Camera::Working;
        assert_eq!(named(&mut bench), "");
        assert!(asks(&bench), "{}", bench.hold());
    }
}

#[test]
fn a_swap_behind_a_sleeve_that_the_pack_does_not_list_is_a_doubt() {
    let mut bench = hidden(15.0);
    let sleeve = bench.add("sleeve", at(100, 120));
    swap(&mut bench, 2.0);
    bench.things[sleeve].is_there = false;
    assert_eq!(named(&mut bench), "");
    assert!(asks(&bench), "{}", bench.hold());
    assert_eq!(bench.lines("observed: the cup").iter().filter(|line| line.ends_with("is gone")).count(), 0);
}

#[test]
fn a_doubt_that_nobody_answers_spends_the_steps_budget() {
    let mut bench = hidden(15.0);
    bench.camera = Camera::Silent;
    swap(&mut bench, 2.0);
    bench.camera = Camera::Working;
    named(&mut bench);
    bench.wait(18.0);
    assert!(asks(&bench));
    bench.wait(3.0);
    assert!(bench.last().decision.has_given_up(), "{}", bench.hold());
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
fn a_name_that_fits_cups_which_differ_is_a_doubt_until_the_operator_answers() {
    let mut bench = Bench::new(15.0, "lift a cup", &[("die", LEFT), ("cup", at(60, 30)), ("cup", RIGHT)]);
    bench.wait(1.0);
    bench.glide(1.0, 0.0, &[(HIDING, LEFT)]);
    assert_eq!(named(&mut bench), "");
    assert!(bench.hold().starts_with("the cup that is meant is one of"), "{}", bench.hold());
    bench.notify(bench.last().decision.doubt().unwrap().answered_with(2).unwrap());
    assert_eq!(bench.subgoal(), "lift the cup at <100, 170>");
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
fn on_a_plain_table_the_objects_show_the_cameras_motion_or_it_is_a_doubt() {
    assert_eq!(named(&mut knocked_on_a_plain_table(22)), "lift the cup at <100, 142>");
    let mut by_one_cup = knocked_on_a_plain_table(40);
    assert_eq!(named(&mut by_one_cup), "");
    assert!(asks(&by_one_cup), "{}", by_one_cup.hold());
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
fn an_answer_about_one_thing_does_not_move_another_that_was_covered_after_the_mix_up() {
    let object = |track, class: &str, point: Point| Object { track, class: class.into(), point: point.into() };
    let (die, block) = (object(1, "die", LEFT), object(2, "block", LEFT));
    let (left, right) = (object(3, "cup", LEFT), object(4, "cup", RIGHT));
    let bank = bank_of([
        Event::InitialScene(vec![die.clone(), block.clone(), left.clone(), right.clone()]),
        Event::Covered { cover: left.clone(), hidden: die.clone() },
        Event::Covered { cover: left.clone(), hidden: block.clone() },
        Event::Uncertain(Doubt { subject: die.clone(), candidates: vec![left.clone(), right.clone()] }),
        Event::Answered { subject: die.clone(), chosen: right.clone() },
    ]);
    assert_eq!(bank.beliefs().hidden_by(&left).collect::<Vec<_>>(), [&block]);
    assert_eq!(bank.beliefs().hidden_by(&right).map(|it| it.track).collect::<Vec<_>>(), [die.track]);
}

#[test]
fn a_cup_in_a_hand_is_in_doubt_too_if_the_camera_misses_that_hand() {
    let mut bench = hidden(15.0);
    let hand = bench.add("hand", at(30, 70));
    bench.carry(hand, HIDING, at(100, 115));
    bench.camera = Camera::Frozen;
    bench.glide(1.5, 0.0, &[(HIDING, RIGHT), (EMPTY, at(100, 115))]);
    bench.things[hand].is_there = false;
    bench.camera = Camera::Working;
    assert_eq!(named(&mut bench), "");
    assert!(asks(&bench), "{}", bench.hold());
    assert_eq!(bench.lines("observed: the cup hiding"), [""; 0]);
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
fn a_cup_that_leaps_while_another_is_hidden_may_be_that_other() {
    let mut bench = hidden(15.0);
    let sleeve = bench.add("cardboard", RIGHT);
    bench.wait(0.3);
    bench.things[EMPTY].bounds.centre = LEFT + at(0, 34);
    bench.things[HIDING].is_detected = false;
    bench.add("scrap", LEFT);
    bench.wait(0.15);
    bench.things.truncate(sleeve);
    bench.things[HIDING].is_detected = true;
    assert_eq!(named(&mut bench), "");
    assert!(asks(&bench), "{}", bench.hold());
}

#[test]
fn cups_that_were_mixed_up_behind_a_sleeve_leave_in_doubt_what_was_covered_behind_it() {
    let mut bench = Bench::new(15.0, "find the die", &[("die", LEFT), ("cup", at(100, 20)), ("cup", at(100, 120))]);
    bench.wait(1.0);
    let sleeve = bench.add("sleeve", LEFT);
    bench.glide(2.0, 0.0, &[(HIDING, LEFT)]);
    bench.things[DIE].is_there = false;
    bench.things[sleeve].is_there = false;
    assert_eq!(named(&mut bench), "");
    assert!(asks(&bench), "{}", bench.hold());
}

#[test]
fn on_a_plain_table_things_that_are_half_hidden_show_a_knock_too() {
    let things = [("block", LEFT), ("die", RIGHT), ("plate", at(180, 120))];
    let mut bench = Bench::new(15.0, "pick up the block", &things);
    bench.take_the_cloth_away();
    bench.execute();
    bench.add("cardboard", LEFT - at(0, 31));
    bench.add("cardboard", at(180, 88));
    bench.wait(0.5);
    bench.shift = at(0, 14);
    bench.wait(2.0);
    assert_eq!((bench.lines("the camera moved").len(), bench.lines("observed")), (1, vec![]));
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
fn a_cup_that_turns_up_elsewhere_may_be_one_that_was_hidden_with_it_for_a_moment() {
    let mut bench = hidden(15.0);
    let over_the_other = bench.add("cardboard", RIGHT);
    bench.wait(0.6);
    bench.add("cardboard", LEFT);
    bench.wait(0.3);
    bench.things[over_the_other].is_there = false;
    bench.wait(0.3);
    bench.things[HIDING].bounds.centre = at(170, 120);
    bench.things.truncate(over_the_other);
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
fn an_answer_leaves_an_earlier_answer_about_another_thing_as_it_was() {
    let object = |track, class: &str, point: Point| Object { track, class: class.into(), point: point.into() };
    let (die, block) = (object(1, "die", LEFT), object(2, "block", LEFT));
    let (left, right) = (object(3, "cup", LEFT), object(4, "cup", RIGHT));
    let doubt = |subject: &Object| Doubt { subject: subject.clone(), candidates: vec![left.clone(), right.clone()] };
    let bank = bank_of([
        Event::InitialScene(vec![die.clone(), block.clone(), left.clone(), right.clone()]),
        Event::Covered { cover: left.clone(), hidden: die.clone() },
        Event::Covered { cover: left.clone(), hidden: block.clone() },
        Event::Uncertain(doubt(&die)),
        Event::Uncertain(doubt(&block)),
        Event::Answered { subject: die.clone(), chosen: left.clone() },
        Event::Answered { subject: block.clone(), chosen: right.clone() },
    ]);
    let under = |cup| bank.beliefs().hidden_by(cup).map(|it| it.track).collect::<Vec<_>>();
    assert_eq!([under(&left), under(&right)], [[die.track], [block.track]]);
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
fn a_cup_that_vanishes_as_a_hidden_one_shows_again_may_be_that_one() {
    let mut bench = hidden(15.0);
    let board = bench.add("cardboard", RIGHT);
    bench.wait(1.0);
    bench.things[board].is_there = false;
    bench.things[HIDING].is_there = false;
    bench.wait(0.3);
    bench.things[HIDING].bounds.centre = at(170, 120);
    bench.things[HIDING].is_there = true;
    assert_eq!(named(&mut bench), "");
    assert!(asks(&bench), "{}", bench.hold());
}

#[test]
fn what_was_hidden_while_a_cup_went_by_unseen_may_be_under_that_cup() {
    let mut bench = Bench::new(15.0, "find the die", &[("die", LEFT), ("cup", at(30, 70)), ("cup", RIGHT)]);
    bench.wait(1.0);
    let board = bench.add("cardboard", LEFT);
    bench.glide(0.6, 0.0, &[(HIDING, LEFT)]);
    bench.things[DIE].is_there = false;
    bench.wait(1.0);
    bench.glide(0.6, 0.0, &[(HIDING, at(170, 70))]);
    bench.wait(1.0);
    bench.glide(0.5, 0.0, &[(EMPTY, LEFT + at(0, 45))]);
    bench.things[board].is_there = false;
    bench.glide(0.2, 0.0, &[(EMPTY, LEFT)]);
    assert_eq!(named(&mut bench), "");
    assert!(asks(&bench), "{}", bench.hold());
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
fn cups_that_brush_past_others_in_one_box_leave_the_true_one_among_the_candidates() {
    let row = |col| at(150, col);
    let cups = [28, 68, 108, 148, 188].map(|col| ("cup", row(col)));
    let mut bench = Bench::new(5.0, "find the die", &[[("die", row(68))].as_slice(), &cups].concat());
    bench.things[2].is_there = false;
    bench.wait(1.0);
    bench.things[2].is_there = true;
    bench.wait(2.0);
    bench.things[DIE].is_there = false;
    for other in [5, 1, 5, 4] {
        let [from, to] = [2, other].map(|cup| bench.things[cup].bounds.centre);
        bench.glide(1.6, 24.0, &[(2, to), (other, from)]);
        bench.wait(0.4);
    }
    named(&mut bench);
    let doubt = bench.last().decision.doubt().unwrap();
    assert!(doubt.candidates.iter().any(|cup| cup.point.distance(row(148).into()) < 5.0), "{doubt}");
}

#[test]
fn a_fixture_that_is_slid_over_its_like_and_turns_there_is_its_rival() {
    let mut bench = Bench::new(15.0, "pick up the block", &[("block", at(40, 40)), ("plate", LEFT), ("plate", RIGHT)]);
    bench.wait(1.0);
    bench.glide(1.5, 0.0, &[(1, RIGHT)]);
    bench.wait(0.3);
    bench.glide(1.5, 0.0, &[(1, RIGHT + at(70, 0))]);
    bench.wait(1.6);
    let plates = bench.ticks.last().unwrap().0.tracks.iter().filter(|it| it.class == "plate");
    assert_eq!(plates.map(|it| it.rivals.len()).collect::<Vec<_>>(), [1, 1]);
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

#[test]
fn a_doubt_waits_for_a_rival_that_has_just_gone_and_then_offers_it() {
    let mut bench = hidden(15.0);
    bench.things[HIDING].is_there = false;
    bench.things[EMPTY].is_there = false;
    bench.things[DIE].is_there = false;
    bench.wait(0.7);
    bench.things[HIDING].is_there = true;
    bench.wait(1.0);
    bench.execute();
    assert_eq!(bench.hold(), "a cup that may be the right one has yet to be found");

    bench.things[EMPTY].bounds.centre = at(200, 120);
    bench.things[EMPTY].is_there = true;
    bench.wait(2.4);
    let doubt = bench.last().decision.doubt().unwrap();
    assert!(doubt.candidates.iter().any(|cup| cup.point == at(200, 120).into()), "{doubt}");
}
