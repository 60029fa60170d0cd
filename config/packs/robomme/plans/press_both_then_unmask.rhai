// The first button is on the robot's left, which is the picture's right.
let buttons = bank.ever("button");
let steps = [
    step("press_nth", #{ nth: 1, button: nearest(buttons, 64, 255) }),
    step("press_nth", #{ nth: 2, button: nearest(buttons, 64, 0) }),
    step("pick_container", #{ container: bank.cover_of(bank.find(first)), cube: first }),
];
if second != () {
    steps.push(step("put_down_container"));
    steps.push(step("pick_container", #{ container: bank.cover_of(bank.find(second)), cube: second }));
}
steps
