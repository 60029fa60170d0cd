use gamma_baton::{
    SkillMemory, Transitions,
    contract::Constraint::{Avoid, Need},
    explorer::Ending,
    lesson::Lesson,
    posture::{
        Attitude,
        Direction::{self, Down, Left, Up},
    },
    skill::Move,
    whole_task,
};

use crate::world::{HOME, PICK, World, chain};

const DOOR_AND_PLATE: &str = "open the door, then pick up the can, then put the can on the plate";
const CUBBY: &str = "pick up the can, then put the can in the cubby";

fn explored(instructions: &[&str]) -> (SkillMemory, World) {
    let (mut memory, mut world) = (SkillMemory::default(), World::default());
    for instruction in instructions {
        assert_eq!(world.explore(&mut memory, instruction, 20).unwrap(), Ending::Solved);
    }
    (memory, world)
}

fn grasp_for(memory: &SkillMemory, instruction: &str) -> Option<Direction> {
    let chain = chain(instruction);
    memory.schedule(&chain[0], &chain[1..], None).unwrap().0.form()
}

#[test]
fn an_instruction_is_decomposed_however_it_is_typed_and_like_steps_share_a_kind() {
    assert_eq!(
        chain("  Open the door;  then pick up the CAN and then put the can on the plate."),
        chain(DOOR_AND_PLATE)
    );
    let looks = chain("look in both drawers, and put the can away in the empty one");
    assert_eq!((looks.len(), &*looks[0].kind), (8, "open the drawer with the handle"));
    assert_eq!((&looks[2].kind, &*looks[2].words), (&looks[0].kind, "open the drawer with the blue handle"));
    for unknown in ["", "then", "open the door, then", "open the door, then juggle"] {
        assert!(gamma_baton::decompose(&crate::world::pack(), unknown).is_err(), "{unknown}");
    }
}

#[test]
fn each_subtask_is_explored_alone_before_any_boundary() {
    let (_, mut world) = explored(&[DOOR_AND_PLATE]);
    world.tried.dedup();
    assert_eq!(world.tried, ["open the door", PICK, "pick up the can, then put the can on the plate", DOOR_AND_PLATE]);
}

#[test]
fn residue_is_blamed_on_the_boundary_and_not_on_the_skill() {
    let (memory, _) = explored(&[DOOR_AND_PLATE]);
    assert_eq!(memory.entry("open the door", PICK).attitude, Some(HOME.attitude));
    assert_eq!((memory.rivals(PICK).len(), memory.failures(PICK).len()), (1, 0));
    let edges = memory.by_subject().into_keys().filter(|subject| subject.len() == 2);
    assert_eq!(edges.count(), 1, "a boundary that came free has an entry");
}

#[test]
fn a_later_step_rules_a_rival_out_and_that_rival_is_kept_for_other_steps() {
    let (memory, _) = explored(&[CUBBY]);
    assert_eq!(memory.constraints(PICK, "put the can in the cubby"), [Avoid(Down), Need(Left)]);
    assert_eq!(grasp_for(&memory, CUBBY), Some(Left));
    assert_eq!(grasp_for(&memory, &format!("{PICK}, then put the can on the plate, then {CUBBY}")), Some(Down));
    assert!(memory.to_string().contains(r#"Ruled out before "put the can in the cubby". [attempt 1: 1]"#), "{memory}");
}

fn explored_with(transitions: Transitions, instruction: &str) -> SkillMemory {
    let (mut memory, mut world) = (SkillMemory::default(), World { transitions, ..World::default() });
    assert_eq!(world.explore(&mut memory, instruction, 20).unwrap(), Ending::Solved);
    assert!(memory.by_subject().keys().all(|subject| subject.len() == 1), "a boundary has a lesson:\n{memory}");
    memory
}

#[test]
fn with_no_handoff_the_skill_itself_learns_the_turn_that_its_boundary_needs() {
    let memory = explored_with(Transitions { handoff: false, ..Transitions::default() }, DOOR_AND_PLATE);
    let [pick] = memory.rivals(PICK)[..] else { panic!("{memory}") };
    assert_eq!(pick.skill.turns_to(), Some(Down));
}

#[test]
fn with_no_lookahead_a_grasp_that_a_later_step_cannot_use_is_replaced_for_every_task() {
    let memory = explored_with(Transitions { lookahead: false, ..Transitions::default() }, CUBBY);
    let [pick] = memory.rivals(PICK)[..] else { panic!("{memory}") };
    assert_eq!(pick.form(), Some(Left));
}

#[test]
fn an_unknown_subtask_is_named_with_those_that_are_known() {
    let refusal = |memory: &SkillMemory| memory.schedule(&chain("close the door")[0], &[], None).unwrap_err();
    assert_eq!(
        refusal(&SkillMemory::default()),
        r#"no skill for "close the door" is known, nor for any other subtask"#
    );
    assert_eq!(
        refusal(&explored(&["open the door", PICK]).0),
        r#"no skill for "close the door" is known, only for "open the door", "pick up the can""#
    );
}

#[test]
fn a_new_chain_over_known_skills_and_boundaries_needs_no_episode() {
    let (mut memory, _) = explored(&[DOOR_AND_PLATE, CUBBY]);
    let mut world = World::default();
    assert_eq!(world.explore(&mut memory, &format!("open the door, then {CUBBY}"), 1).unwrap(), Ending::Solved);
    assert!(world.tried.is_empty());
}

#[test]
fn after_an_interruption_anywhere_it_goes_on_and_repeats_nothing() {
    let instruction = format!("open the door, then {CUBBY}, then close the door");
    let (_, whole) = explored(&[&instruction]);
    for cut in 0..whole.tried.len() {
        let (mut memory, mut world) =
            (SkillMemory::default(), World { interrupted_after: Some(cut), ..World::default() });
        assert!(world.explore(&mut memory, &instruction, 20).is_err());
        world.interrupted_after = None;
        assert_eq!(world.explore(&mut memory, &instruction, 20).unwrap(), Ending::Solved);
        assert_eq!(world.tried, whole.tried);
    }
}

#[test]
fn a_spent_budget_names_its_stage_and_keeps_what_was_learnt() {
    let (mut memory, mut world) = (SkillMemory::default(), World::default());
    let instruction = "pick up the can, then put the can on the plate, then open the door";
    assert_eq!(world.explore(&mut memory, instruction, 2).unwrap(), Ending::Exhausted(r#""open the door""#.into()));
    assert_eq!((memory.rivals(PICK).len(), memory.failures("open the door").len()), (1, 2));
    assert_eq!(world.explore(&mut memory, instruction, 1).unwrap(), Ending::Solved);
    let boundary = r#"the boundary from "open the door" to "pick up the can""#;
    assert_eq!(world.explore(&mut memory, DOOR_AND_PLATE, 1).unwrap(), Ending::Exhausted(boundary.into()));
}

#[test]
fn a_skill_that_no_longer_works_is_replaced_and_kept_in_the_record() {
    let (mut memory, mut world) = explored(&["open the door", "close the door"]);
    world.broken = Some(Move::Orient(Attitude { pointing: Left, facing: Up }));
    assert_eq!(world.explore(&mut memory, "open the door, then close the door", 40).unwrap(), Ending::Solved);
    let [rival] = memory.rivals("open the door")[..] else { panic!("{memory}") };
    assert!(!rival.skill.staging.contains(world.broken.as_ref().unwrap()));
    assert_eq!(memory.lessons().filter(|(_, it)| matches!(it, Lesson::Retired { .. })).count(), 2);
}

#[test]
fn exploring_the_whole_task_costs_more_than_its_parts_do() {
    let instruction = format!("open the door, then {CUBBY}, then close the door");
    let by_parts = explored(&[&instruction]).1.tried.len() as u32;
    assert_eq!(whole_task::explore(&chain(&instruction), &mut World::default(), by_parts).unwrap(), None);
    assert!(whole_task::explore(&chain(&instruction), &mut World::default(), 1000).unwrap().is_some());
}

#[test]
fn a_place_that_cannot_be_reached_from_high_up_is_come_to_level_before_the_grasp_is_given_up() {
    let (mut memory, too_high) = (SkillMemory::default(), Move::Clear { slot: "plate".into(), by: 0.18 });
    let mut world = World { broken: Some(too_high), level_standoffs: vec![0.09], ..World::default() };
    let ending = world.explore(&mut memory, "pick up the can, then put the can on the plate", 20).unwrap();
    assert_eq!((ending, world.tried.len()), (Ending::Solved, 4));
    let learnt = memory.rivals("put the can on the plate")[0].skill.to_string();
    assert!(
        learnt.starts_with("rise to 9 cm above the plate; go to the plate (4 cm back, 9 cm short); once"),
        "{learnt}"
    );
}
