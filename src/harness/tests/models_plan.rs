//! A model's plan is taken only if the grammar reads it, its things exist, and its steps follow on each other.

use gamma_tasks::{instruction::read_back, models_plan::check_request};

use crate::forms::{obey, shown, told};

const REQUEST: &str = "tidy up";

fn accept(answer: &str) -> Result<String, String> {
    shown("touch the plate").pack.accept_plan(REQUEST, answer).map_err(|why| why.to_string())
}

fn steps(instruction: &str) -> Vec<String> {
    let table = shown(instruction);
    read_back(Some(&table.pack), instruction).unwrap().into_iter().map(|step| step.text).collect()
}

#[test]
fn a_plan_runs_as_the_operators_own_words_would_however_it_is_listed() {
    for answer in [
        "put the red cube in the tray\nput the blue cube on the plate",
        "1. Put the red cube in the tray.\r\n\r\n2) Put the blue cube on the plate.\n",
        "**put the red cube in the tray**\nif the tray is empty, touch it\notherwise put the blue cube on the plate",
        "- pick up the red cube\n- put it in the tray;\n* put the blue cube on the plate",
    ] {
        let carried = obey(&mut told(&accept(answer).unwrap()));
        assert_eq!(carried.iter().map(|(thing, _)| *thing).collect::<Vec<_>>(), [0, 2], "{answer}");
    }
}

#[test]
fn a_count_or_a_condition_covers_its_own_line_alone() {
    let first = "put the red cube in the tray";
    for other in ["touch the blue cube twice", "if the blue cube is on the plate, touch it", "wipe the plate"] {
        for lines in [[first, other], [other, first]] {
            assert_eq!(steps(&accept(&lines.join("\n")).unwrap()), lines.map(steps).concat(), "{lines:?}");
        }
    }
}

#[test]
fn a_request_that_forbids_something_is_not_planned() {
    for request in ["don't touch the cup", "tidy up without touching the cup", "Tidy up. Never the cup!"] {
        assert!(check_request(request).unwrap_err().to_string().contains("may forbid"), "{request}");
    }
    check_request(REQUEST).unwrap();
}

#[test]
fn a_bad_plan_is_refused_with_the_reason() {
    for (answer, reason) in [
        ("put the banana in the tray", "no \"banana\""),
        ("wipe the plate with the sponge", "\"sponge\""),
        ("pick up the red cube\npick up the blue cube", "after \"pick up the red cube\", the hand is full"),
        ("put the red cube down", "puts down what the hand has not picked up"),
        ("Sure! Here is my plan:\nput the red cube in the tray", "is refused"),
        ("Got it", "names nothing to act on"),
        ("", "empty"),
        ("**CANNOT**", "no plan for it: it does not say why"),
        ("CANNOT: there is no broom", "no plan for it: there is no broom"),
        (&"touch the red cube\n".repeat(100), "1000"),
    ] {
        let refusal = accept(answer).unwrap_err();
        assert!(refusal.contains(reason), "{answer}: {refusal}");
    }
}
