let goal = #{ cube: "cube", target: "target" };
if !bank.shown("carry").is_empty() {
    [step("pick_to_move", #{ cube: "cube" }), step("place_to_move", goal)]
} else if !bank.shown("take_peg_end").is_empty() {
    // It is held by the end that is nearer the robot, which stands at the top of the picture.
    [step("pick_peg", #{ end: nearest(bank.all("peg end"), -500, 128) }), step("hook", goal)]
} else {
    [step("push", goal)]
}
