let goal = #{ cube: "cube", target: "target" };
let peg = bank.shown("take_peg_end").get(0);
if peg != () {
    [step("pick_peg", #{ end: "peg end" }), step("hook", goal)]
} else if bank.shown("pick").is_empty() {
    [step("push", goal)]
} else {
    [step("pick_to_move", #{ cube: "cube" }), step("place_to_move", goal)]
}
