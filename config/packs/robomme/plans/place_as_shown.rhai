let drops = bank.shown("drop_on_target");
// From pixels, a hand that pauses in front of the button may pass for a press. The true one follows a placement.
let press = bank.shown("press").find(|press| press.order > (drops.get(0)?.order ?? 0))?.order ?? -1;
let drop = if moment == "before" {
    drops.filter(|drop| drop.order < press).get(-1)
} else {
    drops.filter(|drop| press >= 0 && drop.order > press).get(0)
};
let target = drop?.target ?? unknown("the bank shows no such placement in the demonstration");
[step("pick", #{ cube: cube }), step("place_on_correct", #{ cube: cube, target: target })]
