let shown = bank.shown("take_peg_end").get(0);
let sides = bank.shown("come_from_left").map(|it| it + #{ side: "left" });
sides += bank.shown("come_from_right").map(|it| it + #{ side: "right" });
sides.sort(|a, b| a.order - b.order);
if shown == () || sides.is_empty() {
    return [step("pick_peg_end", #{ which: "near", end: unknown("the bank shows no insertion") })];
}

// The pegs have gone back to their places. The robot stands at the top of the picture.
let end = nearest(bank.all("peg end"), shown.then.end);
let other = nearest(bank.all("peg end").filter(|it| it != end), end);
let which = if other.known && other.row < end.row { "far" } else { "near" };
[step("pick_peg_end", #{ which: which, end: end }), step("insert", #{ side: sides[-1].side, end: end, box: "box" })]
