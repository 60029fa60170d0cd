let cube = bank.first_shown("touch", "cube");
[step("pick", #{ cube: cube }), step("put_on_plate", #{ cube: cube, plate: "plate" })]
