# openpi's pi05_libero. For frames straight from LIBERO's simulator, which are upside down, add `turn: true` to both.
joints: 7
home: [0.0, -0.161, 0.0, -2.4446, 0.0, 2.2268, 0.7854]
images:
  observation/image: {camera: front, size: 224}
  observation/wrist_image: {camera: wrist, size: 224}
state:
  observation/state: [hand_position, hand_rotation, fingers]
# Where the arm stands in LIBERO's table scenes.
base: [-0.66, 0.0, 0.912]
text:
  prompt: words
actions:
  arm: {hand_steps: {metres: 0.05, radians: 0.5}}
  gripper: {open: -1, closed: 1}
  rate: 20
  steps: 5
