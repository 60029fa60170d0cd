let steps = [];
let full = [];
let empty = [];
for name in ["top drawer", "middle drawer", "bottom drawer"] {
    let handle = bank.find(name);
    // What a drawer holds is first seen as it opens or closes. What the arm uncovers meanwhile lies elsewhere.
    let found = bank.appeared_in("item", steps.len()) + bank.appeared_in("item", steps.len() + 1);
    let holds = handle.known && found.some(|it| abs(it.col - handle.col) < 40 && abs(it.row - handle.row) < 30);
    // An item that the detector misses must not make a drawer empty, so its floor must have been seen bare.
    let bare = bank.empty_in("drawer floor", steps.len()) + bank.empty_in("drawer floor", steps.len() + 1);
    if holds { full.push(name) } else if !bare.is_empty() { empty.push(name) }
    steps += [step("open_drawer", #{ handle: handle }), step("close_drawer", #{ handle: handle })];
}

let fitting = if wanted == "empty" { empty } else { full };
if fitting.is_empty() {
    return steps + [step("open_drawer", #{ handle: unknown(`the bank shows no ${wanted} drawer`) })];
}
let drawer = fitting[0];
steps + [
    step("open_drawer", #{ handle: drawer }),
    step("pick", #{ item: item }),
    step("place_into_drawer", #{ item: item, drawer: drawer, place: "drawer floor" }),
    step("close_drawer", #{ handle: drawer }),
]
