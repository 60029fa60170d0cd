use gamma_arm::{
    control::Task,
    primitive::{Invocation, Primitive, Until},
    space::{self, Isometry, Rotation, Vector},
};

use crate::rig::{Rig, ms, turn};

/// Its policy always says to stand still with the fingers open.
fn idle() -> Rig {
    let mut rig = Rig::new("robomme", 0.5, Box::new(|measured| Ok(turn(measured, 0.0))));
    rig.controller.set_task(None);
    rig.run(100);
    rig
}

fn hand(rig: &Rig) -> Isometry {
    rig.kinematics.hand(&rig.measured)
}

fn shifted(rig: &Rig, by: [f64; 3]) -> Isometry {
    Isometry { translation: (hand(rig).translation.vector + Vector::from(by)).into(), ..hand(rig) }
}

fn start(rig: &mut Rig, primitive: Primitive) {
    rig.controller.set_task(Some(Task::Primitive { episode: "one".into(), primitive }));
}

fn finish(rig: &mut Rig, mut watch: impl FnMut(&Rig)) -> Result<(), String> {
    for _ in 0..1000 {
        rig.run(10);
        watch(rig);
        if let Some(ending) = rig.endings.pop() {
            return ending;
        }
    }
    panic!("it does not end: {}", rig.hold())
}

fn perform(rig: &mut Rig, primitive: Primitive) -> Result<(), String> {
    start(rig, primitive);
    finish(rig, |_| {})
}

fn act(until: Until) -> Primitive {
    let [instruction, subgoal, words] = ["pour"; 3].map(String::from);
    Primitive::Act(Invocation { instruction, subgoal, words, until, rise: 0.03, plan_step: 0, seconds: 2.0 })
}

#[test]
fn a_move_is_straight_and_keeps_the_hands_orientation() {
    let mut rig = idle();
    let (from, goal) = (hand(&rig), shifted(&rig, [0.0, 0.3, 0.0]));
    start(&mut rig, Primitive::Move(space::pose(&Isometry { rotation: Rotation::identity(), ..goal })));
    let on_the_line = |rig: &Rig| {
        let off = hand(rig).translation.vector - from.translation.vector;
        assert!(off.xz().norm() < 0.002 && hand(rig).rotation.angle_to(&from.rotation) < 0.01, "{off:?}");
    };
    assert_eq!(finish(&mut rig, on_the_line), Ok(()));
    assert!((hand(&rig).translation.vector - goal.translation.vector).norm() < 0.002);
    assert!(rig.gripper.is_empty(), "a move has touched the gripper");
}

#[test]
fn a_turn_keeps_the_hands_place() {
    let mut rig = idle();
    let goal = Isometry { rotation: Rotation::from_euler_angles(1.2, 0.0, 0.0) * hand(&rig).rotation, ..hand(&rig) };
    start(&mut rig, Primitive::Orient(space::pose(&Isometry { translation: Vector::zeros().into(), ..goal })));
    let in_place = |rig: &Rig| assert!((hand(rig).translation.vector - goal.translation.vector).norm() < 0.005);
    assert_eq!(finish(&mut rig, in_place), Ok(()));
    assert!(hand(&rig).rotation.angle_to(&goal.rotation) < 0.01);
}

#[test]
fn a_way_out_of_the_workspace_or_out_of_reach_moves_nothing() {
    for (by, cause) in [([0.0, 0.0, -0.5], "outside the workspace"), ([0.28, 0.45, 0.3], "cannot reach")] {
        let mut rig = idle();
        let [fine, goal] = [[0.0, 0.1, 0.0], by].map(|by| space::pose(&shifted(&rig, by)));
        assert_eq!(perform(&mut rig, Primitive::Check(vec![fine])), Ok(()));
        for primitive in [Primitive::Check(vec![fine, goal]), Primitive::Move(goal)] {
            let why = perform(&mut rig, primitive).unwrap_err();
            assert!(why.contains(cause), "{why}");
        }
        assert!(rig.sent.is_empty());
    }
}

#[test]
fn joint_states_that_come_late_in_a_burst_do_not_pass_for_resistance() {
    // Each burst begins just before a poll, which so sees the hand where it was as the states stopped.
    for (after, delay) in [300, 600, 900].into_iter().flat_map(|after| [229, 289, 349].map(|delay| (after, delay))) {
        let mut rig = Rig::with_state_timeout("robomme", 0.5, Box::new(|measured| Ok(turn(measured, 0.0))), ms(1000));
        let goal = space::pose(&shifted(&rig, [0.0, 0.3, -0.1]));
        start(&mut rig, Primitive::Move(goal));
        rig.run(after);
        rig.delay_joint_states(delay);
        assert_eq!(finish(&mut rig, |_| {}), Ok(()), "{delay} ms late after {after} ms");
    }
}

#[test]
fn a_move_that_meets_resistance_stops_and_presses_no_more() {
    let mut rig = idle();
    let goal = shifted(&rig, [0.0, 0.0, -0.25]);
    start(&mut rig, Primitive::Move(space::pose(&goal)));
    rig.run(400);
    rig.faults.push("blocked");
    assert!(finish(&mut rig, |_| {}).unwrap_err().starts_with("the hand met resistance"));
    rig.run(400);
    assert!(!rig.controller.is_latched(), "{}", rig.hold());
    assert!((&rig.arm.positions - &rig.measured).amax() < 0.01);
}

#[test]
fn a_move_holds_with_the_conductor_and_then_goes_on() {
    let mut rig = idle();
    rig.faults.push("conductor");
    rig.run(2500);
    let goal = shifted(&rig, [0.0, 0.1, 0.0]);
    start(&mut rig, Primitive::Move(space::pose(&goal)));
    rig.run(1000);
    assert!(rig.sent.is_empty() && rig.endings.is_empty());
    rig.faults.clear();
    assert_eq!(finish(&mut rig, |_| {}), Ok(()));
}

#[test]
fn two_polls_in_one_cycle_do_not_fail_an_arm_that_stands() {
    let mut rig = idle();
    rig.jitter = ms(8);
    rig.thing = 0.02;
    for primitive in [Primitive::Open, Primitive::Close, act(Until::Released)] {
        assert_eq!(perform(&mut rig, primitive), Ok(()));
    }
    assert_eq!(rig.gripper, [true, false]);
}

#[test]
fn a_way_that_a_limit_blocks_fails_once_the_arm_stands() {
    let mut rig = idle();
    // The wrist swings the hand from above the table to above the table, and through it on the way.
    let mut in_the_table = rig.kinematics.hand(&rig.arm.positions);
    in_the_table.translation.vector = space::Vector::new(0.5, 0.0, -0.02);
    let halfway = rig.kinematics.reach(&in_the_table, &rig.arm.positions).unwrap();
    let [mut from, mut to] = [halfway.clone(), halfway];
    from[5] -= 1.2;
    to[5] += 0.8;
    from.iter().enumerate().for_each(|(joint, at)| rig.place_joint(joint, *at));
    rig.run(100);
    rig.policy = Box::new(move |_| Ok(vec![[to.as_slice(), &[1.0]].concat(); 20]));
    let why = perform(&mut rig, act(Until::Completed)).unwrap_err();
    assert!(why.starts_with("the straight way to the target leaves"), "{why}");
}

#[test]
fn a_grasp_is_kept_unless_the_policy_is_to_stop_on_a_release() {
    let mut rig = idle();
    rig.thing = 0.02;
    assert_eq!(perform(&mut rig, Primitive::Close), Ok(()));
    assert_eq!(perform(&mut rig, act(Until::Completed)).unwrap_err(), "the policy did not finish within 2 s");
    assert_eq!(rig.gripper, [true]);
    assert_eq!(perform(&mut rig, act(Until::Released)), Ok(()));
    assert_eq!(rig.gripper, [true, false]);
}

#[test]
fn the_policy_stops_on_what_the_fingers_show() {
    for (thing, until, ending) in [
        (0.02, Until::Grasped, Ok(())),
        (0.02, Until::Lifted, Err("the policy did not finish within 2 s")),
        (0.0, Until::Grasped, Err("the fingers closed on nothing")),
    ] {
        let mut rig = idle();
        rig.thing = thing;
        rig.policy = Box::new(|measured| Ok(vec![[measured.joints.as_slice(), &[-1.0]].concat(); 20]));
        assert_eq!(perform(&mut rig, act(until)), ending.map_err(String::from));
    }
}
