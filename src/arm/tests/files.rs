//! Robot files, embodiments and descriptions that must be refused.

use gamma_arm::{Kinematics, Robot, embodiment::Embodiment};
use gamma_text::yaml::TextFile;

use crate::{rig::config, urdf::urdf};

fn edited(path: &str, from: &str, to: &str) -> TextFile {
    let file = config(path);
    assert!(file.text.contains(from), "{from}");
    TextFile { text: file.text.replacen(from, to, 1), ..file }
}

#[test]
fn a_robot_file_with_a_limit_missing_or_in_another_unit_is_refused_at_its_line() {
    for (from, to, cause) in [
        (", acceleration: 7.5", "", "line 11: arm.joints.panda_joint2: missing field `acceleration`"),
        (
            "[-1.7628, 1.7628]",
            "[-101, 101]",
            "line 11: arm.joints.panda_joint2.position: give [lowest, highest] in radians",
        ),
        ("velocity: 2.61", "velocity: .nan", "panda_joint5.velocity"),
        ("velocity: 2.61", "velocity: -1", "panda_joint5.velocity"),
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
    for robot in ["panda", "fr3", "ur5e_robotiq"] {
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
