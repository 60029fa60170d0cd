# A Franka Emika Panda with its own hand. Each finger's joint is half the width.
gripper:
  model: Franka Hand
  joints: [panda_finger_joint1, panda_finger_joint2]
  closed: {position: 0.0, width: 0.0}
  open: {position: 0.04, width: 0.08}
hand: {link: panda_hand, offset: [0.0, 0.0, 0.1034]}
arm:
  # Franka's published limits.
  joints:
    panda_joint1: {position: [-2.8973, 2.8973], velocity: 2.175, acceleration: 15.0}
    panda_joint2: {position: [-1.7628, 1.7628], velocity: 2.175, acceleration: 7.5}
    panda_joint3: {position: [-2.8973, 2.8973], velocity: 2.175, acceleration: 10.0}
    panda_joint4: {position: [-3.0718, -0.0698], velocity: 2.175, acceleration: 12.5}
    panda_joint5: {position: [-2.8973, 2.8973], velocity: 2.61, acceleration: 15.0}
    panda_joint6: {position: [-0.0175, 3.7525], velocity: 2.61, acceleration: 20.0}
    panda_joint7: {position: [-2.8973, 2.8973], velocity: 2.61, acceleration: 20.0}
  # For an arm that stands on its table. Measure your own.
  workspace: {x: [0.15, 0.85], y: [-0.5, 0.5], z: [0.0, 0.8]}
  tracking_error: 0.15
  trajectory_topic: joint_trajectory_controller/joint_trajectory
  gripper_action: {name: gripper_controller/gripper_cmd, type: GripperCommand, effort: 20.0}
