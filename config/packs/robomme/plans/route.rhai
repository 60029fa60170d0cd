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

let discs = bank.ever("disc");
let steps = [];
for stroke in strokes {
    // The robot faces the camera, so its left is the picture's right.
    let post = stroke.post;
    let is_leftward = stroke.side == "left";
    let beyond = discs.filter(|disc| (disc.col > post.col) == is_leftward);
    steps.push(step("circle", #{ side: stroke.side, sense: stroke.sense, disc: nearest(beyond, post) }));
}
steps
