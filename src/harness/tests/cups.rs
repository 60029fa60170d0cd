//! The cup game on the drawn bench.

use gamma_world::geometry::Point;

use crate::{drawn::Bench, table::at};

pub const LEFT: Point = Point { row: 100.0, col: 70.0 };
pub const RIGHT: Point = Point { row: 100.0, col: 170.0 };
pub const DIE: usize = 0;
pub const HIDING: usize = 1;
pub const EMPTY: usize = 2;

/// One cup has been put over the die, on the left. The demonstration runs.
pub fn hidden(rate: f64) -> Bench {
    let mut bench = Bench::new(rate, "find the die", &[("die", LEFT), ("cup", at(60, 30)), ("cup", RIGHT)]);
    bench.wait(1.0);
    bench.glide(1.0, 0.0, &[(HIDING, LEFT)]);
    bench.things[DIE].is_there = false;
    bench.wait(1.5);
    bench
}

pub fn swap(bench: &mut Bench, seconds: f64) {
    bench.glide(seconds, 22.0, &[(HIDING, RIGHT), (EMPTY, LEFT)]);
}

pub fn named(bench: &mut Bench) -> &str {
    bench.wait(2.0);
    bench.execute();
    bench.subgoal()
}

pub fn asks(bench: &Bench) -> bool {
    bench.hold().starts_with("the die is under one of")
}

/// The points of the candidates that the operator is offered.
pub fn offered(bench: &Bench) -> Vec<Point> {
    let doubt = bench.last().decision.doubt();
    doubt.iter().flat_map(|doubt| &doubt.candidates).map(|candidate| candidate.point.into()).collect()
}
