//! Continuous joints and mimic joints.

use std::{cell::Cell, f64::consts::TAU, rc::Rc};

use gamma_arm::{
    Joints, Kinematics, Robot, Urdf,
    control::{Envelope, Task},
    robot::Hand,
};

use crate::{
    rig::{Policy, Rig, START, config, edited, ms},
    urdf::urdf,
};

/// A Panda whose last joint has this range, and is reported from -π to π.
fn wrapping(range: &str, home: f64, policy: Policy) -> Rig {
    let mut file = edited(
        "robots/panda",
        "panda_joint7: {position: [-2.8973, 2.8973]",
        &format!("panda_joint7: {{position: {range}"),
    );
    file.text += &format!("  home: {:?}\n", [&START[..6], &[home]].concat());
    let mut rig = Rig::of(Robot::parse(&file).unwrap(), &urdf(), "robomme", 0.5, policy, ms(150));
    // The rig's own check takes the range at its word.
    rig.robot =
        Robot::parse(&edited("robots/panda", "7: {position: [-2.8973, 2.8973]", "7: {position: [-13, 13]")).unwrap();
    rig.wraps = true;
    rig
}

#[test]
fn a_continuous_joint_goes_home_the_short_way_unless_its_range_forbids_that() {
    for (range, from, home, way) in [
        ("[-6.28, 6.28]", -3.08, 3.1, 6.18 - TAU),
        ("[-3.14, 3.14]", -3.08, 3.1, 6.18 - TAU),
        ("[-2.9, 2.9]", -2.8, 2.8, 5.6),
        // It is reported at -2.78, outside its range.
        ("[0, 4]", 3.5, 3.0, -0.5),
    ] {
        let mut rig = wrapping(range, home, Box::new(|_| unreachable!()));
        rig.controller.set_task(None);
        rig.place_joint(6, from);
        rig.run(100);
        rig.controller.set_task(Some(Task::Home));
        rig.run(6000);
        assert_eq!(rig.endings, [Ok(())], "{range}");
        assert!((rig.measured[6] - from - way).abs() < 0.005, "{range}: {}", rig.measured[6] - from);
    }
}

#[test]
fn a_policy_turns_a_continuous_joint_across_its_seam_and_sees_it_as_the_driver_reports_it() {
    let seen = Rc::new(Cell::new(0.0));
    let last_seen = Rc::clone(&seen);
    let policy: Policy = Box::new(move |measured| {
        last_seen.set(measured.reported_joints[6]);
        let wrapped = |step: u8| (last_seen.get() + f64::from(step) / 20.0 + TAU / 2.0).rem_euclid(TAU) - TAU / 2.0;
        Ok((1..=20).map(|step| [&START[..6], &[wrapped(step), 1.0]].concat()).collect())
    });
    let mut rig = wrapping("[-3.14, 3.14]", 0.0, policy);
    rig.run(1000);
    for _ in 0..400 {
        rig.run(10);
        assert!(rig.arm.velocities[6] > 0.4, "{} at {}", rig.hold(), rig.measured[6]);
    }
    assert!(rig.measured[6] > 4.5 && seen.get() < 0.0, "{} is seen as {}", rig.measured[6], seen.get());
}

#[test]
fn a_whole_turn_that_another_stack_has_made_is_not_taken_for_a_wrap() {
    let mut rig = wrapping("[-13, 13]", 0.0, Box::new(|_| unreachable!()));
    rig.wraps = false;
    rig.controller.set_task(None);
    rig.run(100);
    rig.place_joint(6, START[6] + TAU);
    rig.run(100);
    rig.controller.set_task(Some(Task::Home));
    rig.run(3000);
    assert!(rig.endings == [Ok(())] && (rig.measured[6] - TAU).abs() < 0.005, "{}", rig.measured[6]);
}

#[test]
fn degrees_for_a_continuous_joint_are_refused() {
    let mut rig = wrapping("[-3.14, 3.14]", 0.0, Box::new(|_| Ok(vec![[&START[..6], &[90.0, 1.0]].concat(); 20])));
    rig.run(1000);
    assert!(matches!(&rig.endings[..], [Err(why)] if why.contains("no angle in radians")) && rig.sent.is_empty());
}

/// Two links of a metre. A belt turns the second back, so that it stays level.
const PARALLELOGRAM: &str = r#"<robot name="r"><link name="base"/><link name="upper"/><link name="level"/>
    <joint name="shoulder" type="continuous"><parent link="base"/><child link="upper"/><axis xyz="0 0 1"/></joint>
    <joint name="belt" type="continuous"><parent link="upper"/><child link="level"/><origin xyz="1 0 0"/>
    <axis xyz="0 0 1"/><mimic joint="shoulder" multiplier="-1" offset="0.2"/></joint></robot>"#;

#[test]
fn a_mimic_joint_follows_its_source_and_takes_no_command() {
    let kinematics = Kinematics::new(PARALLELOGRAM, &Hand { link: "level".into(), offset: [1.0, 0.0, 0.0] }).unwrap();
    assert_eq!(kinematics.joints(), ["shoulder"]);
    let hand = kinematics.hand(&Joints::from_element(1, 0.7));
    assert!(
        (hand.translation.x - 0.7_f64.cos() - 0.2_f64.cos()).abs() < 1e-9 && (hand.rotation.angle() - 0.2).abs() < 1e-9
    );
    assert!((kinematics.reach(&hand, &Joints::zeros(1)).unwrap()[0] - 0.7).abs() < 1e-3);

    let refusal = kinematics.in_order(&["shoulder".into(), "belt".into()]).err().unwrap();
    assert!(refusal.to_string().starts_with("`belt` mimics `shoulder`"), "{refusal}");
}

#[test]
fn joints_that_mimic_nothing_real_are_refused() {
    for (source, cause) in [("belt", "in a loop"), ("elbow", "`belt` mimics `elbow`, which is not in the URDF")] {
        let description = PARALLELOGRAM.replace(r#"mimic joint="shoulder""#, &format!(r#"mimic joint="{source}""#));
        let refusal = Kinematics::new(&description, &Hand { link: "level".into(), offset: [0.0; 3] }).err().unwrap();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn a_grippers_joint_that_mirrors_another_is_refused_as_their_mean_never_changes() {
    let robot = Robot::parse(&config("robots/panda")).unwrap();
    let envelope = |multiplier: i8| {
        let finger = |n, mimic: &str| {
            format!(
                r#"<link name="f{n}"/><joint name="panda_finger_joint{n}" type="continuous"><parent link="panda_hand"/>
                <child link="f{n}"/>{mimic}</joint>"#
            )
        };
        let mimic = format!(r#"<mimic joint="panda_finger_joint1" multiplier="{multiplier}"/>"#);
        let end = [finger(1, ""), finger(2, &mimic), "</robot>".into()].concat();
        Envelope::new(&robot, &Urdf::parse(&urdf().replace("</robot>", &end)).unwrap(), 1.0, ms(10))
    };
    assert!(envelope(1).is_ok());
    assert!(envelope(-1).err().unwrap().to_string().contains("their mean is no width"));
}
