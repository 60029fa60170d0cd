//! The library's verbs from pixels alone: each is done properly, and as a near miss.

use gamma_world::geometry::Point;

use crate::{drawn::Bench, table::at};

const PACK: &str = "
frame: {height: 256, width: 256, fit: pad}
detector: {default: color}
classes:
  block: {}
  die: {}
  bowl: {names: [drawer], opens: below}
  cup: {role: cover}
  plate: {role: fixture}
  hand: {role: hand}
";
const BLOCK: usize = 2;
const DIE: usize = 3;
const CUP: usize = 4;
const HAND: usize = 5;
const DRAWER: usize = 1;

const PLATE: Point = Point { row: 190.0, col: 60.0 };
const OF_THE_BLOCK: Point = Point { row: 120.0, col: 60.0 };
const OF_THE_DIE: Point = Point { row: 120.0, col: 150.0 };
const OF_THE_DRAWER: Point = Point { row: 170.0, col: 210.0 };
const ELSEWHERE: Point = Point { row: 225.0, col: 130.0 };
const AWAY: Point = Point { row: 15.0, col: 128.0 };

fn bench(instruction: &str, block: Point) -> Bench {
    let things = [
        ("plate", PLATE),
        ("bowl", OF_THE_DRAWER),
        ("block", block),
        ("die", OF_THE_DIE),
        ("cup", at(80, 215)),
        ("hand", AWAY),
    ];
    let mut bench = Bench::with_pack(PACK, 15.0, instruction, &things);
    bench.execute();
    bench
}

fn withdraw(bench: &mut Bench) {
    bench.wait(0.5);
    bench.glide(1.0, 0.0, &[(HAND, AWAY)]);
    bench.wait(2.4);
}

/// Up, across and down.
fn carry(bench: &mut Bench, thing: usize, goal: Point) {
    let (start, up) = (bench.things[thing].bounds.centre, at(-35, 0));
    bench.carry(HAND, thing, start + up);
    let grip = bench.things[HAND].bounds.centre - (start + up);
    for point in [goal + up, goal] {
        bench.glide(1.0, 0.0, &[(thing, point), (HAND, point + grip)]);
    }
    withdraw(bench);
}

fn slide(bench: &mut Bench, thing: usize, goal: Point) {
    bench.carry(HAND, thing, goal);
    withdraw(bench);
}

fn touch(bench: &mut Bench, thing: usize) {
    bench.glide(1.0, 0.0, &[(HAND, bench.things[thing].bounds.centre - at(8, 0))]);
    bench.wait(1.0);
    withdraw(bench);
}

/// `play` is given whether to do it properly.
#[track_caller]
fn check(instruction: &str, block: Point, play: impl Fn(&mut Bench, bool)) {
    for is_proper in [true, false] {
        let mut bench = bench(instruction, block);
        play(&mut bench, is_proper);
        assert_eq!(bench.has_ever_finished(), is_proper, "{instruction}");
    }
}

#[test]
fn a_put_is_done_only_at_its_place() {
    for (instruction, proper, near_miss) in [
        ("put the block on the plate", PLATE, PLATE + at(0, 40)),
        ("put the block in the plate", PLATE, PLATE + at(0, 40)),
        ("put the block next to the die", OF_THE_DIE - at(0, 24), OF_THE_DIE - at(0, 55)),
        ("put the block next to the plate", PLATE + at(0, 36), PLATE),
        ("put the block to the right of the die", OF_THE_DIE + at(0, 26), OF_THE_DIE - at(0, 26)),
        ("put the block in front of the die", OF_THE_DIE + at(28, 0), OF_THE_DIE - at(28, 0)),
        ("stack the block on the die", OF_THE_DIE - at(11, 0), OF_THE_DIE - at(0, 20)),
        ("pick up the block and put it back", OF_THE_BLOCK, OF_THE_BLOCK + at(0, 35)),
        ("put the block on the right side of the table", at(225, 200), at(150, 30)),
        ("move the block to the right", OF_THE_BLOCK + at(0, 50), OF_THE_BLOCK - at(0, 35)),
    ] {
        check(instruction, OF_THE_BLOCK, |bench, is_proper| {
            carry(bench, BLOCK, if is_proper { proper } else { near_miss });
        });
    }
}

#[test]
fn a_take_is_done_only_once_the_thing_has_left_its_place() {
    for instruction in ["take the block off the plate", "take the block out of the plate and put it on the table"] {
        check(instruction, PLATE - at(0, 8), |bench, is_proper| match is_proper {
            true => carry(bench, BLOCK, ELSEWHERE),
            false => slide(bench, BLOCK, PLATE + at(0, 8)),
        });
    }
}

#[test]
fn a_pick_is_not_done_by_a_touch() {
    check("pick up the block", OF_THE_BLOCK, |bench, is_proper| match is_proper {
        true => carry(bench, BLOCK, ELSEWHERE),
        false => touch(bench, BLOCK),
    });
}

#[test]
fn a_cover_goes_over_the_thing_and_is_lifted_from_it() {
    check("cover the die with the cup, then uncover it", OF_THE_BLOCK, |bench, is_proper| {
        carry(bench, CUP, if is_proper { OF_THE_DIE } else { OF_THE_BLOCK });
        carry(bench, CUP, ELSEWHERE);
    });
}

#[test]
fn a_push_is_not_done_by_a_carry() {
    check("push the block to the right", OF_THE_BLOCK, |bench, is_proper| {
        let go = if is_proper { slide } else { carry };
        go(bench, BLOCK, OF_THE_BLOCK + at(0, 50));
    });
}

#[test]
fn a_touch_and_a_press_are_of_their_own_thing() {
    for instruction in ["touch the die", "press the die"] {
        check(instruction, OF_THE_BLOCK, |bench, is_proper| touch(bench, if is_proper { DIE } else { BLOCK }));
    }
}

#[test]
fn a_drawer_opens_the_way_that_its_class_says() {
    check("open the drawer", OF_THE_BLOCK, |bench, is_proper| {
        slide(bench, DRAWER, OF_THE_DRAWER + at(if is_proper { 40 } else { -40 }, 0));
    });
}

#[test]
fn a_drawer_that_is_half_shut_is_not_closed() {
    check("open the drawer and close it", OF_THE_BLOCK, |bench, is_proper| {
        slide(bench, DRAWER, OF_THE_DRAWER + at(60, 0));
        slide(bench, DRAWER, OF_THE_DRAWER + at(if is_proper { 0 } else { 30 }, 0));
    });
}

#[test]
fn a_pour_shows_by_the_shape_of_its_vessel_and_only_over_its_target() {
    check("pour the bowl into the plate", OF_THE_BLOCK, |bench, is_proper| {
        bench.carry(HAND, DRAWER, OF_THE_DRAWER - at(0, 20));
        let over = if is_proper { PLATE - at(25, 0) } else { at(50, 100) };
        bench.glide(1.5, 0.0, &[(DRAWER, over), (HAND, over - at(21, 0))]);
        for heights in [[34.0, 38.0, 42.0, 46.0, 50.0], [46.0, 42.0, 38.0, 34.0, 30.0]] {
            for height in heights {
                bench.things[DRAWER].bounds.height = height;
                bench.wait(0.2);
            }
            bench.wait(1.6);
        }
    });
}

#[test]
fn a_remembered_place_follows_a_knock_of_the_camera() {
    let mut bench = bench("put the block on the plate, then put it back", OF_THE_BLOCK);
    carry(&mut bench, BLOCK, PLATE);
    bench.shift = at(0, 24);
    bench.wait(2.4);
    carry(&mut bench, BLOCK, OF_THE_BLOCK);
    assert_eq!(bench.lines("completed: put the block back"), ["completed: put the block back at <120, 84>"]);
}
