//! Robot files, embodiments and descriptions that must be refused.

use gamma_arm::{Kinematics, Robot, embodiment::Embodiment};

use crate::{
    rig::{config, edited},
    urdf::urdf,
};

#[test]
fn a_robot_file_with_a_limit_missing_or_in_another_unit_is_refused_at_its_line() {
    for (from, to, cause) in [
        (", acceleration: 7.5", "", "line 12: arm.joints.panda_joint2: missing field `acceleration`"),
        (
            "[-1.7628, 1.7628]",
            "[-101, 101]",
            "line 12: arm.joints.panda_joint2.position: give [lowest, highest] in radians",
        ),
        ("velocity: 2.61", "velocity: .nan", "panda_joint5.velocity"),
        ("velocity: 2.61", "velocity: -1", "panda_joint5.velocity"),
        ("  tracking_error: 0.15", "  tracking_error: 0.15\n  sag: 0", "arm.sag"),
        ("z: [0.0, 0.8]", "z: [0, 800]", "arm.workspace.z"),
        (", z: [0.0, 0.8]", "", "missing field `z`"),
        (
            "  tracking_error: 0.15",
            "  tracking_error: 0.15\n  home: [0, 0, 0, 0, 0, 0, 0]",
            "panda_joint4 would be at 0.000",
        ),
    ] {
        let refusal = Robot::parse(&edited("robots/panda", from, to)).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_robot_file_must_name_exactly_the_joints_that_move_the_hand() {
    let robot = Robot::parse(&config("robots/panda")).unwrap();
    let names = robot.arm_to_drive().unwrap().names();
    let refusal =
        |names: &[String]| Kinematics::new(&urdf(), &robot.hand).unwrap().in_order(names).err().unwrap().to_string();
    assert!(refusal(&names[..6]).contains("omits `panda_joint7`"));
    assert!(refusal(&[names, vec!["rail".into()]].concat()).contains("`rail` does not move the hand"));
}

#[test]
fn every_bundled_file_is_well_formed() {
    for robot in ["panda", "fr3", "fr3_robotiq", "ur5e_robotiq"] {
        assert!(Robot::parse(&config(&format!("robots/{robot}"))).unwrap().arm_to_drive().is_ok());
    }
    for (embodiment, width) in [("robomme", 8), ("pi05_droid", 8), ("pi05_libero", 7), ("ur5", 7)] {
        assert_eq!(Embodiment::parse(&config(&format!("embodiments/{embodiment}"))).unwrap().action_width(), width);
    }
}

#[test]
fn an_embodiment_cannot_cite_points_in_a_picture_that_it_resizes() {
    let refusal = Embodiment::parse(&edited("embodiments/pi05_droid", "prompt: words", "prompt: subgoal")).unwrap_err();
    assert!(refusal.to_string().contains("points are in the pack's frame"), "{refusal}");
}

#[test]
fn an_embodiment_cannot_cite_points_in_a_picture_that_it_mirrors() {
    let file = edited("embodiments/robomme", "{camera: front}", "{camera: front, mirror: true}");
    assert!(Embodiment::parse(&file).unwrap_err().to_string().contains("`mirror`"));
}

#[test]
fn each_arms_preset_has_the_gripper_that_its_policy_was_trained_with() {
    for arm in ["fr3", "fr3_robotiq", "ur5e_robotiq"] {
        let preset: serde_yaml::Value = config(&format!("../params/arm_{arm}")).parse().unwrap();
        let named = |key: &str| preset["/**"]["ros__parameters"][key].as_str().unwrap().to_owned();
        let robot = Robot::parse(&config(&format!("robots/{}", named("robot")))).unwrap();
        let embodiment = Embodiment::parse(&config(&format!("embodiments/{}", named("embodiment")))).unwrap();
        assert_eq!(embodiment.check_gripper(&robot.gripper), Ok(()), "{arm}");
    }
    let (droid, fr3) = (config("embodiments/pi05_droid"), Robot::parse(&config("robots/fr3")).unwrap());
    let why = Embodiment::parse(&droid).unwrap().check_gripper(&fr3.gripper).unwrap_err();
    assert!(why.contains("trained with a Robotiq 2F-85, and this robot has a Franka Hand"), "{why}");
}

#[test]
fn an_fr3s_fourth_joint_reaches_robommes_poses_and_keeps_to_frankas_speed_near_its_end() {
    for name in ["fr3", "fr3_robotiq"] {
        let robot = Robot::parse(&config(&format!("robots/{name}"))).unwrap();
        let limits = robot.arm_to_drive().unwrap().joints["fr3_joint4"];
        let [lowest, _] = limits.position;
        assert!(lowest < -2.87);
        for way in (0..1000).map(|thousandths| f64::from(thousandths) / 1000.0) {
            let ours = (2.0 * limits.acceleration * way).sqrt().min(limits.velocity);
            // From libfranka's `computeLowerLimitsJointVelocity`.
            let frankas = (8.0 * (3.0481 + lowest + way)).sqrt() - 0.3;
            assert!(ours < frankas, "{ours} rad/s at {way} from the end");
        }
    }
}
