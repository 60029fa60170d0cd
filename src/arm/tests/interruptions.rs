//! A reflex, a protective stop, or something in the way: the arm stops pushing, and never sets off by itself.

use gamma_arm::control::{Latch, Task};

use crate::rig::{Rig, ms, turn};

fn subgoal() -> Option<Task> {
    Some(Task::Subgoal { episode: "one".into() })
}

#[test]
fn after_a_reflex_or_a_protective_stop_the_arm_waits_for_the_operator() {
    let lost_states = Latch::StatesLost { joint: "panda_joint1".into() };
    for (faults, latch) in [
        (vec!["joints", "controller"], lost_states.clone()),
        (vec!["controller"], Latch::ControllerLost),
        (vec!["joints"], lost_states.clone()),
        (vec!["stamps"], lost_states),
    ] {
        for lasting in [200, 3000] {
            let mut rig = Rig::turning();
            let began = rig.now;
            rig.faults.clone_from(&faults);
            rig.run(lasting);
            rig.faults.clear();
            rig.run(3000);
            assert!(rig.last_sent() <= began + ms(170) && rig.arm.is_at_rest(), "{faults:?} for {lasting} ms");

            assert_eq!(rig.resume(), Ok(latch.clone()));
            rig.run(1000);
            assert!(rig.arm.velocities[0] > 0.2, "{faults:?}: {}", rig.hold());
        }
    }
}

#[test]
fn a_resume_before_the_arm_is_recovered_is_refused() {
    for (fault, cause) in [("joints", "panda_joint1 has had no news"), ("controller", "is not active")] {
        let mut rig = Rig::turning();
        rig.faults.push(fault);
        rig.run(1000);
        let why = rig.resume().unwrap_err();
        assert!(why.starts_with("recover the arm first") && why.contains(cause), "{why}");
        assert!(rig.controller.is_latched());
    }
}

#[test]
fn a_controller_that_is_activated_again_gets_a_motion_from_where_the_arm_is() {
    // The first is less than a joint may sag, and would still be a step for a controller that has let it go.
    for guided_by in [0.01, 0.5] {
        let mut rig = Rig::turning();
        rig.controller.latch(Latch::Stopped);
        rig.run(500);
        rig.faults.push("controller");
        rig.run(1000);
        rig.place_joint(0, rig.measured[0] + guided_by);
        rig.faults.clear();
        rig.run(100);
        let (place, count) = (rig.measured.clone(), rig.sent.len());
        rig.resume().unwrap();
        rig.run(1000);
        assert_eq!(rig.sent[count].1.points[0].1.positions, place);
    }
}

#[test]
fn a_controller_that_has_never_been_active_is_sent_nothing_until_it_is() {
    let mut rig = Rig::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.3))));
    rig.faults.push("controller");
    rig.run(3000);
    assert!(rig.sent.is_empty() && rig.hold().contains("is not active"), "{}", rig.hold());
    rig.faults.clear();
    rig.run(1000);
    assert!(rig.arm.velocities[0] > 0.2, "{}", rig.hold());
}

#[test]
fn with_no_controller_manager_a_subscriber_will_do_and_its_end_latches() {
    let mut rig = Rig::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.3))));
    rig.has_controller_state = false;
    rig.run(1000);
    assert!(rig.arm.velocities[0] > 0.2, "{}", rig.hold());
    let gone = rig.now;
    rig.controller.set_subscribed(false);
    rig.run(500);
    rig.controller.set_subscribed(true);
    rig.run(1000);
    assert_eq!((rig.last_sent(), rig.resume()), (gone, Ok(Latch::ControllerLost)));
}

#[test]
fn a_reflex_latches_on_the_way_home_and_between_an_episodes_tasks_but_not_once_all_is_over() {
    for (task, is_in_episode, latches) in [(Some(Task::Home), false, true), (None, true, true), (None, false, false)] {
        let mut rig = Rig::turning();
        rig.controller.set_in_episode(is_in_episode);
        rig.controller.set_task(task.clone());
        rig.run(500);
        rig.faults = vec!["joints", "controller"];
        rig.run(2000);
        rig.faults.clear();
        rig.run(100);
        assert_eq!(rig.controller.is_latched(), latches, "{task:?}, {is_in_episode}");
    }
}

#[test]
fn joint_states_that_are_stale_only_because_they_are_late_do_not_latch() {
    let mut rig = Rig::turning();
    rig.delay_joint_states(400);
    rig.run(1500);
    assert!(rig.arm.velocities[0] > 0.2, "{}", rig.hold());
}

/// Blocks the arm, and gives how many trajectories had been sent as it latched.
fn block_until_latched(rig: &mut Rig) -> usize {
    rig.faults.push("blocked");
    let blocked = rig.now;
    while !rig.controller.is_latched() {
        rig.run(1);
        assert!(rig.now < blocked + ms(1600), "it pushes by {} with no hold", rig.push());
    }
    rig.sent.len()
}

#[test]
fn a_blocked_arm_latches_and_is_sent_once_to_where_it_stands() {
    let pushes: [(&str, fn(&_) -> _, &str); 3] = [
        ("robomme", |measured| turn(measured, 0.5), "panda_joint1 stays"),
        ("robomme", |measured| turn(measured, 0.1), "something resists the arm"),
        ("pi05_droid", |_| vec![vec![0.3, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]; 15], "something resists the arm"),
    ];
    for (embodiment, policy, cause) in pushes {
        let mut rig = Rig::new(embodiment, 0.25, Box::new(move |measured| Ok(policy(measured))));
        rig.run(1000);
        let count = block_until_latched(&mut rig);
        rig.run(400);
        assert!(rig.hold().contains(cause) && rig.push() == 0.0, "{}, by {}", rig.hold(), rig.push());
        rig.run(3000);
        assert_eq!(rig.sent.len(), count + 1);

        let place = rig.measured.clone();
        rig.faults.clear();
        rig.resume().unwrap();
        rig.run(1000);
        assert_eq!(rig.sent[count + 1].1.points[0].1.positions, place);
        assert!(rig.arm.velocities[0] > 0.05, "{}", rig.hold());
    }
}

#[test]
fn with_no_fresh_state_a_blocked_arm_is_sent_nothing() {
    let mut rig = Rig::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.5))));
    rig.run(1000);
    let count = block_until_latched(&mut rig);
    rig.faults.push("joints");
    rig.run(3000);
    assert_eq!(rig.sent.len(), count);
    rig.faults.pop();
    rig.run(400);
    assert_eq!((rig.sent.len(), rig.push()), (count + 1, 0.0));
}

#[test]
fn an_arm_that_is_left_pressing_by_any_hold_is_relieved() {
    let holds: [fn(&mut Rig); 3] = [
        |rig| rig.controller.set_task(None),
        |rig| rig.controller.latch(Latch::Stopped),
        |rig| {
            rig.latency = ms(60_000);
            rig.controller.set_task(subgoal());
        },
    ];
    for hold in holds {
        let mut rig = Rig::turning();
        rig.faults.push("blocked");
        rig.run(200);
        assert!(rig.push() > 0.04);
        hold(&mut rig);
        rig.run(1500);
        assert_eq!(rig.push(), 0.0, "{}", rig.hold());
    }
}

#[test]
fn an_arm_that_another_stack_moves_after_its_task_is_left_alone() {
    let mut rig = Rig::turning();
    rig.controller.set_task(None);
    rig.run(500);
    let count = rig.sent.len();
    rig.faults.push("blocked");
    rig.measured[1] += 0.3;
    rig.run(3000);
    assert!(rig.sent.len() == count && !rig.controller.is_latched());
}

#[test]
fn a_brief_contact_does_not_latch() {
    let mut rig = Rig::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.1))));
    rig.run(1000);
    rig.faults.push("blocked");
    rig.run(800);
    assert!(rig.push() > 0.03);
    rig.faults.clear();
    rig.run(2000);
    assert_eq!(rig.hold(), "");
}
