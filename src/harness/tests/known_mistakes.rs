//! The mistakes of GAMMA's released system, one test each.

use std::sync::Arc;

use gamma_bank::{Bank, event::Event, step::Value};
use gamma_harness::{
    agent::{AgentError, Writer},
    claim::Claims,
    decision::{HarnessState, Hold},
    tick::Memory,
    verdict::VerdictKind::*,
};
use gamma_tasks::pack::Pack;
use gamma_world::window::Window;

use crate::{
    table::{PLACE_THRICE, Table, at, cited, pack, pack_file},
    verdicts::Stubborn,
};

#[test]
fn a_true_repeat_is_written_again_in_the_same_words() {
    let mut table = Table::for_placing();
    for _ in 0..3 {
        table.pick(0);
        table.place(at(140, 180));
    }
    table.wait_ticks(1);
    assert_eq!(table.lines("completed: place"), ["completed: place the red cube onto the target at <140, 180>"; 3]);
    assert_eq!(table.subgoal(), "press the button at <70, 120> to stop");
}

#[test]
fn absence_alone_verifies_no_pick() {
    let mut table = Table::for_placing();
    let mut phantom = table.step();
    phantom.arguments[0].value = Value::Object(cited("blue cube", at(200, 40)));
    assert_eq!(table.claim(Event::Completed { step: phantom, plan_step: None }).kind, Reject);

    let done = table.done();
    table.things[0].is_visible = false;
    assert_eq!(table.claim(done).kind, Defer);
    table.wait_ticks(6);
    assert_eq!(table.lines("completed"), [""; 0]);
}

#[test]
fn lifting_a_cube_verifies_no_pick_of_a_container() {
    let mut table = Table::with_covered_cubes();
    table.things.push(crate::table::Thing { class: "blue cube", point: at(170, 80), is_visible: true });
    table.execute();
    table.pick(4);
    let verdict = table.claim(table.done());
    assert_eq!(verdict.kind, Defer);
    assert_eq!(verdict.reason, "the hand took the blue cube at <170, 80>, not the container at <120, 80>");
}

#[test]
fn a_cube_in_the_gripper_is_not_placed() {
    let mut table = Table::for_placing();
    table.pick(0);
    table.move_hand(at(140, 180), 0.02);
    table.wait_ticks(2);
    let verdict = table.claim(table.done());
    assert_eq!(verdict.kind, Defer);
    assert!(verdict.reason.contains("the red cube is still in the hand"), "{verdict}");
}

#[test]
fn nothing_deadlocks_on_a_strict_rule_or_an_old_deferral() {
    let mut table = Table::for_placing();
    assert_eq!(table.claim(table.done()).kind, Defer);
    table.wait_ticks(4);
    assert_eq!(table.last().verdicts.verdicts[0].kind, Reject);
    assert_eq!(table.last().decision.state.deferred, []);

    table.pick(0);
    table.place(at(134, 188));
    table.wait_ticks(1);
    assert_eq!(table.lines("completed: place").len(), 1, "a cube on the target's edge is on the target");

    table.wait_ticks(77);
    let Some(Hold::GivenUp { reason }) = &table.last().decision.hold else { panic!("{:?}", table.last().decision) };
    assert!(reason.contains("was not completed within its 60 s"), "{reason}");
}

#[test]
fn one_odd_frame_moves_no_point() {
    for frame_in_window in 0..4 {
        let mut table = Table::for_placing();
        table.wait(4 + frame_in_window);
        table.things[0].point = at(120, 140);
        table.wait(1);
        table.things[0].point = at(120, 60);
        table.wait_ticks(3);
        for (_, record) in &table.ticks {
            assert_eq!(record.decision.subgoal.as_ref().unwrap().step.as_ref().unwrap(), &table.step());
        }
        assert_eq!(table.subgoal(), "pick up the red cube at <120, 60> for the first time");
    }
}

#[test]
fn an_invented_chain_of_moves_overwrites_nothing() {
    let mut table = Table::with_covered_cubes();
    for (from, to) in [(at(120, 80), at(120, 170)), (at(120, 170), at(60, 40))] {
        let moved =
            Event::Moved { object: cited("container", to), origin: from.into(), hiding: vec![cited("red cube", to)] };
        assert_eq!(table.claim(moved).kind, Reject);
    }
    table.execute();
    assert_eq!(table.subgoal(), "pick up the container at <120, 80> that hides the red cube");
}

#[test]
fn a_pending_claim_ends_with_its_episode() {
    let mut table = Table::for_placing();
    table.claim(table.done());
    assert_eq!(table.last().decision.state.deferred.len(), 1);

    table.begin_episode("second", PLACE_THRICE);
    table.execute();
    let heard: Vec<&str> = table.last().verdicts.verdicts.iter().map(|verdict| verdict.claim.as_str()).collect();
    assert_eq!(heard, table.lines("initial scene"));
    assert_eq!(table.last().bank.lines().len(), 1);
}

#[test]
fn a_window_of_another_tick_length_is_refused() {
    let mut file = pack_file("pack.yaml");
    file.text = file.text.replace("seconds: 0.8", "seconds: 0.4");
    let other = Arc::new(Pack::parse(&file, |name| Ok(pack_file(name))).unwrap());
    let refusal = Memory::new(other).tick(&Table::for_placing().ticks[0].0).unwrap_err();
    assert!(refusal.to_string().contains("the window was made with another pack"), "{refusal}");
}

#[test]
fn a_dead_agent_is_an_error_and_not_a_quiet_tick() {
    struct Dead;
    impl Writer for Dead {
        fn write(&mut self, _: &Window, _: &Bank, _: &HarnessState) -> Result<Claims, AgentError> {
            Err(AgentError::failed("out of memory"))
        }
    }
    let mut memory = Memory::new(pack());
    memory.writer = Box::new(Dead);
    let error = memory.tick(&Table::for_placing().ticks[0].0).unwrap_err();
    assert_eq!(error.to_string(), "the writer failed: out of memory");
}

#[test]
fn counts_come_from_the_bank_and_never_from_an_agent() {
    let mut table = Table::for_placing();
    table.set_writer(false);
    table.tell(Event::Completed { step: table.step(), plan_step: Some(5) });
    table.pick(0);
    table.wait_ticks(1);
    let Event::Completed { plan_step, .. } = table.last().bank.lines()[1].entry.event else { panic!("no completion") };
    assert_eq!(plan_step, Some(0));

    let mut table = Table::for_placing();
    let mut third = table.step();
    third.arguments[1].value = Value::Number(3);
    table.memory.reasoner = Box::new(Stubborn(table.pack.subgoal(4, Some(third)).unwrap()));
    table.wait_ticks(1);
    assert_eq!(table.last().decision.verdict.as_ref().unwrap().kind, Correct);
    assert_eq!(table.subgoal(), "pick up the red cube at <120, 60> for the first time");
}

#[test]
fn a_completion_that_gets_in_twice_skips_no_step() {
    let mut table = Table::for_placing();
    let picked = table.done();
    table.pick(0);
    table.wait_ticks(1);
    table.memory.switches.reject = false;
    table.claim(picked);
    assert_eq!(table.lines("completed: pick").len(), 2);
    assert_eq!(table.subgoal(), "place the red cube onto the target at <140, 180>");
}
