# The simulated kitchen of bench/kitchen, for Baton. docs/parameters.md describes every key.
tick: {seconds: 0.8, frame_stride: 0.2}
frame: {height: 240, width: 320, fit: pad}
detector: {default: color}

classes:
  can: {phrase: red can, color: {hue: [350, 10], saturation: [60, 100], value: [20, 100]}}
  sponge: {phrase: green sponge, color: {hue: [75, 100], saturation: [60, 100], value: [20, 100]}}
  green handle:
    group: handle
    names: [green drawer, drawer with the green handle]
    phrase: green drawer handle
    inside: drawer
    color: {hue: [110, 140], saturation: [60, 100], value: [20, 100], min_pixels: 10}
  blue handle:
    group: handle
    names: [blue drawer, drawer with the blue handle]
    phrase: blue drawer handle
    inside: drawer
    color: {hue: [215, 245], saturation: [60, 100], value: [20, 100], min_pixels: 10}
  door: {phrase: yellow door, color: {hue: [50, 65], saturation: [60, 100], value: [20, 100]}}
  # Its lining, which shows only while it is open.
  drawer: {role: fixture, phrase: inside of an open drawer, color: {hue: [270, 295], saturation: [50, 100], value: [20, 100], min_pixels: 300}}
  plate: {role: fixture, phrase: plate, color: {hue: [170, 190], saturation: [60, 100], value: [20, 100], min_pixels: 100}}
  cubby: {role: fixture, phrase: open wooden box, color: {hue: [22, 40], saturation: [60, 100], value: [20, 100], min_pixels: 300}}
  gripper: {role: hand, phrase: robot gripper, color: {hue: [315, 335], saturation: [60, 100], value: [20, 100], min_pixels: 8}}
  arm: {role: arm, phrase: robot arm, color: {saturation: [0, 8], value: [38, 100], min_pixels: 60}}

sentences:
  pick:
    verbs: [pick_up]
    text: pick up the {can} at {can.point}
    words: pick up the {can}
    slots: {can: can}
    evidence:
      - lifted: {object: can, rise: 0.05}
  put_on_plate:
    verbs: [put_on]
    text: put the {can} on the plate at {plate.point}
    words: put the {can} on the plate
    slots: {can: can, plate: plate}
    evidence:
      - released: {object: can}
      - resting_on: {object: can, target: plate, radius: 18}
      - upright: {object: can}
  put_in_cubby:
    verbs: [put_in]
    text: put the {can} in the cubby at {cubby.point}
    words: put the {can} in the cubby
    slots: {can: can, cubby: cubby}
    evidence:
      - released: {object: can}
      - resting_on: {object: can, target: cubby, radius: 20}
      - upright: {object: can}
  put_in_drawer:
    verbs: [put_in]
    text: put the {can} in the drawer at {drawer.point}
    words: put the {can} in the drawer
    slots: {can: can, drawer: drawer}
    evidence:
      - released: {object: can}
      - resting_on: {object: can, target: drawer, radius: 25}
      - upright: {object: can}
  # In the picture, the drawers open to the right, and the door to the left.
  open_drawer:
    verbs: [open]
    text: open the drawer with the {handle} at {handle.point}
    words: open the drawer with the {handle}
    slots: {handle: handle}
    evidence: &shifted_to_the_right
      # The hand hides its own fingers here, so the camera cannot tell what they took.
      - released: {}
      - moved: {object: handle, toward: right}
  close_drawer:
    verbs: [close]
    text: close the drawer with the {handle} at {handle.point}
    words: close the drawer with the {handle}
    slots: {handle: handle}
    evidence: &shifted_to_the_left
      - released: {}
      - moved: {object: handle, toward: left}
  open_door:
    verbs: [open]
    text: open the door at {handle.point}
    words: open the door
    slots: {handle: door}
    evidence: *shifted_to_the_left
  close_door:
    verbs: [close]
    text: close the door at {handle.point}
    words: close the door
    slots: {handle: door}
    evidence: *shifted_to_the_right

tasks:
  - instructions:
      - look in both drawers, and put the can away in the empty one
    # The sponge is out of sight by then, and the bank has where it last was.
    means: open and close the green drawer and the blue drawer, then put the can in the one farthest from the sponge
