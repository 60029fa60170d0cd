//! Whatever goes wrong in the middle of a motion, the arm comes to rest and is sent nothing more.

use gamma_arm::{
    control::{Latch, Task},
    policy::PolicyError,
};

use crate::rig::{ROBOT_CLOCK, Rig, ms, turn};

#[test]
fn a_stale_camera_or_subgoal_holds_the_arm_until_it_is_back() {
    for (fault, within, cause) in [("camera", 510, "the camera"), ("conductor", 2410, "renewed")] {
        let mut rig = Rig::turning();
        let began = rig.now;
        rig.faults.push(fault);
        rig.run(4000);
        assert!(rig.last_sent() <= began + ms(within) && rig.arm.is_at_rest(), "{fault}");
        assert!(rig.hold().contains(cause), "{}", rig.hold());

        rig.faults.clear();
        rig.run(1000);
        assert!(rig.arm.velocities[0] > 0.2, "{fault}: {}", rig.hold());
        assert!(rig.gripper.is_empty() && rig.endings.is_empty());
    }
}

/// A trajectory controller rejects a trajectory that ends in the past, and a slow one lasts only three cycles.
#[test]
fn a_motion_that_began_while_the_joint_states_were_late_starts_again_on_time() {
    for delay in [15, 50, 95, 400] {
        let mut rig = Rig::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.05))));
        rig.stamp_delay = ms(delay);
        while rig.sent.is_empty() {
            rig.run(1);
        }
        rig.stamp_delay = ms(0);
        rig.run(10);
        assert!(rig.hold().contains("joint states came late"), "{delay}: {}", rig.hold());

        rig.run(1000);
        for (sent, trajectory) in &rig.sent[1..] {
            assert_eq!(trajectory.start, ROBOT_CLOCK + *sent, "{delay}");
        }
        assert!(rig.arm.velocities[0] > 0.02, "{delay}: {}", rig.hold());
    }
}

#[test]
fn joint_states_that_come_a_little_late_during_a_motion_do_not_stop_it() {
    let mut rig = Rig::turning();
    for delay in [60, 0] {
        rig.stamp_delay = ms(delay);
        for _ in 0..500 {
            rig.run(1);
            assert_eq!(rig.hold(), "");
        }
    }
}

#[test]
fn a_clock_that_jumps_back_holds_the_arm() {
    let mut rig = Rig::turning();
    rig.stamp_delay = ms(200);
    rig.run(270);
    assert!(rig.hold().contains("clock has jumped back"), "{}", rig.hold());
}

#[test]
fn a_dead_executor_leaves_an_arm_at_rest_within_300_ms_even_at_full_speed() {
    let mut rig = Rig::new(
        "robomme",
        1.0,
        Box::new(|measured| {
            Ok(turn(measured, 5.0)
                .into_iter()
                .map(|mut it| {
                    it[0] = it[0].min(0.8);
                    it
                })
                .collect())
        }),
    );
    rig.run(600);
    assert!(rig.arm.velocities[0] > 2.0);
    rig.faults.push("executor");
    rig.run(300);
    assert!(rig.arm.is_at_rest());
}

#[test]
fn a_stop_rests_the_arm_within_100_ms_at_the_default_scale_and_only_a_resume_ends_it() {
    let mut rig = Rig::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.7))));
    rig.run(1000);
    assert!(rig.arm.velocities[0] > 0.5);
    rig.controller.latch(Latch::Stopped);
    rig.run(100);
    assert!(rig.arm.is_at_rest());

    rig.controller.set_task(Some(Task::Subgoal { episode: "one".into() }));
    rig.run(2000);
    rig.controller.set_task(Some(Task::Home));
    rig.run(500);
    assert_eq!(rig.last_sent(), ms(1000));
    assert!(matches!(&rig.endings[..], [Err(why)] if why.contains("gamma resume")));

    rig.resume().unwrap();
    rig.controller.set_task(Some(Task::Home));
    rig.run(4000);
    assert_eq!(rig.endings.last(), Some(&Ok(())));
    assert!(rig.arm.is_at_rest() && (rig.arm.positions[3] + 1.571).abs() < 0.005, "{}", rig.arm.positions);
}

#[test]
fn joint_states_that_come_late_in_a_burst_do_not_pass_for_a_blocked_arm() {
    let mut rig = Rig::with_state_timeout("robomme", 0.5, Box::new(|measured| Ok(turn(measured, 0.9))), ms(1000));
    rig.place_joint(0, -0.8);
    rig.run(700);
    assert!(rig.arm.velocities[0] > 0.7);
    rig.delay_joint_states(400);
    assert!(!rig.controller.is_latched(), "{}", rig.hold());
    rig.run(700);
    assert!(rig.arm.velocities[0] > 0.7, "{}", rig.hold());
}

#[test]
fn a_policy_that_is_gone_or_late_holds_the_arm_and_its_late_chunk_is_never_run() {
    let mut rig = Rig::turning();
    rig.policy = Box::new(|_| Err(PolicyError::Unavailable("it hung up".into())));
    rig.run(2000);
    assert!(rig.arm.is_at_rest() && rig.hold() == "it hung up");

    let last = rig.last_sent();
    rig.policy = Box::new(|measured| Ok(turn(measured, 0.3)));
    rig.latency = ms(2500);
    rig.run(8000);
    assert!(rig.last_sent() == last && rig.hold().contains("the limit is 2s"), "{}", rig.hold());

    rig.latency = ms(100);
    rig.run(4000);
    assert!(rig.arm.velocities[0] > 0.2 && rig.endings.is_empty());
}

#[test]
fn a_directive_of_another_episode_moves_nothing() {
    let mut rig = Rig::turning();
    rig.controller.set_task(Some(Task::Subgoal { episode: "two".into() }));
    rig.run(2000);
    assert_eq!(rig.last_sent(), ms(1000));
}
