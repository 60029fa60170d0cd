# How a primitive has left the arm, and what it has found.
builtin_interfaces/Time stamp
geometry_msgs/Pose hand
float64 gripper_width
# For KIND_LOCATE and KIND_SIGHT: the point, and where the camera is.
geometry_msgs/Point point
geometry_msgs/Point eye
