//! Arbitrary chunks, delays and faults. The rig checks each millisecond against the limits, and each trajectory's end.

use fastrand::Rng;
use gamma_arm::{control::Task, embodiment::Measured, policy::Chunk};

use crate::rig::{Rig, ms};

const SEEDS: u64 = 120;

/// Mostly within reach, so that it is run: a steady push into a limit, a jump, or noise. Now and then it is absurd.
fn arbitrary(rng: &mut Rng, embodiment: &str, measured: &Measured, push: &[f64]) -> Chunk {
    let (size, noise) = ([0.05, 0.4, 1.0, 3.0][rng.usize(..4)], [0.0, 0.0, 0.3, 1.0][rng.usize(..4)]);
    let width = if embodiment == "pi05_libero" { 7 } else { 8 };
    let steps = rng.usize(1..30);
    let mut number = |column: usize| {
        let offset = size * (push[column] + noise * (2.0 * rng.f64() - 1.0));
        match (rng.u32(..3000), measured.joints.get(column)) {
            (0, _) => [f64::NAN, f64::MAX, -1e9][rng.usize(..3)],
            (_, Some(position)) if embodiment == "robomme" => position + 0.2 * offset,
            _ => offset,
        }
    };
    (0..steps).map(|_| (0..width).map(&mut number).collect()).collect()
}

#[test]
fn no_chunk_takes_the_arm_past_a_limit() {
    let (mut moved, mut refused) = (0, 0);
    for seed in 0..SEEDS {
        let (mut rng, embodiment) = (Rng::with_seed(seed), ["robomme", "pi05_droid", "pi05_libero"][seed as usize % 3]);
        let (mut own, push): (_, Vec<f64>) = (rng.fork(), (0..8).map(|_| 2.0 * rng.f64() - 1.0).collect());
        let policy = Box::new(move |measured: &Measured| Ok(arbitrary(&mut own, embodiment, measured, &push)));
        let mut rig = Rig::new(embodiment, [0.25, 1.0, 0.6][rng.usize(..3)], policy);
        for _ in 0..40 {
            rig.latency = ms(rng.u64(5..400));
            let endings = rig.endings.len();
            rig.run(rng.u64(50..500));
            rig.faults = ["executor", "joints", "camera"].into_iter().filter(|_| rng.u8(..12) == 0).collect();
            rig.run(rng.u64(..120));
            rig.faults.clear();
            rig.run(10);
            let _ = rig.resume();
            if rig.endings.len() > endings || rng.u8(..10) == 0 {
                rig.controller.set_task(Some(Task::Subgoal { episode: "one".into() }));
            }
        }
        moved += u64::from(rig.sent.len() > 100);
        refused += u64::from(rig.endings.iter().any(|it| it.as_ref().is_err_and(|why| why.contains("outside"))));
    }
    // A third of the policies give absolute steps, and only those are refused at a limit.
    assert!(moved > SEEDS * 3 / 4 && refused > SEEDS / 4, "only {moved} moved, and {refused} met a limit");
}
