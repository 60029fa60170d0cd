//! When Baton's skills start, where they come from, and what cuts them short.

use std::time::Duration;

use gamma_baton::{
    Report, SkillMemory, Source,
    posture::{
        Attitude,
        Direction::{Down, Forward},
        Posture,
    },
    skill::{Readiness, Skill},
};
use gamma_execution::{
    baton::{Dispatcher, Job},
    defaults::STARTUP_TIMEOUT,
    goal::GoalResult,
};
use gamma_harness::tick::Memory;
use gamma_world::window::Window;

use crate::kitchen::{self, PICK};

const NO_WRIST: &str = "no picture comes from the wrist camera; check `wrist_image_topic`";

fn at(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// It has the goal 1, and no bank yet.
fn with_a_goal() -> Dispatcher<u32> {
    let mut dispatcher = Dispatcher::new(STARTUP_TIMEOUT.value);
    dispatcher.handle_goal(1, kitchen::goal());
    dispatcher
}

fn first_tick(dispatcher: &mut Dispatcher<u32>) {
    let pack = kitchen::pack();
    let window = Window {
        tick: kitchen::tick(),
        instruction: PICK.into(),
        pack_digest: pack.digest().into(),
        ..Window::default()
    };
    dispatcher.handle_bank(Memory::new(pack).tick(&window).unwrap().bank);
    dispatcher.handle_window(window, at(0));
}

fn poll(dispatcher: &mut Dispatcher<u32>, now: Duration) -> Option<Job> {
    dispatcher.poll_job(true, || Ok(SkillMemory::default()), now)
}

fn running() -> (Dispatcher<u32>, Job) {
    let mut dispatcher = with_a_goal();
    dispatcher.wrist.handle_frame(at(0));
    assert!(poll(&mut dispatcher, at(0)).is_none(), "it has not waited for the bank");
    first_tick(&mut dispatcher);
    let job = poll(&mut dispatcher, at(0)).unwrap();
    (dispatcher, job)
}

#[test]
fn a_goal_waits_for_the_wrist_camera_only_while_the_node_is_new() {
    let mut dispatcher = with_a_goal();
    first_tick(&mut dispatcher);
    assert!(poll(&mut dispatcher, STARTUP_TIMEOUT.value - at(1)).is_none());
    assert_eq!(dispatcher.poll_result(), None);
    assert!(poll(&mut dispatcher, STARTUP_TIMEOUT.value).is_none());
    assert_eq!(dispatcher.poll_result(), Some(GoalResult::aborted(1, NO_WRIST)));
}

#[test]
fn the_gate_gets_the_second_picture_after_its_request_or_a_refusal_after_three_silent_seconds() {
    let (mut dispatcher, _) = running();
    let wrist = &mut dispatcher.wrist;
    wrist.request_picture();
    assert_eq!([1, 2, 3].map(|second| wrist.handle_frame(at(second))), [false, true, false]);
    wrist.request_picture();
    assert_eq!(wrist.poll_timeout(at(6)), None);
    assert_eq!(wrist.poll_timeout(at(7)).unwrap().to_string(), NO_WRIST);
}

#[test]
fn a_new_goal_cuts_the_running_one_short_and_starts_once_that_skill_has_ended() {
    let (mut dispatcher, job) = running();
    dispatcher.handle_goal(2, kitchen::goal());
    assert_eq!(dispatcher.poll_result(), Some(GoalResult::aborted(1, "a new goal has replaced it")));
    assert!(dispatcher.live_goal().is_none() && poll(&mut dispatcher, at(1)).is_none());

    dispatcher.handle_report(&job, &Err("it was cut short".into()));
    assert!(poll(&mut dispatcher, at(1)).is_some());
    assert_eq!(dispatcher.poll_result(), None);
}

#[test]
fn a_respawned_executor_aborts_the_running_goal() {
    let (mut dispatcher, _) = running();
    for instance in [7, 7] {
        dispatcher.handle_executor_instance(instance);
    }
    assert_eq!(dispatcher.poll_result(), None);
    dispatcher.handle_executor_instance(8);
    assert_eq!(dispatcher.poll_result(), Some(GoalResult::aborted(1, "the executor was restarted")));
}

#[test]
fn a_trial_takes_the_memorys_place_only_in_an_episode_that_begins_in_time() {
    for (begins, is_the_trials) in [(at(29), true), (at(31), false)] {
        let mut dispatcher = with_a_goal();
        dispatcher.begin_trial(PICK.into(), vec![], at(0));
        dispatcher.handle_episode(&kitchen::episode(), begins);
        dispatcher.wrist.handle_frame(begins);
        first_tick(&mut dispatcher);
        assert_eq!(matches!(poll(&mut dispatcher, begins).unwrap().source, Source::Briefs(_)), is_the_trials);
    }
}

#[test]
fn a_trials_skill_has_failed_if_the_bank_then_takes_its_step_back() {
    let mut dispatcher = with_a_goal();
    dispatcher.begin_trial(PICK.into(), vec![], at(0));
    dispatcher.handle_episode(&kitchen::episode(), at(0));
    dispatcher.wrist.handle_frame(at(0));
    first_tick(&mut dispatcher);
    let job = poll(&mut dispatcher, at(0)).unwrap();
    let ready = Readiness { slot: "can".into(), within: 0.01, says: String::new() };
    let skill = Skill { staging: vec![], ready, after: vec![] };
    let began = Posture { attitude: Attitude { pointing: Down, facing: Forward }, height: 0.3, width: 0.08 };
    let outcome = Ok((skill.clone(), Down));
    dispatcher
        .handle_report(&job, &Ok(Report { subtask: PICK.into(), previous: None, taker: None, began, skill, outcome }));
    assert!(!dispatcher.is_trial_over());

    // In this bank the pick is due.
    first_tick(&mut dispatcher);
    assert!(dispatcher.is_trial_over());
    assert!(dispatcher.end_trial().has_failed());
}
