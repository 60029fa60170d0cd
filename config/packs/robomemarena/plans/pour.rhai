let steps = [];
if food != () && vessel != () {
    steps += [step("pick", #{ item: food }), step("place_into", #{ item: food, place: vessel })];
}
steps.push(step("pick", #{ item: bottle }));
for nth in 1..=pours {
    let sentence = if vessel == () { "pour_over" } else { "pour_into" };
    steps.push(step(sentence, #{ item: bottle, place: vessel ?? food, nth: nth }));
}
steps + [if rack == () { step("place_on_table", #{ item: bottle }) } else { step("place_into", #{ item: bottle, place: rack }) }]
