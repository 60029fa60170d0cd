use gamma_world::{
    perception::{ExecutionStart, Grid, Sampled},
    sampling::TickSpec,
    stamp::Stamp,
};

fn stamp(millis: i64) -> Stamp {
    Stamp(millis * 1_000_000)
}

/// What the grid makes of frames with these stamps, in milliseconds.
fn sample(execution_start: i64, frames: impl IntoIterator<Item = i64>) -> String {
    let mut grid = Grid::new(TickSpec::default());
    grid.start_execution(ExecutionStart::At(stamp(execution_start)));
    frames.into_iter().for_each(|millis| grid.handle_frame(stamp(millis), millis));
    let show = |sampled| match sampled {
        Sampled::Frame(_, millis) => format!("{millis}"),
        Sampled::Between(_, millis) => format!("({millis})"),
        Sampled::Missing => "-".into(),
        Sampled::WindowEnd(end) => format!("[{} {}]", &end.phase.to_string()[..4], end.number),
    };
    std::iter::from_fn(|| grid.poll()).map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_fast_camera_is_sampled_by_its_stamps() {
    assert_eq!(
        sample(0, (0..=25).map(|frame| frame * 33)),
        "0 [exec 0] (66) (132) 198 (264) (330) 396 (462) (528) 594 (660) (726) 792 [exec 1]"
    );
}

#[test]
fn a_window_ends_with_a_frame_that_is_a_little_early_and_does_not_wait_for_the_next() {
    assert!(sample(0, [0, 200, 400, 600, 789]).ends_with("789 [exec 1]"));
    assert!(sample(0, [0, 200, 400, 600, 780]).ends_with("600"));
}

#[test]
fn the_frames_that_were_kept_are_all_kept_again() {
    for period in [17, 33, 40, 50, 67, 100, 143] {
        let first = sample(0, (0..60).map(|frame| frame * period + frame % 3).chain([9000]));
        let kept = first.split(' ').filter_map(|word| word.trim_matches(['(', ')']).parse().ok());
        assert_eq!(sample(0, kept), first, "every {period} ms");
    }
}

#[test]
fn a_gap_skips_no_window() {
    assert_eq!(sample(0, [0, 200, 1600]), "0 [exec 0] 200 - - - [exec 1] - - - 1600 [exec 2]");
}

#[test]
fn the_grid_starts_anew_at_the_execution() {
    let sampled = sample(450, [0, 200, 400, 450, 650]);
    assert_eq!(sampled, "0 [demo 0] 200 400 [demo 1] 450 [exec 0] 650");
}

#[test]
fn a_demonstration_that_is_ended_by_hand_ends_with_its_last_frame() {
    let mut grid = Grid::new(TickSpec::default());
    [5000, 5200, 5400].into_iter().for_each(|millis| grid.handle_frame(stamp(millis), ()));
    grid.start_execution(ExecutionStart::NextFrame);
    grid.handle_frame(stamp(5600), ());
    let end = |sampled| if let Sampled::WindowEnd(end) = sampled { Some(end.stamp) } else { None };
    let ends: Vec<Stamp> = std::iter::from_fn(|| grid.poll()).filter_map(end).collect();
    assert_eq!(ends, [5000, 5400, 5600].map(stamp));
}

#[test]
fn a_repeated_or_swapped_frame_is_ignored() {
    assert_eq!(sample(0, [0, 0, 200, 150, 400]), sample(0, [0, 200, 400]));
}
