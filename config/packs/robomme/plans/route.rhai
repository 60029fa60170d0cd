let strokes = [];
for side in ["left", "right"] {
    for sense in ["clockwise", "counterclockwise"] {
        for shown in bank.shown(`${side}_${sense}`) {
            strokes.push(shown + #{ side: side, sense: sense });
        }
    }
}
if strokes.is_empty() {
    return [step("circle", #{ side: "left", sense: "clockwise", disc: unknown("the bank shows no stroke") })];
}
strokes.sort(|a, b| a.order - b.order);

let discs = bank.shown("touch").map(|touch| touch.then.disc);
let steps = [];
for stroke in strokes {
    // The robot faces the camera, so its left is the picture's right.
    let post = stroke.then.post;
    let is_leftward = stroke.side == "left";
    let beyond = |disc| (disc.col > post.col) == is_leftward && abs(disc.col - post.col) < 32;
    let disc = nearest(discs.filter(beyond), post);
    if !disc.known {
        disc = nearest(bank.ever("disc").filter(beyond), post);
    }
    steps.push(step("circle", #{ side: stroke.side, sense: stroke.sense, disc: disc }));
}
steps
