// The cube of the demonstration, wherever it has been swapped to since.
let cube = bank.first_shown("pick", "cube");
let steps = [];
for nth in 1..=(repeats ?? 1) {
    steps.push(step("pick_correct", #{ cube: cube, nth: nth }));
    steps.push(step("put_down", #{ cube: cube }));
}
steps + [step("press_to_finish", #{ button: "button" })]
