//! When the gripper is sent a command, and when that counts as done.

use gamma_arm::{Robot, control::Task, primitive::Primitive};

use crate::{
    rig::{Rig, edited, ms, turn},
    urdf::urdf,
};

fn release(rig: &mut Rig) -> Result<(), String> {
    rig.controller.set_task(Some(Task::Primitive { episode: String::new(), primitive: Primitive::Open }));
    rig.run(3000);
    rig.endings.pop().unwrap()
}

#[test]
fn fingers_that_stand_wider_than_open_are_not_told_to_open() {
    let robot =
        Robot::parse(&edited("robots/panda", "{position: 0.04, width: 0.08}", "{position: 0.039, width: 0.078}"));
    let mut rig =
        Rig::of(robot.unwrap(), &urdf(), "robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.1))), ms(150));
    rig.run(1000);
    assert_eq!(release(&mut rig), Ok(()));
    assert!(!rig.sent.is_empty() && rig.gripper.is_empty());
}

#[test]
fn a_release_is_sent_again_while_the_fingers_are_shut_and_says_that_they_are() {
    let mut rig = Rig::new("robomme", 0.25, Box::new(|_| unreachable!()));
    rig.widest = 0.01;
    assert_eq!(release(&mut rig), Err("the fingers stay 2.0 cm apart; see the log of the gripper's driver".into()));
    assert!(release(&mut rig).is_err());
    assert_eq!(rig.gripper, [false, false]);
    rig.widest = 0.04;
    assert_eq!(release(&mut rig), Ok(()));
}

#[test]
fn a_gripper_that_never_reports_holds_the_arm_by_name() {
    let mut rig = Rig::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.3))));
    rig.robot.gripper.joints = vec!["another_finger".into()];
    rig.run(2000);
    assert_eq!(rig.hold(), "nothing with a stamp has come from the gripper's joint panda_finger_joint1");
    assert!(rig.sent.is_empty() && rig.gripper.is_empty());
}

#[test]
fn positions_that_cannot_be_paired_with_their_names_hold_the_arm_by_name() {
    let mut rig = Rig::new("robomme", 0.25, Box::new(|measured| Ok(turn(measured, 0.3))));
    rig.faults.push("pairing");
    rig.run(2000);
    assert_eq!(rig.hold(), "a joint state has 9 names and 8 positions, so they cannot be paired; mend its driver");
    assert!(rig.sent.is_empty() && rig.gripper.is_empty());
}
