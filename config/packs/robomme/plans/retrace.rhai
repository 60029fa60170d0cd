// No disc is visited twice, so one that lights again was only hidden for a moment.
let path = [];
for touch in bank.shown("touch") {
    if !(touch.then.disc in path) {
        path.push(touch.then.disc);
    }
}
if path.len() < 2 {
    return [step("stroke", #{ direction: "forward", disc: unknown("the bank shows no stroke") })];
}

// Metres on the table, as the benchmark's camera shows it. The discs are 0.1 apart.
fn forward(disc) { -256.0 / (disc.row + 128) }
fn left(disc) { 0.894 * (disc.col - 128) / (disc.row + 128) }
fn word(metres, more, less) { if metres > 0.05 { more } else if metres < -0.05 { less } else { "" } }

let steps = [];
for index in 1..path.len() {
    let along = word(forward(path[index]) - forward(path[index - 1]), "forward", "backward");
    let aside = word(left(path[index]) - left(path[index - 1]), "left", "right");
    if along != "" || aside != "" {
        let direction = if along == "" || aside == "" { along + aside } else { `${along}-${aside}` };
        steps.push(step("stroke", #{ direction: direction, disc: path[index] }));
    }
}
steps
