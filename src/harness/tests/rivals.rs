//! Each way in which two look-alikes may change places is a doubt.

use crate::{
    cups::{DIE, EMPTY, HIDING, LEFT, RIGHT, asks, hidden, named, offered, swap},
    drawn::{Bench, Camera},
    table::at,
};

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
fn a_new_cup_may_be_one_that_is_hidden_as_it_comes() {
    let mut bench = hidden(15.0);
    bench.add("cardboard", LEFT);
    bench.wait(1.0);
    bench.things[HIDING].bounds.centre = at(200, 120);
    assert_eq!(named(&mut bench), "");
    assert_eq!(offered(&bench), [LEFT, at(200, 120)]);
}

#[test]
fn a_hand_that_leaps_unseen_may_have_left_one_cup_and_taken_another() {
    let mut bench = hidden(15.0);
    let finger = bench.add("finger", at(30, 170));
    bench.carry(finger, EMPTY, at(100, 140));
    let boards = [LEFT, at(100, 140)].map(|place| bench.add("cardboard", place));
    bench.wait(0.27);
    bench.things[HIDING].bounds.centre = at(170, 70);
    bench.things[finger].bounds.centre = at(151, 70);
    bench.wait(1.0);
    bench.things[finger].is_there = false;
    bench.things[boards[0]].is_there = false;
    assert_eq!(named(&mut bench), "");
    bench.wait(3.2);
    assert_eq!(offered(&bench), [at(170, 70)]);
}

#[test]
fn what_two_cups_have_been_over_while_it_was_hidden_may_be_under_either() {
    let mut bench =
        Bench::new(15.0, "find the die", &[("die", LEFT), ("scrap", at(0, 0)), ("cup", at(100, 20)), ("cup", RIGHT)]);
    let (patch, first, second) = (1, 2, 3);
    // Something that the pack does not know stays on the die's place, so that this never shows empty.
    bench.things[patch].class = "rag";
    bench.things[patch].bounds.height = 20.0;
    bench.things[patch].bounds.width = 20.0;
    bench.things[patch].is_there = false;
    bench.wait(1.0);
    bench.glide(0.5, 0.0, &[(first, LEFT)]);
    (bench.things[patch].bounds.centre, bench.things[patch].is_there) = (LEFT, true);
    bench.glide(0.6, 0.0, &[(first, at(180, 70))]);
    bench.glide(1.0, 0.0, &[(second, LEFT)]);
    assert_eq!(named(&mut bench), "");
    assert_eq!(offered(&bench).len(), 2, "{}", bench.hold());
}
