//! What a chunk means, and which are refused.

use gamma_arm::{
    Joints,
    control::Task,
    embodiment::Measured,
    policy::{Chunk, PolicyError},
    space::Vector,
};

use crate::rig::{Rig, START, ms, turn};

#[test]
fn the_arm_never_pauses_between_chunks() {
    let policies: [(&str, fn(&_) -> _); 3] = [
        ("robomme", |measured| turn(measured, 0.2)),
        ("pi05_droid", |_| vec![vec![0.1, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]; 15]),
        ("pi05_libero", |_| vec![vec![0.0, 0.2, 0.0, 0.0, 0.0, 0.0, -1.0]; 10]),
    ];
    for (embodiment, policy) in policies {
        let mut rig = Rig::new(embodiment, 0.25, Box::new(move |measured| Ok(policy(measured))));
        rig.run(800);
        let speeds: Vec<f64> = (0..300).map(|_| (rig.run(10), rig.arm.velocities.norm()).1).collect();
        let (slowest, mean) = (speeds.iter().copied().fold(f64::MAX, f64::min), speeds.iter().sum::<f64>() / 300.0);
        assert!(slowest > 0.4 * mean && mean > 0.08, "{embodiment}: {slowest} of {mean}; {:?}", rig.endings);
    }
}

#[test]
fn a_cartesian_action_moves_the_hand_along_its_axis_and_keeps_its_rotation() {
    let mut rig = Rig::new("pi05_libero", 0.25, Box::new(|_| Ok(vec![vec![0.0, 0.0, -0.2, 0.0, 0.0, 0.0, -1.0]; 10])));
    let before = rig.kinematics.hand(&rig.arm.positions);
    rig.run(2000);
    let after = rig.kinematics.hand(&rig.arm.positions);
    let way = after.translation.vector - before.translation.vector;
    assert!(way.z < -0.06 && way.xy().norm() < 0.005 && after.rotation.angle_to(&before.rotation) < 0.01, "{way}");
}

#[test]
fn the_gripper_waits_for_a_slowed_arm_to_reach_the_place() {
    let step = |step: u8| [&[0.1 * f64::from(step.min(5))], &START[1..], &[if step > 6 { -1.0 } else { 1.0 }]].concat();
    let mut rig = Rig::new("robomme", 0.1, Box::new(move |_| Ok((0..20).map(step).collect())));
    rig.latency = ms(10);
    while rig.gripper != [true] {
        rig.run(10);
        assert!(rig.now < ms(10_000));
    }
    assert!(rig.arm.positions[0] > 0.48, "{}", rig.arm.positions);
}

#[test]
fn a_new_subgoal_drops_the_running_chunk_and_the_one_on_its_way() {
    for wait in (0..700).step_by(50) {
        let mut rig = Rig::turning();
        rig.run(wait);
        rig.controller.set_task(Some(Task::Subgoal { episode: "one".into() }));
        rig.policy = Box::new(|measured| Ok(turn(measured, -0.3)));
        let furthest = rig.arm.positions[0] + 0.02;
        assert!((0..100).all(|_| (rig.run(10), rig.arm.positions[0] < furthest).1) && rig.arm.velocities[0] < -0.2);
    }
}

#[test]
fn a_policy_that_aims_just_into_the_table_slides_along_it() {
    for depth in [0.0, 0.002, 0.01, 0.025] {
        let arm = Rig::new("robomme", 0.5, Box::new(|measured| Ok(turn(measured, 0.0))));
        let mut path: Vec<Joints> = vec![arm.arm.positions.clone()];
        let mut hand = arm.kinematics.hand(&path[0]);
        let (drop, sideways) = ((hand.translation.z + depth) / 40.0, 0.005);
        for step in 0..80 {
            hand.translation.vector += if step < 40 { -Vector::z() * drop } else { Vector::y() * sideways };
            path.push(arm.kinematics.reach(&hand, &path[step]).unwrap());
        }
        let chunk: Chunk = path.iter().map(|joints| [joints.as_slice(), &[1.0]].concat()).collect();
        let policy = move |measured: &Measured| {
            let nearest = (0..path.len()).min_by_key(|at| ((&path[*at] - &measured.joints).norm() * 1e6) as u64);
            Ok((0..20).map(|step| chunk[(nearest.unwrap() + step).min(80)].clone()).collect())
        };
        let mut rig = Rig::new("robomme", 0.5, Box::new(policy));
        rig.run(12_000);
        let end = rig.kinematics.hand(&rig.arm.positions).translation.vector;
        assert!(rig.endings.is_empty(), "{depth}: {:?}", rig.endings);
        assert!((0.0..0.005).contains(&end.z) && end.y > 0.19, "{depth}: {end}");
    }
}

#[test]
fn a_policy_that_aims_just_past_a_joints_end_stops_there() {
    let step = [&START[..6], &[2.8973 + 0.03, 1.0]].concat();
    let mut rig = Rig::new("robomme", 0.5, Box::new(move |_| Ok(vec![step.clone(); 20])));
    rig.run(5000);
    assert!(rig.endings.is_empty(), "{:?}", rig.endings);
    assert!((2.88..2.8973).contains(&rig.arm.positions[6]), "{}", rig.arm.positions);
}

#[test]
fn a_bad_chunk_ends_the_goal_with_the_joint_and_the_number_and_none_of_it_is_sent() {
    let with = |column: usize, number| {
        let mut chunk = vec![[&START[..], &[1.0]].concat(); 20];
        chunk[19][column] = number;
        Ok(chunk)
    };
    for (reply, cause) in [
        (Ok(vec![vec![0.0; 7]; 20]), "have 7 numbers, and the embodiment's have 8"),
        (with(2, f64::NAN), "step 19 of the policy's chunk is refused: panda_joint3 is NaN"),
        (with(7, f64::INFINITY), "the gripper is inf"),
        (with(3, 0.25), "panda_joint4 would be at 0.250, outside -3.0718 to -0.0698"),
        (with(1, 0.9), "the hand would be at z = -0."),
        (Err(PolicyError::Failed("Traceback".into())), "Traceback"),
    ] {
        let mut rig = Rig::new("robomme", 0.25, Box::new(move |_| reply.clone()));
        rig.run(2000);
        assert!(matches!(&rig.endings[..], [Err(why)] if why.contains(cause)), "{:?}", rig.endings);
        assert!(rig.sent.is_empty() && rig.gripper.is_empty());
    }
}
