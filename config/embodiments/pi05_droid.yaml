# openpi's pi05_droid. Its "velocities" are set-points up to 0.2 rad away, of which its soft arm covers under half.
joints: 7
home: [0.0, -0.6283, 0.0, -2.5133, 0.0, 1.885, 0.0]
gripper_model: Robotiq 2F-85
images:
  observation/exterior_image_1_left: {camera: front, size: 224}
  observation/wrist_image_left: {camera: wrist, size: 224}
state:
  observation/joint_position: [joints]
  observation/gripper_position: [closure]
text:
  prompt: words
actions:
  arm: {joint_steps: {radians: 0.2, share: 0.45}}
  gripper: {open: 0, closed: 1}
  rate: 15
  steps: 8
