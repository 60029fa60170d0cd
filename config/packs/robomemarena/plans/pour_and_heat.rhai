// The open door's handle faces away from the camera, so the bank may have it as gone.
let door = bank.ever("door").get(0) ?? bank.find("door");
let steps = [step("pick", #{ item: bottle })];
for nth in 1..=pours {
    steps.push(step("pour_over", #{ item: bottle, place: food, nth: nth }));
}
steps + [
    step("place_on_table", #{ item: bottle }),
    step("open_microwave", #{ handle: door }),
    step("pick", #{ item: food }),
    step("place_into_microwave", #{ item: food, place: "microwave" }),
    step("close_microwave", #{ handle: door }),
]
