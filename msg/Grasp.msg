# One stretch of holding something.
uint32 SENSED_BY_ROBOT=0
uint32 SENSED_BY_PIXELS=1

uint32 sensed_by
# The track that was taken. Empty when no hand was seen at one.
uint32[<=1] track
builtin_interfaces/Time began
# The hand's greatest rise since then, in metres. Empty without the hand's pose.
float32[<=1] rise
# How far the object, or the hand with it, has gone from where it was taken, in pixels.
float32 travel
builtin_interfaces/Time[<=1] ended
# Whether it ended with the fingers closing on nothing. If they never held anything, it ended as it began.
bool slipped
# How far up the picture the object has gone, in pixels.
float32 climb
# Whether the hand has been behind the object all the way, as one that pushes is.
bool is_a_push
