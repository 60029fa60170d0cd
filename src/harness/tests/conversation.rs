//! What the operator says during a run: corrections, further instructions, questions, and "done".

use std::sync::Arc;

use gamma_bank::line::Source;
use gamma_harness::tick::Memory;
use gamma_tasks::conversation::MAX_TOLD;
use gamma_world::window::Notice;

use crate::{
    drawn::FINISHED,
    forms::{BLUE, GREEN, PLATE, RED, TRAY, carry, obey, shown, told},
    table::{Table, Thing, at},
};

const RED_ON_PLATE: &str = "put the red cube on the plate";

/// Gives the reply that the bank has for it.
fn say(table: &mut Table, words: &str) -> String {
    table.notify(Notice::saying(words));
    // The arm breaks off for a tick at a correction.
    table.wait_ticks(2);
    let line = table.last().bank.lines().iter().rfind(|line| line.entry.event.is_a_saying()).unwrap();
    assert_eq!(line.entry.source, Source::Operator);
    line.entry.text.split_once(" — ").unwrap().1.into()
}

fn confirm(table: &mut Table) {
    let subgoal = table.last().decision.subgoal.clone().unwrap();
    table.notify(Notice::confirmation(subgoal.plan_step, &subgoal.text));
    table.wait_ticks(1);
}

#[test]
fn a_correction_changes_the_thing_or_the_place_and_keeps_the_rest() {
    for (words, carries) in [
        ("no, the green one", [(1, PLATE)]),
        ("sorry, I meant the rightmost cube", [(2, PLATE)]),
        ("no, the tray", [(0, TRAY)]),
        ("in the tray instead", [(0, TRAY)]),
        ("no, put the blue cube in the tray", [(2, TRAY)]),
    ] {
        let mut table = told(RED_ON_PLATE);
        say(&mut table, words);
        assert_eq!(obey(&mut table), carries, "{words}");
    }
}

#[test]
fn what_the_hand_has_taken_by_mistake_goes_back_first() {
    let mut table = told(RED_ON_PLATE);
    table.pick(0);
    table.wait_ticks(1);
    assert_eq!(
        say(&mut table, "no, the green one"),
        "now: put the red cube back where it was; pick up the green cube; put the green cube on the plate"
    );
    assert_eq!(table.subgoal(), "put the red cube back at <100, 50>");
    table.place(RED);
    table.wait_ticks(2);
    assert_eq!(obey(&mut table), [(1, PLATE)]);
}

#[test]
fn a_correction_of_the_place_keeps_the_thing_in_the_hand() {
    let mut table = told(RED_ON_PLATE);
    table.pick(0);
    table.wait_ticks(1);
    say(&mut table, "no, in the tray");
    assert_eq!(table.subgoal(), "put the red cube in the tray at <190, 180>");
    table.place(TRAY);
    table.wait_ticks(2);
    assert_eq!(table.subgoal(), FINISHED);
}

#[test]
fn a_correction_repeats_no_step_that_is_done() {
    let mut table = told("put the red cube on the plate, then the green one in the tray");
    carry(&mut table, 0, PLATE);
    say(&mut table, "no, the blue one");
    assert_eq!(obey(&mut table), [(2, TRAY)]);
}

#[test]
fn the_next_instruction_has_the_memory_of_the_last() {
    let mut table = told(RED_ON_PLATE);
    obey(&mut table);
    assert_eq!(say(&mut table, "now put it back"), "now: pick up the red cube; put the red cube back where it was");
    assert_eq!(obey(&mut table), [(0, RED)]);
}

#[test]
fn an_instruction_during_another_comes_after_it() {
    let mut table = told(RED_ON_PLATE);
    assert!(say(&mut table, "put the green cube in the tray").starts_with("afterwards: pick up the green cube"));
    assert_eq!(obey(&mut table), [(0, PLATE), (1, TRAY)]);
}

#[test]
fn words_that_are_refused_change_nothing() {
    for (words, cause) in [
        ("no, the banana", "the pack has no \"banana\""),
        ("don't drop it", "forbids"),
        ("stop it!", "run `gamma stop`"),
        ("no, hold on", "run `gamma stop`"),
        ("done", "`gamma/confirm`"),
        ("why?", "\"why\""),
        (&*"a ".repeat(600), "the limit is 1000"),
    ] {
        let mut table = told(RED_ON_PLATE);
        let reply = say(&mut table, words);
        assert!(reply.starts_with("refused: ") && reply.contains(cause), "{reply}");
        assert_eq!(obey(&mut table), [(0, PLATE)]);
    }
}

#[test]
fn an_episode_takes_only_so_many_instructions() {
    let mut table = told(RED_ON_PLATE);
    (0..MAX_TOLD).for_each(|_| table.notify(Notice::saying("no, the green one")));
    assert!(say(&mut table, "no, the blue one").contains("an episode takes 100"));
}

/// The texts of the lines that an answer cites.
fn cited(table: &Table, answer: &str) -> Vec<String> {
    let numbers = answer.rsplit_once('(').unwrap().1.split(|it: char| !it.is_ascii_digit()).flat_map(str::parse);
    let text = |index: u32| &table.last().bank.lines().iter().find(|it| it.index == index).unwrap().entry.text;
    numbers.map(text).cloned().collect()
}

#[test]
fn an_answer_cites_the_lines_that_it_rests_on() {
    let mut table = shown("lift the cup hiding the green cube");
    table.wait(5);
    table.things[..3].iter_mut().for_each(|cube| cube.is_visible = false);
    table.things.extend([RED, GREEN, BLUE].map(|point| Thing { class: "container", point, is_visible: true }));
    table.wait(8);
    table.swap(5, 6, 30.0);
    table.execute();
    let answer = say(&mut table, "Which cup hides the red cube?");
    assert!(answer.starts_with("the red cube is under the container at <100, 110> (lines "), "{answer}");
    let lines = cited(&table, &answer);
    assert!(lines[0].contains("red cube") && lines[1].contains("<100, 110>"), "{lines:?}");
    assert!(say(&mut table, "what is under the leftmost cup?").starts_with("the green cube is under"));
}

#[test]
fn a_count_has_only_the_steps_that_were_done() {
    let mut table = told("put the red cube on the plate three times");
    assert_eq!(say(&mut table, "how many times has it poured?"), "not once (no line says more)");
    carry(&mut table, 0, PLATE);
    carry(&mut table, 0, at(140, 120));
    table.wait_ticks(2);
    carry(&mut table, 0, PLATE);
    let answer = say(&mut table, "how many times have you put the red cube on the plate?");
    assert!(answer.starts_with("two times") || answer.starts_with("twice"), "{answer}");
    assert_eq!(cited(&table, &answer), ["completed: put the red cube on the plate at <190, 70>"; 2]);
}

#[test]
fn an_answer_says_when_it_rests_on_a_models_word() {
    let mut table = told("shake the red cube, then put the green cube in the tray");
    carry(&mut table, 0, PLATE);
    table.claim(table.done());
    let reply = say(&mut table, "what have you done?");
    assert!(reply.starts_with("shake the red cube, resting on a model's word (line"), "{reply}");
    assert!(!say(&mut table, "where is the blue cube?").contains("model"));
}

#[test]
fn without_a_model_only_the_operator_ends_a_step_that_cannot_be_verified() {
    let mut table = told("wipe the plate, then put the red cube in the tray");
    carry(&mut table, 1, PLATE);
    assert_eq!(table.subgoal(), "wipe the plate");
    confirm(&mut table);
    assert_eq!(table.lines("completed"), ["completed: wipe the plate (on the operator's word)"]);
    assert_eq!(obey(&mut table), [(0, TRAY)]);
}

#[test]
fn done_ends_any_step_as_the_operators_word() {
    let mut table = told("touch the red cube, then the green one");
    confirm(&mut table);
    let line = &table.last().bank.lines().last().unwrap().entry;
    assert_eq!(
        (&*line.text, line.source),
        ("completed: touch the red cube at <100, 50> (on the operator's word)", Source::Operator)
    );
    assert_eq!(table.subgoal(), "touch the green cube at <100, 110>");
}

#[test]
fn the_windows_alone_give_the_same_conversation() {
    let mut table = told(RED_ON_PLATE);
    say(&mut table, "no, the green one");
    obey(&mut table);
    say(&mut table, "where is it?");
    say(&mut table, "put it back");
    obey(&mut table);
    let mut replay = Memory::new(Arc::clone(&table.pack));
    for (window, record) in &table.ticks {
        let again = replay.tick(window).unwrap();
        assert_eq!((again.bank.lines(), &again.decision.subgoal), (record.bank.lines(), &record.decision.subgoal));
    }
}
