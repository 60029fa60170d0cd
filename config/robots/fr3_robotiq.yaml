# A Franka Research 3 with a Robotiq 2F-85, as DROID has it. The gripper's joint is an angle in radians.
gripper:
  model: Robotiq 2F-85
  joints: [robotiq_85_left_knuckle_joint]
  closed: {position: 0.79, width: 0.0}
  open: {position: 0.0, width: 0.085}
# From the flange, so that Franka's stock description will do. It is an estimate with an 11 mm coupling: measure yours.
hand: {link: fr3_link8, offset: [0.0, 0.0, 0.161]}
arm:
  # fr3.yaml explains these limits.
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
  # On Humble, the type is GripperCommand.
  gripper_action: {name: robotiq/robotiq_gripper_controller/gripper_cmd, type: ParallelGripperCommand, effort: 40.0}
