# RoboMemArena's 26 tasks. The grammar reads the benchmark's instructions. docs/parameters.md describes every key.
# At 20 Hz a tick is 10 steps, and a window has 3 frames with the one that it shares with the last.
tick: {seconds: 0.5, frame_stride: 0.25, handoff_ticks: 2}
frame: {height: 256, width: 256, fit: squash}
detector: {default: compact, weights: compact.safetensors}

classes:
  butter: {group: item, phrase: box of butter}
  chocolate: {group: item, names: [chocolate pudding], phrase: box of chocolate pudding}
  cookies: {group: item, phrase: box of cookies}
  cream: {group: item, names: [cream cheese], phrase: box of cream cheese}
  milk: {group: item, phrase: milk carton}
  orange juice: {group: item, phrase: orange juice carton}
  popcorn: {group: item, phrase: box of popcorn}
  tomato sauce: {group: item, names: [sauce bottle], phrase: can of tomato sauce}
  wine: {group: item, phrase: wine bottle}
  basket: {role: fixture, group: container, names: [target container], phrase: basket}
  bowl drainer: {role: fixture, group: container, phrase: cutlery drainer}
  frypan: {role: fixture, group: container, phrase: frying pan}
  mug: {role: fixture, group: container, phrase: mug}
  plate: {role: fixture, phrase: plate}
  cabinet top: {role: fixture, phrase: top of a wooden cabinet}
  microwave: {role: fixture, handle: door, phrase: microwave oven}
  # A drawer and the door are known by their handles, and a drawer's floor shows only while it is open.
  top drawer: {group: drawer, inside: drawer floor, phrase: top drawer handle}
  middle drawer: {group: drawer, inside: drawer floor, phrase: middle drawer handle}
  bottom drawer: {group: drawer, inside: drawer floor, phrase: bottom drawer handle}
  drawer floor: {role: fixture, reports_empty: true, phrase: inside of an open drawer}
  door: {phrase: microwave door handle}
  gripper: {role: hand, phrase: robot gripper fingertips}
  arm: {role: arm, phrase: robot arm}

sentences:
  pick:
    verbs: [pick_up]
    text: pick {item}
    slots: {item: item}
    evidence:
      - lifted: {object: item}
  place_into:
    verbs: [put_in]
    text: place {item} into {place}
    slots: {item: item, place: container}
    evidence: &let_go_in_it
      - released: {object: item}
      - resting_on: {object: item, target: place, inside: true}
  place_into_drawer:
    verbs: [put_in]
    text: place {item} into {drawer}
    # As words, so that Baton learns each by itself: the top one is nearly out of reach, and the others are overhung.
    slots: {item: item, drawer: [top drawer, middle drawer, bottom drawer], place: drawer floor}
    evidence: *let_go_in_it
  place_into_microwave:
    verbs: [put_in]
    text: place {item} into microwave
    slots: {item: item, place: microwave}
    evidence: *let_go_in_it
  place_on_plate:
    verbs: [put_on]
    text: place {item} on plate2
    slots: {item: item, place: plate}
    evidence: &let_go_on_it
      - released: {object: item}
      - resting_on: {object: item, target: place}
  place_on_cabinet:
    verbs: [put_on]
    text: place {item} on cabinet2
    slots: {item: item, place: cabinet top}
    evidence: *let_go_on_it
  place_on_table:
    verbs: [put_down, put_on_table]
    text: place {item} on table
    slots: {item: item}
    evidence:
      - released: {object: item}
  # A hand that pours is above its target, and so is drawn up to 50 px from it.
  pour_over:
    verbs: [pour_over]
    text: pour {item} over {place} for the {nth} time
    slots: {item: item, place: item, nth: ordinal}
    evidence: &poured
      - tilted_over: {object: item, target: place, radius: 55}
  pour_into:
    verbs: [pour]
    text: pour {item} into {place} for the {nth} time
    slots: {item: item, place: container, nth: ordinal}
    evidence: *poured
  open_drawer:
    verbs: [open]
    text: open {handle}
    slots: {handle: drawer}
    evidence: &pulled
      - pulled: {object: handle}
  close_drawer:
    verbs: [close]
    text: close {handle}
    slots: {handle: drawer}
    evidence: &pushed
      - pushed: {object: handle}
  open_microwave:
    verbs: [open]
    text: open microwave
    slots: {handle: door}
    evidence: *pulled
  close_microwave:
    verbs: [close]
    text: close microwave
    slots: {handle: door}
    evidence: *pushed

# The instructions that leave something unsaid, or that name what the camera cannot read.
tasks:
  # 4 and 5
  - instructions:
      - open all drawers in order, remember which drawer already contains an object, then put {item} into that {wanted} drawer
      - open all drawers in order, remember the {wanted} drawer, then put {item} into that {wanted} drawer
    slots: {item: item, wanted: [non-empty, empty]}
    means: open and close the top, middle and bottom drawer, then put {item} into the {wanted} drawer
  # 8 and 9
  - instructions:
      - pick and place {food} into the {vessel}, pour {bottle} over it {pours}, then place the sauce bottle into the {rack}
      - put {food} into the {vessel}, pour {bottle} over it {pours}, then place the sauce bottle into the {rack}
    slots: {bottle: item, food: item, vessel: container, pours: times, rack: container}
    means: put {food} into the {vessel}, pour {bottle} into the {vessel} {pours}, then put it into the {rack}
  # 10
  - instructions:
      - pour {bottle} into the {vessel} {pours}
    slots: {bottle: item, vessel: container, pours: times}
    means: pour {bottle} into the {vessel} {pours}, then put it down
  # 15
  - instructions:
      - pick and place {food} into the {vessel}, then pour {bottle} over it {pours}
    slots: {bottle: item, food: item, vessel: container, pours: times}
    means: put {food} into the {vessel}, pour {bottle} into the {vessel} {pours}, then put it down
  # 16
  - instructions:
      - pick {bottle} from the table, pour it into the {vessel} {pours}, then place the {bottle} container into the {rack}
    slots: {bottle: item, vessel: container, pours: times, rack: container}
    means: pour {bottle} into the {vessel} {pours}, then put it into the {rack}
  # 11
  - instructions:
      - put {first} into the {drawer} and put {second} into another drawer according to the local HDF5 primitive labels
    slots: {first: item, second: item, drawer: drawer}
    means: put {first} into the {drawer} and put {second} into another drawer
  # 13
  - instructions:
      - put {first} into the {drawer} and then put {second} into the same drawer according to the local HDF5 primitive order
    slots: {first: item, second: item, drawer: drawer}
    means: put {first} into the {drawer} and then put {second} into the same drawer
  # 18 and 19. Of the two alike, the second stands further right in the picture.
  - instructions:
      - pick and place {first} and {second} from cabinet1 to cabinet2, respectively
    slots: {first: item, second: item}
    means: put {first} and {second} on the rightmost cabinet top, in that order
  - instructions:
      - pick and place {first}, {second}, and {third} from cabinet1 to cabinet2
    slots: {first: item, second: item, third: item}
    means: put {first}, {second} and {third} on the rightmost cabinet top, in that order
  # 25 and 26
  - instructions:
      - pick and place {first} and {second} cheese from plate1 to plate2, respectively
      - pick and place {first} pudding and {second} cheese from plate1 to plate2, respectively
    slots: {first: item, second: item}
    means: put {first} and {second} on the rightmost plate, in that order
