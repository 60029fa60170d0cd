// `block` and `repeats` come from the instruction. A plan ends with its list of steps.
let steps = [];
for nth in 1..=repeats {
    steps.push(step("take", #{ block: block, nth: nth }));
    steps.push(step("put", #{ block: block, plate: "plate" }));
}
steps
