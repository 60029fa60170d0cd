let pick = step("pick", #{ cube: cube });
let steps = [];
for nth in 1..=repeats {
    steps += [pick, step("put_on_plate", #{ cube: cube, plate: "plate" })];
}
steps + [pick, step("put_in_tray", #{ cube: cube, tray: "tray" })]
