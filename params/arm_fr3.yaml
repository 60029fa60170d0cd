# A Franka Research 3 under franka_ros2. See docs/real-arm.md.
/**:
  ros__parameters:
    robot: fr3
    # Its `joint_states` is stamped anew on a timer, so there a dead arm looks fresh.
    joint_topic: franka/joint_states
    gripper_topic: franka_gripper/joint_states
    embodiment: pi05_droid
