# A π0.5 that was trained on RoboMemArena's subtasks. Its pictures are upright, and squashed to the pack's frame.
joints: 7
home: [0.0, -0.161, 0.0, -2.4446, 0.0, 2.2268, 0.7854]
gripper_model: Franka Hand
images:
  observation/image: {camera: front}
  observation/wrist_image: {camera: wrist}
state:
  observation/state: [hand_position, hand_rotation, fingers]
# Where the arm stands in the coffee-table scene.
base: [-0.51, 0.0, 0.41]
text:
  prompt: words
actions:
  arm: {hand_steps: {metres: 0.05, radians: 0.5, share: 0.27}}
  gripper: {open: -1, closed: 1}
  rate: 20
  steps: 5
