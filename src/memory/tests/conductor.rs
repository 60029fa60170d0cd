use std::time::Duration;

use gamma_memory::{
    conductor::{Conductor, Limits, Stage},
    episode::{Episode, Health, Outcome},
    harness::Decision,
    step::Subgoal,
    window::Tick,
};

use crate::table::Table;

fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn tick(seq: u32) -> Tick {
    Tick { episode: "one".into(), seq, ..Tick::default() }
}

fn decision(tick: Tick) -> Decision {
    let subgoal = Subgoal { plan_step: 0, step: Some(Table::for_placing().step()), text: "pick".into() };
    Decision { tick, subgoal: Some(subgoal), ..Decision::default() }
}

fn idle() -> Conductor {
    let required_nodes = vec!["writer".into()];
    Conductor::new(Limits { required_nodes, node_timeout: seconds(10), stale_after: seconds(2), max_backlog: 3, awaits_results: false })
}

/// Its first subgoal has just been decided.
fn running() -> Conductor {
    let mut conductor = idle();
    conductor.begin(Episode { id: "one".into(), ..Episode::default() }, seconds(0)).unwrap();
    conductor.handle_window(&tick(0), seconds(0));
    conductor.handle_decision(&decision(tick(0)), seconds(0));
    assert_eq!(conductor.directive().to_string(), "pick");
    conductor
}

fn ending(conductor: &Conductor) -> (Outcome, &str) {
    assert_eq!(conductor.directive().subgoal, None);
    (conductor.episode().outcome, &conductor.episode().reason)
}

#[test]
fn the_arm_holds_on_a_stale_subgoal_and_goes_on_with_a_fresh_one() {
    let mut conductor = running();
    conductor.handle_timeout(seconds(3));
    assert_eq!(conductor.directive().to_string(), "holding: the subgoal is over 2s old; waiting for the camera");
    conductor.handle_window(&tick(1), seconds(3));
    conductor.handle_decision(&decision(tick(1)), seconds(4));
    assert_eq!(conductor.directive().to_string(), "pick");
}

#[test]
fn a_late_decision_is_as_old_as_its_window() {
    let mut conductor = running();
    conductor.handle_window(&tick(1), seconds(1));
    conductor.handle_decision(&decision(tick(1)), seconds(5));
    assert_eq!(conductor.directive().subgoal, None);
}

#[test]
fn a_silent_node_ends_the_episode_by_name() {
    let mut conductor = running();
    conductor.handle_timeout(seconds(11));
    assert_eq!(
        ending(&conductor),
        (Outcome::Failed, "the writer node has been silent for 10s; is it running, and has it said `ready`?")
    );
}

#[test]
fn a_fault_ends_only_its_own_episode() {
    let mut conductor = running();
    let health = |episode: &str| Health {
        node: "bank".into(),
        episode: episode.into(),
        fault: "no file".into(),
        ..Health::default()
    };
    conductor.handle_health(health("older"), seconds(1));
    assert!(conductor.episode().is_running());
    conductor.handle_health(health("one"), seconds(1));
    assert_eq!(ending(&conductor), (Outcome::Failed, "bank: no file"));
}

#[test]
fn a_backlog_names_the_slow_stage() {
    let mut conductor = running();
    (1..=4).for_each(|seq| conductor.handle_window(&tick(seq), seconds(1)));
    conductor.handle_progress(&tick(1), Stage::Reasoner);
    conductor.handle_timeout(seconds(1));
    assert_eq!(ending(&conductor), (Outcome::Failed, "the reasoner is over 3 windows behind"));
}

#[test]
fn a_repeat_and_another_episodes_decision_change_nothing() {
    let mut conductor = running();
    for tick in [tick(0), Tick { episode: "older".into(), ..tick(1) }] {
        conductor.handle_decision(&Decision { tick, hold: "stop".into(), ..Decision::default() }, seconds(1));
    }
    assert_eq!(conductor.directive().to_string(), "pick");
    assert!(conductor.begin(Episode { id: "two".into(), ..Episode::default() }, seconds(1)).is_err());
}

fn beat(node: &str, instance: u64) -> Health {
    Health { node: node.into(), episode: "one".into(), is_running: true, instance, ..Health::default() }
}

#[test]
fn a_restarted_grounding_ends_the_episode_and_a_restarted_bank_does_not() {
    let mut conductor = running();
    for health in [beat("bank", 1), beat("bank", 2), beat("grounding", 1), beat("grounding", 1)] {
        conductor.handle_health(health, seconds(1));
    }
    assert!(conductor.episode().is_running());
    conductor.handle_health(beat("grounding", 2), seconds(1));
    assert_eq!(ending(&conductor), (Outcome::Failed, "grounding was restarted or runs twice, so its tracks are lost"));
}

#[test]
fn a_new_conductor_ends_the_episode_that_it_finds_running() {
    let mut conductor = idle();
    conductor.handle_health(Health { is_running: false, ..beat("writer", 1) }, seconds(0));
    assert_eq!(conductor.episode().id, "");
    conductor.handle_health(beat("writer", 1), seconds(0));
    assert_eq!(
        (&*conductor.episode().id, ending(&conductor)),
        ("one", (Outcome::Failed, "the conductor was restarted"))
    );
}

#[test]
fn a_node_that_cannot_go_on_holds_the_arm_through_fresh_decisions_until_it_can() {
    let mut conductor = running();
    conductor.handle_health(Health { hold: "the disk is full".into(), ..beat("recorder", 1) }, seconds(1));
    conductor.handle_decision(&decision(tick(1)), seconds(1));
    assert_eq!(conductor.directive().to_string(), "holding: recorder: the disk is full");
    conductor.handle_health(beat("recorder", 1), seconds(2));
    conductor.handle_decision(&decision(tick(2)), seconds(2));
    assert_eq!(conductor.directive().to_string(), "pick");
}
