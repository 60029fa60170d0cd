let handles = [bank.find("green handle"), bank.find("blue handle")];
let steps = [];
for handle in handles {
    steps += [step("open_drawer", #{ handle: handle }), step("close_drawer", #{ handle: handle })];
}

// The sponge is out of sight by now, and the bank has where it last was.
let sponges = bank.ever("sponge");
let empty = unknown("the bank shows the sponge in neither drawer");
if !sponges.is_empty() {
    empty = if nearest(handles, sponges[0]) == handles[0] { handles[1] } else { handles[0] };
}
steps + [
    step("open_drawer", #{ handle: empty }),
    step("pick", #{ can: "can" }),
    step("put_in_drawer", #{ can: "can", drawer: "drawer" }),
    step("close_drawer", #{ handle: empty }),
]
