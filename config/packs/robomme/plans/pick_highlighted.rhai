let highlights = bank.ever("highlight");
let taken = (bank.completed("pick_highlighted") + bank.completed("pick_nth_highlighted")).map(|pick| pick.then.cube);
let steps = [step("press", #{ button: "button" })];
for (highlight, index) in highlights {
    let cube = taken.get(index) ?? nearest(bank.all("cube").filter(|cube| !(cube in taken)), highlight);
    let slots = #{ cube: cube, color: if cube.known { cube.class.split()[0] } else { "other" } };
    if highlights.len() == 1 {
        steps.push(step("pick_highlighted", slots));
    } else {
        steps.push(step("pick_nth_highlighted", slots + #{ nth: index + 1 }));
    }
    if index + 1 < highlights.len() {
        steps.push(step("place_on_table", #{ cube: cube }));
    }
}
if highlights.is_empty() {
    steps.push(step("pick_highlighted", #{ cube: unknown("the bank shows no highlight"), color: "other" }));
}
steps
