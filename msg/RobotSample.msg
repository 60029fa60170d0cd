# The robot's state at one control step.
builtin_interfaces/Time stamp
# The point between the fingers, in a frame whose z axis points up.
geometry_msgs/Pose[<=1] hand
# The distance between the fingers, in metres.
float64[<=1] gripper_width
# Where a calibrated camera shows `hand`, in the picture as the episode began.
Pixel[<=1] hand_point
