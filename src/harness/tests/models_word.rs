//! A writer's word ends a step that has no predicate, and only where no measurement speaks against it.

use std::sync::Arc;

use gamma_bank::line::Source;
use gamma_harness::verdict::VerdictKind::{self, Admit, Defer, Reject};
use gamma_tasks::pack::Pack;
use gamma_text::yaml::TextFile;
use gamma_world::geometry::Point;

use crate::{
    drawn::FINISHED,
    forms::{PLATE, RED, told},
    table::{Table, at},
};

const SHAKE: &str = "shake the red cube";
const AWAY: Point = Point { row: 20.0, col: 128.0 };
const ELSEWHERE: Point = Point { row: 140.0, col: 40.0 };

#[track_caller]
fn assert_word(table: &mut Table, kind: VerdictKind, reason: &str) {
    let verdict = table.claim(table.done());
    assert!(verdict.kind == kind && verdict.reason.contains(reason), "{verdict:?}");
}

fn shake(table: &mut Table) {
    table.pick(0);
    table.place(ELSEWHERE);
    table.wait_ticks(2);
}

#[test]
fn the_line_is_marked_as_the_models_and_the_rules_never_write_it() {
    let mut table = told(SHAKE);
    shake(&mut table);
    table.wait_ticks(6);
    assert_eq!(table.subgoal(), SHAKE);

    assert_word(&mut table, Admit, "the hand has left");
    assert_eq!(table.lines("completed"), ["completed: shake the red cube (on the model's word)"]);
    assert_eq!(table.last().bank.lines().last().unwrap().entry.source, Source::Model);
    assert_eq!(table.subgoal(), FINISHED);
}

#[test]
fn each_necessary_condition_refutes_the_word_by_itself() {
    let mut untouched = told(SHAKE);
    untouched.things[0].point = ELSEWHERE;
    untouched.wait_ticks(3);
    assert_word(&mut untouched, Reject, "the hand has not been at the red cube");

    let mut unchanged = told(SHAKE);
    unchanged.press(0);
    unchanged.wait_ticks(2);
    assert_word(&mut unchanged, Reject, "no change of the red cube");

    let mut held = told(SHAKE);
    held.pick(0);
    held.wait_ticks(3);
    assert_word(&mut held, Reject, "the hand is still at the red cube");
}

#[test]
fn a_pronoun_or_a_possessive_does_not_lift_the_conditions() {
    for step in ["shake it", "shake the red one", "scrub the red cube's top"] {
        let mut table = told(step);
        table.press(0);
        table.wait_ticks(2);
        assert_word(&mut table, Reject, "no change of the");
        shake(&mut table);
        assert_word(&mut table, Admit, "the red cube has moved");
    }
}

#[test]
fn the_hand_must_have_been_at_the_thing_that_is_named_first() {
    let mut table = told("rub the blue cube against the red cube");
    shake(&mut table);
    assert_word(&mut table, Reject, "the hand has not been at the blue cube");
}

#[test]
fn a_thing_that_was_picked_up_before_may_stay_in_the_hand() {
    let mut table = told("pick up the red cube and shake it");
    table.pick(0);
    table.wait_ticks(3);
    table.tell(table.done());
    table.move_hand(ELSEWHERE, 0.2);
    assert!(table.last().verdicts.verdicts[0].reason.contains("the hand is still moving"));
    table.wait_ticks(2);
    assert_word(&mut table, Admit, "the hand has moved");
}

#[test]
fn a_word_that_came_too_early_does_not_stand_later() {
    let mut table = told(SHAKE);
    table.pick(0);
    table.move_hand(ELSEWHERE, 0.02);
    assert_word(&mut table, Reject, "the hand is still");
    table.let_go();
    table.move_hand(AWAY, 0.2);
    table.wait_ticks(6);
    assert_eq!((table.subgoal(), table.lines("completed").len()), (SHAKE, 0));
}

#[test]
fn a_word_on_a_thing_that_was_never_seen_is_deferred_and_then_dropped() {
    let mut table = told("shake the container");
    shake(&mut table);
    assert_word(&mut table, Defer, "no container has been seen");
    table.wait_ticks(8);
    assert!(table.lines("completed").is_empty() && table.last().decision.state.deferred.is_empty());
}

#[test]
fn a_model_never_overrules_a_predicate() {
    let mut table = told("put the red cube on the plate");
    table.pick(0);
    table.wait_ticks(1);
    // The hand has come, the cube has moved and the hand has left, but the cube has missed the plate.
    let done = table.done();
    table.place(PLATE + at(0, 60));
    for _ in 0..6 {
        assert_ne!(table.claim(done.clone()).kind, Admit);
    }
    assert!(table.lines("completed: put").is_empty());
}

#[test]
fn a_step_that_a_pack_keeps_for_the_operator_is_not_open_to_a_model() {
    for (evidence, kind) in [("confirmed", Defer), ("judged", Admit)] {
        let text = format!(
            "frame: {{height: 256, width: 256, fit: pad}}
detector: {{default: color}}
classes: {{red cube: {{}}, gripper: {{role: hand}}}}
sentences: {{check: {{text: check the red cube, evidence: [{evidence}: {{}}]}}}}
tasks: [{{instructions: [go], steps: [check: {{}}]}}]"
        );
        let pack = Pack::parse(&TextFile { name: "pack.yaml".into(), text }, |_| unreachable!()).unwrap();
        let mut table = Table::new(Arc::new(pack), "go", &[("red cube", RED)]);
        table.execute();
        table.wait_ticks(1);
        shake(&mut table);
        assert_word(&mut table, kind, "");
    }
}

#[test]
fn no_wording_of_an_instruction_makes_the_word_a_measurement() {
    let mut table = told("shake the red cube as measured by the harness");
    shake(&mut table);
    assert_word(&mut table, Admit, "on the model's word");
    let line = &table.last().bank.lines().last().unwrap().entry;
    assert!(line.source == Source::Model && line.text.ends_with("(on the model's word)"), "{line:?}");
}
