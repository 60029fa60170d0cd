let taken = bank.completed("pick_nth").map(|pick| pick.then.cube);
let steps = [];
for wanted in [[first, firsts], [second, seconds], [third, thirds]] {
    if wanted[0] == () {
        continue;
    }
    // Any cube of the colour will do, and in some episodes they come late. A late one may pass for one that was binned.
    let class = `${wanted[0]} cube`;
    let left = bank.all(class).filter(|cube| !(cube in taken)) + bank.all(class).filter(|cube| cube in taken);
    for nth in 1..=wanted[1] {
        let cube = taken.get(steps.len() / 2) ?? left.shift() ?? unknown(`the bank shows no other ${class}`);
        steps.push(step("pick_nth", #{ nth: nth, cube: cube }));
        steps.push(step("put_in_bin", #{ cube: cube, bin: "bin" }));
    }
}
steps + [step("press", #{ button: "button" })]
