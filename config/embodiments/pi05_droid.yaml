# openpi's pi05_droid. Its "velocities" are steps of up to 0.2 rad from the measured position.
joints: 7
home: [0.0, -0.6283, 0.0, -2.5133, 0.0, 1.885, 0.0]
images:
  observation/exterior_image_1_left: {camera: front, size: 224}
  observation/wrist_image_left: {camera: wrist, size: 224}
state:
  observation/joint_position: [joints]
  observation/gripper_position: [closure]
text:
  prompt: words
actions:
  arm: {joint_steps: {radians: 0.2}}
  gripper: {open: 0, closed: 1}
  rate: 15
  steps: 8
