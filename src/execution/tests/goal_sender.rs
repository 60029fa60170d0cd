//! When the conductor sends a subgoal again, and when it cancels one.

use gamma_episode::{Directive, Episode, HoldCause, Outcome};
use gamma_execution::{
    goal::GoalResult,
    goal_sender::{GoalSender, Request},
};

use crate::kitchen;

fn sends(sender: &mut GoalSender) -> bool {
    let requests = sender.handle_directive(&kitchen::episode(), &kitchen::directive(), &[], true);
    requests == [Request::Send(Box::new(kitchen::goal()))]
}

#[test]
fn a_subgoal_is_sent_again_only_after_a_failure_or_a_respawn() {
    let mut sender = GoalSender::default();
    sender.handle_server_instance(7);
    assert!(sends(&mut sender));
    assert!(!sends(&mut sender));
    sender.handle_result(GoalResult::aborted(0, "it slipped"));
    assert!(sends(&mut sender));
    sender.handle_server_instance(8);
    assert!(sends(&mut sender));
    sender.handle_result(GoalResult::succeeded(0, "it is done"));
    assert!(!sends(&mut sender));
}

#[test]
fn a_hold_cancels_nothing_and_the_episodes_end_cancels_once() {
    let mut sender = GoalSender::default();
    assert!(sends(&mut sender));
    let hold = Directive::holding(kitchen::tick(), HoldCause::Stale, "the camera is slow");
    assert_eq!(sender.handle_directive(&kitchen::episode(), &hold, &[], true), []);
    let ended = Episode { outcome: Outcome::Canceled, ..kitchen::episode() };
    assert_eq!(sender.handle_directive(&ended, &hold, &[], true), [Request::Cancel]);
    assert_eq!(sender.handle_directive(&ended, &hold, &[], true), []);
}
