//! Relative steps go as far as they would on the policy's own arm.

use gamma_arm::{policy::Chunk, space::Vector};

use crate::rig::{Policy, Rig, START, ms};

fn hand(rig: &Rig) -> Vector {
    rig.kinematics.hand(&rig.measured).translation.vector
}

/// Its first chunk begins with these steps. All others stand still.
fn once(steps: Chunk) -> Policy {
    let still = vec![0.0; steps[0].len()];
    let mut steps = Some(steps);
    Box::new(move |_| {
        let mut chunk = steps.take().unwrap_or_default();
        chunk.resize(15, still.clone());
        Ok(chunk)
    })
}

fn run_once(embodiment: &str, speed_scale: f64, steps: Chunk) -> Rig {
    let mut rig = Rig::new(embodiment, speed_scale, once(steps));
    rig.latency = ms(20);
    rig.run(8000);
    assert_eq!(rig.endings, []);
    rig
}

#[test]
fn a_droid_step_covers_its_share_at_any_speed_and_of_any_size() {
    for (speed_scale, size) in
        [0.05, 0.25, 1.0].into_iter().flat_map(|scale| [0.02, 0.3, 1.0].map(|size| (scale, size)))
    {
        let rig = run_once("pi05_droid", speed_scale, vec![vec![size, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]; 6]);
        let share = (rig.measured[0] - START[0]) / (6.0 * 0.2 * size);
        assert!((share - 0.45).abs() < 0.005, "{share} of {size} at {speed_scale}");
    }
}

#[test]
fn a_libero_step_covers_its_share_at_any_speed() {
    for speed_scale in [0.05, 0.25, 1.0] {
        let rig = run_once("pi05_libero", speed_scale, vec![vec![0.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0]; 3]);
        let share = hand(&rig).y / (3.0 * 0.05);
        assert!((share - 0.27).abs() < 0.005, "{share} at {speed_scale}");
    }
}

#[test]
fn steps_keep_their_rate_across_chunks_of_any_length() {
    for (length, latency) in [(15, 300), (15, 10), (1, 10)] {
        let chunk = vec![vec![0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.2, 0.0]; length];
        let mut rig = Rig::new("pi05_droid", 0.25, Box::new(move |_| Ok(chunk.clone())));
        rig.latency = ms(latency);
        rig.run(1000);
        let before = rig.measured[6];
        rig.run(4000);
        let share = (before - rig.measured[6]) / (4.0 * 15.0 * 0.2 * 0.2);
        assert!((share - 0.45).abs() < 0.01, "{share} with {length} steps after {latency} ms");
    }
}

#[test]
fn a_descent_stops_at_the_workspaces_floor_and_slides_along_it() {
    let descents = [
        ("pi05_libero", vec![0.0, 0.1, -1.0, 0.0, 0.0, 0.0, -1.0]),
        ("pi05_droid", vec![0.03, 0.5, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0]),
    ];
    for ((embodiment, step), speed_scale) in descents.iter().flat_map(|it| [(it, 0.25), (it, 1.0)]) {
        let chunk = vec![step.clone(); 15];
        let mut rig = Rig::new(embodiment, speed_scale, Box::new(move |_| Ok(chunk.clone())));
        while hand(&rig).z > 0.005 {
            rig.run(10);
            assert!(rig.now < ms(8000), "{embodiment} has stopped at {}: {:?}", hand(&rig).z, rig.endings);
        }
        let landed = hand(&rig);
        rig.run(1000);
        assert!(rig.endings.is_empty() && rig.hold().is_empty(), "{:?}, {}", rig.endings, rig.hold());
        assert!(hand(&rig).z < 0.005 && hand(&rig).y > landed.y + 0.01, "{embodiment}: {}", hand(&rig) - landed);
    }
}

#[test]
fn steps_stop_at_a_joints_end_and_can_turn_back_from_there() {
    let turning = |by: f64| Box::new(move |_: &_| Ok(vec![vec![0.0, 0.0, 0.0, 0.0, 0.0, 0.0, by, 0.0]; 15]));
    let mut rig = Rig::new("pi05_droid", 1.0, turning(1.0));
    rig.run(4000);
    assert!(rig.endings.is_empty() && (rig.measured[6] - 2.8973).abs() < 0.01, "{}", rig.measured[6]);
    rig.policy = turning(-1.0);
    rig.run(1500);
    assert!(rig.measured[6] < 2.4);
}

#[test]
fn steps_do_not_add_up_against_a_blocked_arm() {
    let mut rig =
        Rig::new("pi05_droid", 0.25, Box::new(|_| Ok(vec![vec![0.3, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]; 15])));
    rig.run(1000);
    rig.faults.push("blocked");
    rig.run(900);
    // One whole step, which is as far as DROID's own set-point gets from its arm.
    assert!(rig.push() < 0.3 * 0.2, "{}", rig.push());
}
