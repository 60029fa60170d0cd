# A Franka Research 3 and its own hand under franka_ros2. See docs/real-arm.md.
/**:
  ros__parameters:
    robot: fr3
    # Its `joint_states` is stamped anew on a timer, so there a dead arm looks fresh.
    joint_topic: franka/joint_states
    gripper_topic: franka_gripper/joint_states
    # pi05_droid was trained with another gripper: see arm_fr3_robotiq.yaml.
    embodiment: robomme
