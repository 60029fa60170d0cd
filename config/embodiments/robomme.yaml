# RoboMME's π0.5 that was trained on grounded subgoals (GroundSG). Its server listens on port 8000, unless it is told
# otherwise; RoboMME's own client looks for it on 8011.
joints: 7
home: [0.0, 0.0, 0.0, -1.5708, 0.0, 1.5708, 0.7854]
gripper_model: Franka Hand
images:
  observation/image: {camera: front}
  observation/wrist_image: {camera: wrist, size: 256}
state:
  observation/state: [joints, finger]
text:
  prompt: instruction
  grounded_subgoal: subgoal
  simple_subgoal: subgoal
actions:
  arm: joints
  gripper: {open: 1, closed: -1}
  rate: 20
  steps: 16
