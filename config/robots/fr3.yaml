# A Franka Research 3 with its own hand. Each finger's joint is half the width.
gripper:
  model: Franka Hand
  joints: [fr3_finger_joint1, fr3_finger_joint2]
  closed: {position: 0.0, width: 0.0}
  # A homed hand may open just short of 0.08.
  open: {position: 0.039, width: 0.078}
hand: {link: fr3_hand, offset: [0.0, 0.0, 0.1034]}
arm:
  # Franka's rectangular limits, within which its speed limit does not depend on the position. Joint 4 goes further,
  # as RoboMME's policy bends it to -2.86. At this speed it still brakes for its end as early as Franka demands.
  joints:
    fr3_joint1: {position: [-2.3093, 2.3093], velocity: 2.0, acceleration: 10.0}
    fr3_joint2: {position: [-1.5133, 1.5133], velocity: 1.0, acceleration: 10.0}
    fr3_joint3: {position: [-2.4937, 2.4937], velocity: 1.5, acceleration: 10.0}
    fr3_joint4: {position: [-2.88, -0.4461], velocity: 1.0, acceleration: 10.0}
    fr3_joint5: {position: [-2.48, 2.48], velocity: 3.0, acceleration: 10.0}
    fr3_joint6: {position: [0.8521, 4.2094], velocity: 1.5, acceleration: 10.0}
    fr3_joint7: {position: [-2.6895, 2.6895], velocity: 3.0, acceleration: 10.0}
  # For an arm that stands on its table. Measure your own.
  workspace: {x: [0.15, 0.85], y: [-0.5, 0.5], z: [0.01, 0.8]}
  tracking_error: 0.15
  trajectory_topic: gamma_arm_controller/joint_trajectory
  gripper_action: {name: franka_gripper, type: FrankaHand, effort: 20.0}
