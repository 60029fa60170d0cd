# A UR5e with a Robotiq 2F-85, whose joint is an angle in radians. The width is taken as linear in it.
gripper:
  model: Robotiq 2F-85
  joints: [robotiq_85_left_knuckle_joint]
  closed: {position: 0.79, width: 0.0}
  open: {position: 0.0, width: 0.085}
hand: {link: robotiq_85_base_link, offset: [0.0, 0.0, 0.15]}
arm:
  # Positions and velocities are UR's. It publishes no limit on acceleration, and 5 is a cautious one.
  joints:
    shoulder_pan_joint: {position: [-6.283, 6.283], velocity: 3.14, acceleration: 5.0}
    shoulder_lift_joint: {position: [-6.283, 6.283], velocity: 3.14, acceleration: 5.0}
    elbow_joint: {position: [-3.141, 3.141], velocity: 3.14, acceleration: 5.0}
    wrist_1_joint: {position: [-6.283, 6.283], velocity: 3.14, acceleration: 5.0}
    wrist_2_joint: {position: [-6.283, 6.283], velocity: 3.14, acceleration: 5.0}
    wrist_3_joint: {position: [-6.283, 6.283], velocity: 3.14, acceleration: 5.0}
  # For an arm that stands on its table. Measure your own.
  workspace: {x: [0.15, 0.8], y: [-0.5, 0.5], z: [0.01, 0.7]}
  tracking_error: 0.15
  # The hand points down, in front of the base. Put your data's start pose here.
  home: [0.0, -1.5708, 1.5708, -1.5708, -1.5708, 0.0]
  trajectory_topic: gamma_arm_controller/joint_trajectory
  # On Humble, the type is GripperCommand.
  gripper_action: {name: robotiq_gripper_controller/gripper_cmd, type: ParallelGripperCommand, effort: 40.0}
