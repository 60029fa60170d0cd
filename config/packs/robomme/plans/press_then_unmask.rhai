let steps = [
    step("press", #{ button: "button" }),
    step("pick_container", #{ container: bank.cover_of(bank.find(first)), cube: first }),
];
if second != () {
    steps.push(step("put_down_container"));
    steps.push(step("pick_container", #{ container: bank.cover_of(bank.find(second)), cube: second }));
}
steps
