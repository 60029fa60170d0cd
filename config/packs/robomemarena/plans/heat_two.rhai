// The open door's handle faces away from the camera, so the bank may have it as gone.
let door = bank.ever("door").get(0) ?? bank.find("door");
[
    step("open_microwave", #{ handle: door }),
    step("pick", #{ item: first }),
    step("place_into_microwave", #{ item: first, place: "microwave" }),
    step("pick", #{ item: second }),
    step("place_into_microwave", #{ item: second, place: "microwave" }),
    step("close_microwave", #{ handle: door }),
]
