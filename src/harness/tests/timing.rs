use std::f32::consts::PI;

use gamma_bank::step::Switch;
use gamma_harness::verdict::VerdictKind;

use crate::table::{Table, at, pack};

const PRESS: &str = "press the button to stop the cube on the target at <100, 128>";

/// The cube sets off from one end as the execution begins, and takes `frames` to the other.
fn swinging(nth: &str, frames: u8, mut meddle: impl FnMut(&mut Table, u8)) -> Table {
    let instruction = format!("press the button to stop the cube exactly at the target on its {nth} visit");
    let things = [("other cube", at(100, 68)), ("target", at(100, 128)), ("button", at(50, 128))];
    let mut table = Table::new(pack(), &instruction, &things);
    table.execute();
    for frame in 1..=5 * frames {
        table.things[0].point.col = 128.0 - 60.0 * (PI * f32::from(frame) / f32::from(frames)).cos();
        meddle(&mut table, frame);
        table.wait(1);
    }
    table
}

fn switches(table: &Table) -> Vec<&Switch> {
    table.ticks.iter().filter_map(|(_, record)| record.decision.next.as_ref()).collect()
}

#[test]
fn the_press_is_scheduled_once_and_its_lead_before_the_nth_pass() {
    for (nth, frames, seconds) in [("second", 15, 3.0), ("third", 20, 8.5), ("fifth", 30, 25.5)] {
        let table = swinging(nth, frames, |_, _| {});
        let [switch] = switches(&table)[..] else { panic!("{:?}", switches(&table)) };
        assert_eq!(switch.subgoal.text, PRESS);
        assert!((table.time_of(switch.start) - seconds).abs() < 0.02, "{nth}: {}", table.time_of(switch.start));
    }
}

#[test]
fn the_verdict_says_that_it_is_a_prediction_and_the_bank_waits_for_the_moment() {
    let table = swinging("third", 20, |table, frame| {
        if frame == 12 {
            table.set_writer(false);
        }
    });
    let at = table.ticks.iter().position(|(_, record)| record.decision.next.is_some()).unwrap();
    let (scheduling, following) = (&table.ticks[at].1, &table.ticks[at + 1].1);
    assert_eq!(scheduling.decision.subgoal.as_ref().unwrap().text, "remain static");
    assert!(scheduling.decision.verdict.as_ref().unwrap().reason.contains("a prediction, from 2 of its passes"));
    assert!(scheduling.bank.lines().iter().all(|line| line.entry.text != "completed: remain static"));

    // The arm has switched, so a silent writer does not take the subgoal back.
    assert_eq!(following.decision.subgoal.as_ref().unwrap().text, PRESS);
    let written = following.verdicts.verdicts.iter().find(|it| it.claim == "completed: remain static").unwrap();
    assert!(written.kind == VerdictKind::Admit && written.reason.contains("a prediction"), "{written}");
}

#[test]
fn a_box_that_wobbles_on_the_target_or_changes_its_class_is_one_pass() {
    let wobble: fn(&mut Table, u8) = |table, frame| {
        if frame == 12 {
            table.things[0].point.col = 124.0;
        }
    };
    let flicker: fn(&mut Table, u8) =
        |table, frame| table.things[0].class = if frame % 7 < 4 { "other cube" } else { "red cube" };
    for meddle in [wobble, flicker] {
        let table = swinging("third", 20, meddle);
        assert!((table.time_of(switches(&table)[0].start) - 8.5).abs() < 0.1);
    }
}

#[test]
fn nothing_is_scheduled_for_a_cube_that_stands_still() {
    let table = swinging("second", 15, |table, _| table.things[0].point.col = 68.0);
    assert!(switches(&table).is_empty());
    assert_eq!(table.subgoal(), "remain static");
}

#[test]
fn a_pass_that_is_hidden_or_timed_badly_does_not_move_the_press() {
    let hidden = |table: &mut Table, frame: u8| table.things[0].is_visible = !(47..=57).contains(&frame);
    let early =
        |table: &mut Table, frame: u8| table.things[0].point.col -= if (26..=30).contains(&frame) { 10.0 } else { 0.0 };
    for (number, meddle) in [hidden, early].into_iter().enumerate() {
        let table = swinging("fifth", 20, meddle);
        let [switch] = switches(&table)[..] else { panic!("{:?}", switches(&table)) };
        assert!((table.time_of(switch.start) - 16.5).abs() < 0.1, "{number}: {}", table.time_of(switch.start));
    }
}

#[test]
fn a_box_that_leaps_onto_the_target_and_back_is_no_pass() {
    let table = swinging("third", 30, |table, frame| {
        if (4..=5).contains(&frame) {
            table.things[0].point.col = 129.0;
        }
    });
    let [switch] = switches(&table)[..] else { panic!("{:?}", switches(&table)) };
    assert!((table.time_of(switch.start) - 13.5).abs() < 0.1, "{}", table.time_of(switch.start));
}
