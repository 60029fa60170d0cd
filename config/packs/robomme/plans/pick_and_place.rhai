let steps = [];
for nth in 1..=(repeats ?? 1) {
    steps.push(step("pick_again", #{ cube: cube, nth: nth }));
    steps.push(step("place_on_target", #{ cube: cube, target: "target" }));
}
steps + [step("press_to_stop", #{ button: "button" })]
