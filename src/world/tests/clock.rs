use std::time::Duration;

use gamma_world::{
    perception::{CameraClock, ClockError},
    stamp::Stamp,
};

const START: i64 = 1_790_000_000_000;

/// Which of these stamps, in milliseconds, are let through.
fn believed(stamps: impl IntoIterator<Item = i64>) -> Result<Vec<i64>, ClockError> {
    let (mut clock, mut frames) = (CameraClock::new(Duration::from_millis(200)), vec![]);
    for millis in stamps {
        frames.extend(clock.handle(Stamp(millis * 1_000_000), millis)?);
    }
    Ok(frames.into_iter().chain(clock.release()).map(|(_, millis)| millis).collect())
}

#[test]
fn one_bad_stamp_costs_its_own_frame_wherever_it_is() {
    for period in [33, 200, 1000] {
        for (place, bad) in (0..12).flat_map(|place| [0, START / 2, START + 30_000, 2 * START].map(|it| (place, it))) {
            let mut stamps: Vec<i64> = (0..14).map(|frame| START + frame * period).collect();
            let mut good = stamps.clone();
            good.remove(place);
            stamps[place] = bad;
            assert_eq!(believed(stamps).unwrap(), good, "frame {place} at {bad}, every {period} ms");
        }
    }
}

#[test]
fn a_pause_loses_no_frame() {
    let stamps = [1000, 1200, 9000, 9200, 9400, 30_000];
    assert_eq!(believed(stamps).unwrap(), stamps);
}

#[test]
fn a_simulators_clock_may_start_at_zero_and_an_unset_stamp_starts_none() {
    assert_eq!(believed([0, 200, 400]).unwrap(), [0, 200, 400]);
    assert_eq!(believed([0, 30_000, 30_200]).unwrap(), [30_000, 30_200]);
}

#[test]
fn a_clock_that_jumps_for_good_or_stands_still_is_an_error() {
    assert_eq!(believed([9000, 9200, 600, 800, 1000, 1200]), Err(ClockError::JumpedBack(8.0)));
    assert_eq!(believed([0, 200, 99_600, 99_800, 100_000, 100_200]), Err(ClockError::JumpedAhead(100.0)));
    assert_eq!(believed([0; 40]), Err(ClockError::StandsStill(Stamp(0))));
}

#[test]
fn the_first_frame_waits_unless_it_closely_follows_one_from_before() {
    for (before, passes) in [(-33, true), (-200, true), (-201, false), (0, false), (33, false), (-START, false)] {
        let mut clock = CameraClock::new(Duration::from_millis(200));
        clock.lead_in(Stamp((START + before) * 1_000_000));
        let mut handle = |millis: i64| clock.handle(Stamp(millis * 1_000_000), ()).unwrap().len();
        assert_eq!([handle(START), handle(START + 33)], if passes { [1, 1] } else { [0, 2] }, "{before} ms");
    }
}
