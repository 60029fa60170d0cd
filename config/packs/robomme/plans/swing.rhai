// The robot's right is the picture's left.
let targets = bank.ever("disc").extract(0, 2);
let steps = [step("pick_named", #{ cube: cube })];
for nth in 1..=(repeats ?? 1) {
    steps.push(step("swing", #{ side: "right", target: nearest(targets, 85, 0), nth: nth }));
    steps.push(step("swing", #{ side: "left", target: nearest(targets, 85, 255), nth: nth }));
}
steps + [step("put_on_table", #{ cube: cube }), step("press", #{ button: "button" })]
