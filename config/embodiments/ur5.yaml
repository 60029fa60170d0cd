# openpi's UR5 example, which needs a fine-tune of your own. The example fixes the keys and the absolute joints.
# The gripper's scale and the rate are your data's: check them.
joints: 6
images:
  base_rgb: {camera: front, size: 224}
  wrist_rgb: {camera: wrist, size: 224}
state:
  joints: [joints]
  gripper: [closure]
text:
  prompt: words
actions:
  arm: joints
  gripper: {open: 0, closed: 1}
  rate: 20
  steps: 10
