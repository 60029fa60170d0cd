# One thing that the executor can do alone. Poses are of the point between the fingers, in the URDF's root frame.

# Goes to the one pose's position in a straight line, and keeps the hand's orientation.
uint32 KIND_MOVE=0
# Turns to the one pose's orientation, and keeps the position.
uint32 KIND_ORIENT=1
uint32 KIND_OPEN=2
uint32 KIND_CLOSE=3
# Says whether the hand could go through the poses. Nothing moves.
uint32 KIND_CHECK=4
# Gives the point that the fixed camera's depth shows at `pixel`. Nothing moves.
uint32 KIND_LOCATE=5
# Gives the point a metre along the wrist camera's ray through `pixel`. Nothing moves.
uint32 KIND_SIGHT=6
# Hands the arm to the policy.
uint32 KIND_VLA_ACT=7

uint32 kind
geometry_msgs/Pose[] poses
# In the pack's frame.
Pixel pixel
# For KIND_VLA_ACT.
Invocation[<=1] invocation
