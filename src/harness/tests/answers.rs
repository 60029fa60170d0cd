//! What the operator is asked, and what an answer changes.

use gamma_bank::{
    Bank,
    doubt::Doubt,
    event::Event,
    line::{Entry, Source},
};
use gamma_world::{geometry::Point, object::Object, stamp::Stamp, window::Tick};

use crate::{
    cups::{DIE, EMPTY, HIDING, LEFT, RIGHT, asks, hidden, named, offered, swap},
    drawn::{Bench, Camera, FINISHED},
    table::{Table, at, blob, bundled},
};

/// The cups have been swapped while no frame came, and the operator is asked.
fn in_doubt() -> Bench {
    let mut bench = hidden(15.0);
    bench.camera = Camera::Silent;
    swap(&mut bench, 2.0);
    bench.camera = Camera::Working;
    named(&mut bench);
    bench
}

fn object(track: u32, class: &str, point: Point) -> Object {
    Object { track, class: class.into(), point: point.into() }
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

#[test]
fn a_doubt_that_nobody_answers_spends_the_steps_budget() {
    let mut bench = in_doubt();
    bench.wait(18.0);
    assert!(asks(&bench));
    bench.wait(3.0);
    assert!(bench.last().decision.has_given_up(), "{}", bench.hold());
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
fn an_answer_about_one_thing_does_not_move_another_that_was_covered_after_the_mix_up() {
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
fn an_answer_leaves_an_earlier_answer_about_another_thing_as_it_was() {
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

#[test]
fn a_candidate_in_a_hand_is_offered_where_it_is_and_not_where_it_stood() {
    let mut bench = in_doubt();
    let hand = bench.add("hand", at(30, 170));
    bench.carry(hand, HIDING, at(180, 200));
    bench.wait(1.0);
    assert_eq!(offered(&bench), [LEFT, at(180, 200)]);
    bench.notify(bench.last().decision.doubt().unwrap().answered_with(2).unwrap());
    assert_eq!(bench.subgoal(), "lift the cup at <180, 200>");
}

#[test]
fn a_doubt_waits_for_a_candidate_that_has_gone_out_of_sight_on_its_way() {
    let mut bench = in_doubt();
    let board = bench.add("sleeve", at(200, 170));
    bench.glide(1.0, 0.0, &[(HIDING, at(210, 200))]);
    bench.wait(1.6);
    assert_eq!(bench.hold(), "a cup that may be the right one has yet to be found");
    bench.things[board].is_there = false;
    bench.wait(3.2);
    assert_eq!(offered(&bench), [LEFT, at(210, 200)]);
}

#[test]
fn an_answer_counts_only_while_its_cup_is_still_at_the_point_that_was_chosen() {
    let mut bench = in_doubt();
    let answer = bench.last().decision.doubt().unwrap().answered_with(2).unwrap();
    bench.glide(2.0, 22.0, &[(HIDING, LEFT), (EMPTY, RIGHT)]);
    bench.wait(2.0);
    bench.notify(answer);
    assert!(asks(&bench) && bench.lines("the operator").is_empty(), "{}", bench.subgoal());
}

#[test]
fn a_mix_up_in_the_tick_that_brings_the_answer_is_a_new_doubt() {
    let mut bench = in_doubt();
    let answer = bench.last().decision.doubt().unwrap().answered_with(2).unwrap();
    let ticks = bench.ticks.len();
    while bench.ticks.len() == ticks {
        bench.wait(0.07);
    }
    bench.camera = Camera::Frozen;
    bench.glide(0.6, 22.0, &[(HIDING, LEFT), (EMPTY, RIGHT)]);
    bench.camera = Camera::Working;
    bench.notify(answer);
    assert!(asks(&bench), "{}", bench.subgoal());
}

#[test]
fn an_answer_may_choose_a_cup_that_the_bank_has_not_named_yet() {
    let (die, left, right) = (object(1, "die", LEFT), object(2, "cup", LEFT), object(3, "cup", RIGHT));
    let bank = bank_of([
        Event::InitialScene(vec![die.clone(), left.clone()]),
        Event::Covered { cover: left.clone(), hidden: die.clone() },
        Event::Uncertain(Doubt { subject: die.clone(), candidates: vec![left, right.clone()] }),
        Event::Answered { subject: die.clone(), chosen: right.clone() },
    ]);
    assert_eq!(bank.beliefs().hidden_by(&right).map(|it| it.track).collect::<Vec<_>>(), [die.track]);
}

#[test]
fn a_doubt_is_still_put_once_its_best_guess_has_gone() {
    for gone in [HIDING, EMPTY] {
        let mut bench = in_doubt();
        bench.things[gone].is_there = false;
        bench.wait(7.0);
        assert_eq!(offered(&bench), [if gone == HIDING { LEFT } else { RIGHT }], "{}", bench.hold());
    }
}

#[test]
fn a_doubt_whether_the_right_cube_lies_on_the_plate_is_put_before_the_finish() {
    for (number, next) in [(1, "pick up the red cube at <120, 120>"), (2, FINISHED)] {
        let plate = at(160, 180);
        let things = [("red cube", at(120, 60)), ("red cube", at(120, 120)), ("plate", plate)];
        let mut table = Table::new(bundled("tabletop"), "put the cube that was touched on the plate", &things);
        table.wait(4);
        table.blobs = vec![blob("hand", at(116, 60), 6.0, 0.9)];
        table.wait(5);
        table.blobs.clear();
        table.wait(8);
        table.execute();
        table.pick(0);
        table.wait_ticks(2);
        table.move_hand(at(170, 80), 0.2);
        table.move_hand(plate, 0.02);
        table.hand_is_visible = false;
        table.things[..2].iter_mut().for_each(|cube| cube.is_visible = false);
        table.blobs = vec![blob("arm", at(130, 100), 60.0, 0.9), blob("forearm", at(150, 160), 70.0, 0.9)];
        table.wait(3);
        table.let_go();
        table.things[..2].iter_mut().for_each(|cube| cube.is_visible = true);
        table.wait_ticks(3);
        assert!(table.ticks.iter().all(|(_, record)| !record.decision.is_finished()));

        table.notify(table.last().decision.doubt().unwrap().answered_with(number).unwrap());
        table.wait_ticks(2);
        assert_eq!(table.subgoal(), next);
    }
}
