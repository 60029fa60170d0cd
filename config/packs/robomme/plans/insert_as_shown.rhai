fn is_at(a, b) { a.known && abs(a.row - b.row) + abs(a.col - b.col) <= 10 }

// The pegs have gone back to their places. Both ends of a peg go up together, so the hand's stop says which it took.
// If the fingers hid that end all the way, there is only the stop.
let ends = bank.all("peg end");
let lifts = bank.shown("take_peg_end").map(|shown| shown.then.end);
let stops = bank.shown("stop_at_peg_end").map(|shown| shown.then.end);
let taken = stops.filter(|stop| lifts.some(|lift| is_at(lift, stop))) + lifts + stops;
let end = taken.find(|end| is_at(nearest(ends, end), end)) ?? taken.get(0);
let sides = bank.shown("come_from_left").map(|it| it + #{ side: "left" });
sides += bank.shown("come_from_right").map(|it| it + #{ side: "right" });
sides.sort(|a, b| a.order - b.order);
if end == () || sides.is_empty() {
    return [step("pick_peg_end", #{ which: "near", end: unknown("the bank shows no insertion") })];
}

// Once the peg is up, its end's place is empty.
let picked = bank.completed("pick_peg_end").get(0)?.then?.end;
let end = picked ?? if is_at(nearest(ends, end), end) { nearest(ends, end) } else { end };
let other = nearest(ends.filter(|it| it != end), end);
// The robot stands at the top of the picture.
let which = if other.known && other.row < end.row { "far" } else { "near" };
[step("pick_peg_end", #{ which: which, end: end }), step("insert", #{ side: sides[-1].side, end: end, box: "box" })]
