# A UR5e and a Robotiq 2F-85 under ros2_control. See docs/real-arm.md.
/**:
  ros__parameters:
    robot: ur5e_robotiq
    embodiment: ur5
