# DROID's robot: a Franka Research 3 under franka_ros2, and a Robotiq 2F-85 under robotiq.launch.xml. See docs/real-arm.md.
/**:
  ros__parameters:
    robot: fr3_robotiq
    # Its `joint_states` is stamped anew on a timer, so there a dead arm looks fresh.
    joint_topic: franka/joint_states
    gripper_topic: robotiq/joint_states
    embodiment: pi05_droid
