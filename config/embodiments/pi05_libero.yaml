# openpi's pi05_libero. It knows mirror images, as its client turns frames that the simulator has only flipped.
# For frames straight from that simulator, put `turn` in place of `mirror`.
joints: 7
home: [0.0, -0.161, 0.0, -2.4446, 0.0, 2.2268, 0.7854]
gripper_model: Franka Hand
images:
  observation/image: {camera: front, size: 224, mirror: true}
  observation/wrist_image: {camera: wrist, size: 224, mirror: true}
state:
  observation/state: [hand_position, hand_rotation, fingers]
# Where the arm stands in LIBERO's table scenes.
base: [-0.66, 0.0, 0.912]
text:
  prompt: words
actions:
  arm: {hand_steps: {metres: 0.05, radians: 0.5, share: 0.27}}
  gripper: {open: -1, closed: 1}
  rate: 20
  steps: 5
