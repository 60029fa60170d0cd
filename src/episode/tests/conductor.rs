use std::time::Duration;

use gamma_bank::step::{Step, Subgoal};
use gamma_episode::{Conductor, Episode, Health, HoldCause, Limits, Outcome, Stage};
use gamma_harness::decision::{Decision, Hold};
use gamma_world::window::{Notice, NoticeKind, Tick};

fn waiting(reason: &str) -> Option<Hold> {
    Some(Hold::Waiting { reason: reason.into() })
}

fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn tick(seq: u32) -> Tick {
    Tick { episode: "one".into(), seq, ..Tick::default() }
}

fn decision(tick: Tick) -> Decision {
    let subgoal =
        Subgoal { plan_step: 0, step: Some(Step { sentence: "pick".into(), arguments: vec![] }), text: "pick".into() };
    Decision { tick, subgoal: Some(subgoal), ..Decision::default() }
}

fn limits() -> Limits {
    let required_nodes = vec!["writer".into()];
    Limits { required_nodes, node_timeout: seconds(10), stale_after: seconds(2), max_backlog: 3, awaits_results: false }
}

fn idle() -> Conductor {
    Conductor::new(limits())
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
    assert_eq!(conductor.directive().hold_cause(), Some(HoldCause::Ended));
    (conductor.episode().outcome, &conductor.episode().reason)
}

#[test]
fn the_arm_holds_on_a_stale_subgoal_and_goes_on_with_a_fresh_one() {
    let mut conductor = running();
    conductor.handle_timeout(seconds(3));
    assert_eq!(conductor.directive().to_string(), "holding: the subgoal is over 2s old; waiting for the camera");
    assert_eq!(conductor.directive().hold_cause(), Some(HoldCause::Stale));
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
fn a_finished_plan_completes_the_episode_and_a_spent_budget_fails_it() {
    let finished =
        Decision { subgoal: Some(Subgoal { plan_step: 1, step: None, text: "done".into() }), ..decision(tick(1)) };
    let given_up = Decision { subgoal: None, hold: Some(Hold::GivenUp { reason: "late".into() }), ..decision(tick(1)) };
    for (decision, end) in [(finished, (Outcome::Completed, "done")), (given_up, (Outcome::Failed, "late"))] {
        let mut conductor = running();
        conductor.handle_decision(&decision, seconds(1));
        assert_eq!((conductor.episode().outcome, &*conductor.episode().reason), end);
    }
}

#[test]
fn a_repeat_and_another_episodes_decision_change_nothing() {
    let mut conductor = running();
    for tick in [tick(0), Tick { episode: "older".into(), ..tick(1) }] {
        conductor.handle_decision(&Decision { tick, hold: waiting("stop"), ..Decision::default() }, seconds(1));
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
    assert_eq!(conductor.directive().hold_cause(), Some(HoldCause::Node));
    conductor.handle_health(beat("recorder", 1), seconds(2));
    conductor.handle_decision(&decision(tick(2)), seconds(2));
    assert_eq!(conductor.directive().to_string(), "pick");
}

/// It awaits results, and the bank has just shown its one step completed.
fn awaiting() -> (Conductor, impl Fn(u32) -> Decision) {
    let mut conductor = Conductor::new(Limits { awaits_results: true, ..limits() });
    conductor.begin(Episode { id: "one".into(), ..Episode::default() }, seconds(0)).unwrap();
    conductor.handle_decision(&decision(tick(0)), seconds(0));
    let subgoal = Some(Subgoal { plan_step: 1, step: None, text: "done".into() });
    let finished = move |seq| Decision { subgoal: subgoal.clone(), ..decision(tick(seq)) };
    conductor.handle_decision(&finished(1), seconds(1));
    (conductor, finished)
}

fn result(kind: NoticeKind) -> Notice {
    Notice { kind, plan_step: 0, text: "stuck".into(), objects: vec![] }
}

#[test]
fn with_baton_a_completed_step_stays_in_force_until_its_result_has_come() {
    let (mut conductor, finished) = awaiting();
    assert_eq!(conductor.directive().to_string(), "pick");
    conductor.handle_decision(
        &Decision { tick: tick(2), hold: waiting("the bank shows no plate"), ..Decision::default() },
        seconds(1),
    );
    assert_eq!(conductor.directive().to_string(), "pick");
    conductor.handle_notice(result(NoticeKind::ExecutorSucceeded));
    conductor.handle_decision(&finished(3), seconds(2));
    assert_eq!(conductor.episode().outcome, Outcome::Completed);
}

#[test]
fn with_baton_a_completed_step_whose_skill_failed_ends_the_episode() {
    let (mut conductor, finished) = awaiting();
    conductor.handle_notice(result(NoticeKind::ExecutorFailed));
    conductor.handle_decision(&finished(2), seconds(2));
    assert_eq!(ending(&conductor), (Outcome::Failed, "the bank shows step 0 completed, but its skill failed: stuck"));
}

#[test]
fn the_first_tick_waits_for_a_living_executor_to_hear_of_the_episode() {
    let executor = |episode: &str| Health { node: "executor".into(), episode: episode.into(), ..Health::default() };
    let begun_at = |began| {
        let mut conductor = idle();
        conductor.handle_health(executor("the last"), seconds(0));
        conductor.begin(Episode { id: "one".into(), ..Episode::default() }, seconds(began)).unwrap();
        conductor
    };
    assert!(!begun_at(5).awaits_the_executor(), "that executor is gone");

    let mut conductor = begun_at(1);
    assert!(conductor.awaits_the_executor());
    conductor.handle_health(executor("one"), seconds(2));
    assert!(!conductor.awaits_the_executor());

    conductor.handle_decision(&decision(tick(0)), seconds(2));
    conductor.handle_health(executor(""), seconds(3));
    assert!(!conductor.awaits_the_executor(), "a respawn must find the episode under way");
}

#[test]
fn a_goal_is_not_accepted_before_a_living_recorder_has_heard_of_its_episode() {
    let beat = |node: &str, episode: &str| Health { node: node.into(), episode: episode.into(), ..Health::default() };
    let mut conductor = idle();
    conductor.handle_health(beat("recorder", ""), seconds(0));
    conductor.begin(Episode { id: "one".into(), ..Episode::default() }, seconds(0)).unwrap();
    conductor.handle_health(beat("writer", "one"), seconds(0));
    assert!(!conductor.is_acknowledged(seconds(1)));
    assert!(conductor.is_acknowledged(seconds(3)), "that recorder is gone");

    conductor.handle_health(beat("recorder", "one"), seconds(1));
    assert!(conductor.is_acknowledged(seconds(1)));
}

#[test]
fn the_operator_may_confirm_a_finish_that_is_withheld_and_no_other_hold() {
    let mut conductor = running();
    let held = Decision { tick: tick(1), hold: waiting("it is hidden"), ..Decision::default() };
    conductor.handle_decision(&held, seconds(1));
    assert!(conductor.confirm().is_err());

    let finish = Subgoal { plan_step: 2, step: None, text: "done".into() };
    conductor.handle_decision(&Decision { tick: tick(2), remaining: [finish].into(), ..held }, seconds(1));
    conductor.confirm().unwrap();
    assert_eq!(conductor.episode().notices, [Notice::confirmation(2, "done")]);
}

fn finished(seq: u32) -> Decision {
    Decision { subgoal: Some(Subgoal { plan_step: 1, step: None, text: "done".into() }), ..decision(tick(seq)) }
}

#[test]
fn an_episode_that_stays_open_holds_the_arm_at_its_finish_until_it_is_concluded() {
    let mut conductor = running();
    conductor.stay_open();
    conductor.handle_decision(&finished(1), seconds(1));
    assert_eq!(conductor.directive().to_string(), "holding: done; waiting for the next instruction");
    conductor.conclude().unwrap();
    assert_eq!((conductor.episode().outcome, &*conductor.directive().to_string()), (Outcome::Completed, "done"));
}

#[test]
fn a_correction_that_is_still_on_its_way_keeps_the_old_task_from_completing_the_episode() {
    let mut conductor = running();
    conductor.say("no, the green one").unwrap();
    conductor.handle_decision(&finished(1), seconds(1));
    conductor.conclude().unwrap();
    assert!(conductor.episode().is_running() && conductor.directive().subgoal.is_none());
}
