let other = if drawer == "middle drawer" { "top drawer" } else { "middle drawer" };
let steps = [];
for it in [#{ item: first, drawer: drawer }, #{ item: second, drawer: other }] {
    steps += [
        step("open_drawer", #{ handle: it.drawer }),
        step("pick", #{ item: it.item }),
        step("place_into_drawer", it + #{ place: "drawer floor" }),
        step("close_drawer", #{ handle: it.drawer }),
    ];
}
steps
