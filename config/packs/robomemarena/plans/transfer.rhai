let is_plate = goal == "plate2";
// Of the two alike, the second stands further right in the picture.
let place = nearest(bank.all(if is_plate { "plate" } else { "cabinet top" }), 128, 256);
let steps = [];
for item in [first, second, third].filter(|it| it != ()) {
    steps.push(step("pick", #{ item: item }));
    steps.push(step(if is_plate { "place_on_plate" } else { "place_on_cabinet" }, #{ item: item, place: place }));
}
steps
