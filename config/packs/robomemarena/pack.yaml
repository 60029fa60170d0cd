# RoboMemArena's 26 tasks. The instructions are the benchmark's. docs/packs.md describes every key.
# At 20 Hz a tick is 10 steps, and a window has 3 frames with the one that it shares with the last.
tick: {seconds: 0.5, frame_stride: 0.25, handoff_ticks: 2}
frame: {height: 256, width: 256, fit: squash}
detector: {default: compact, weights: compact.safetensors}

classes:
  butter: {group: item, phrase: box of butter}
  chocolate: {group: item, phrase: box of chocolate pudding}
  cookies: {group: item, phrase: box of cookies}
  cream: {group: item, phrase: box of cream cheese}
  milk: {group: item, phrase: milk carton}
  orange juice: {group: item, phrase: orange juice carton}
  popcorn: {group: item, phrase: box of popcorn}
  tomato sauce: {group: item, phrase: can of tomato sauce}
  wine: {group: item, phrase: wine bottle}
  basket: {role: fixture, group: container, phrase: basket}
  bowl drainer: {role: fixture, group: container, phrase: cutlery drainer}
  frypan: {role: fixture, group: container, phrase: frying pan}
  mug: {role: fixture, group: container, phrase: mug}
  plate: {role: fixture, phrase: plate}
  cabinet top: {role: fixture, phrase: top of a wooden cabinet}
  microwave: {role: fixture, phrase: microwave oven}
  # A drawer and the door are known by their handles, and a drawer's floor shows only while it is open.
  top drawer: {group: drawer, phrase: top drawer handle}
  middle drawer: {group: drawer, phrase: middle drawer handle}
  bottom drawer: {group: drawer, phrase: bottom drawer handle}
  drawer floor: {role: fixture, reports_empty: true, phrase: inside of an open drawer}
  door: {phrase: microwave door handle}
  gripper: {role: hand, phrase: robot gripper fingertips}
  arm: {role: arm, phrase: robot arm}

sentences:
  pick:
    text: pick {item}
    slots: {item: item}
    evidence:
      - lifted: {object: item}
  place_into:
    text: place {item} into {place}
    slots: {item: item, place: container}
    evidence: &let_go_in_it
      - released: {object: item}
      - resting_on: {object: item, target: place, inside: true}
  place_into_drawer:
    text: place {item} into {drawer}
    # As words, so that Baton learns each by itself: the top one is nearly out of reach, and the others are overhung.
    slots: {item: item, drawer: [top drawer, middle drawer, bottom drawer], place: drawer floor}
    evidence: *let_go_in_it
  place_into_microwave:
    text: place {item} into microwave
    slots: {item: item, place: microwave}
    evidence: *let_go_in_it
  place_on_plate:
    text: place {item} on plate2
    slots: {item: item, place: plate}
    evidence: &let_go_on_it
      - released: {object: item}
      - resting_on: {object: item, target: place}
  place_on_cabinet:
    text: place {item} on cabinet2
    slots: {item: item, place: cabinet top}
    evidence: *let_go_on_it
  place_on_table:
    text: place {item} on table
    slots: {item: item}
    evidence:
      - released: {object: item}
  # A hand that pours is above its target, and so is drawn up to 50 px from it.
  pour_over:
    text: pour {item} over {place} for the {nth} time
    slots: {item: item, place: item, nth: ordinal}
    evidence: &poured
      - tilted_over: {object: item, target: place, radius: 55}
  pour_into:
    text: pour {item} into {place} for the {nth} time
    slots: {item: item, place: container, nth: ordinal}
    evidence: *poured
  open_drawer:
    text: open {handle}
    slots: {handle: drawer}
    evidence: &pulled
      - pulled: {object: handle}
  close_drawer:
    text: close {handle}
    slots: {handle: drawer}
    evidence: &pushed
      - pushed: {object: handle}
  open_microwave:
    text: open microwave
    slots: {handle: door}
    evidence: *pulled
  close_microwave:
    text: close microwave
    slots: {handle: door}
    evidence: *pushed

tasks:
  # 1 and 2
  - instructions:
      - pick and place {first} into the target container, then pick and place {second} into the same target container
    slots: {first: item, second: item}
    steps:
      - pick: {item: first}
      - place_into: {item: first, place: basket}
      - pick: {item: second}
      - place_into: {item: second, place: basket}
  # 3
  - instructions:
      - pick and place {first} into the target container, then pick and place pudding into the same target container
    slots: {first: item}
    steps:
      - pick: {item: first}
      - place_into: {item: first, place: basket}
      - pick: {item: chocolate}
      - place_into: {item: chocolate, place: basket}
  # 4 and 5
  - instructions:
      - open all drawers in order, remember which drawer already contains an object, then put {item} into that {wanted} drawer
      - open all drawers in order, remember the {wanted} drawer, then put {item} into that {wanted} drawer
    slots: {item: item, wanted: [non-empty, empty]}
    script: plans/search_drawers.rhai
  # 6 to 10, 15 and 16
  - instructions:
      - pour {bottle} over {food} {pours} and place the sauce bottle into the {rack}
      - pour {bottle} over the {vessel} {pours} and place the sauce bottle into the {rack}
      - pick and place {food} into the {vessel}, pour {bottle} over it {pours}, then place the sauce bottle into the {rack}
      - put {food} into the {vessel}, pour {bottle} over it {pours}, then place the sauce bottle into the {rack}
      - pour {bottle} into the {vessel} {pours}
      - pick and place {food} into the {vessel}, then pour {bottle} over it {pours}
      - pick {bottle} from the table, pour it into the {vessel} {pours}, then place the {bottle} container into the {rack}
    slots: {bottle: item, food: item, vessel: container, pours: times, rack: container}
    script: plans/pour.rhai
  # 11 and 14
  - instructions:
      - put {first} into the {drawer} and put {second} into another drawer
      - put {first} into the {drawer} and put {second} into another drawer according to the local HDF5 primitive labels
    slots: {first: item, second: item, drawer: drawer}
    script: plans/two_drawers.rhai
  # 12, 13 and 17
  - instructions:
      - put {first} into the {drawer} and then put {second} into the same drawer
      - put {first} into the {drawer} and then put {second} into the same drawer according to the local HDF5 primitive order
    slots: {first: item, second: item, drawer: drawer}
    steps:
      - open_drawer: {handle: drawer}
      - pick: {item: first}
      - place_into_drawer: {item: first, drawer: drawer, place: drawer floor}
      - pick: {item: second}
      - place_into_drawer: {item: second, drawer: drawer, place: drawer floor}
      - close_drawer: {handle: drawer}
  # 18, 19, 25 and 26
  - instructions:
      - pick and place {first} and {second} from cabinet1 to {goal}, respectively
      - pick and place {first}, {second}, and {third} from cabinet1 to {goal}
      - pick and place {first} and {second} cheese from plate1 to {goal}, respectively
      - pick and place {first} pudding and {second} cheese from plate1 to {goal}, respectively
    slots: {first: item, second: item, third: item, goal: [cabinet2, plate2]}
    script: plans/transfer.rhai
  # 20, 21, 23 and 24
  - instructions:
      - put {first} into the microwave and then put {second} into the location where the {first} {verb} placed
    slots: {first: item, second: item, verb: [was, were]}
    script: plans/heat_two.rhai
  # 22
  - instructions:
      - pour {bottle} over {food} {pours}, then put the {food} into the microwave
    slots: {bottle: item, food: item, pours: times}
    script: plans/pour_and_heat.rhai
