# One stretch in which what the hand holds leans away from how it was taken.
uint32[<=1] track
builtin_interfaces/Time began
# The greatest lean, and where the hand was in the picture then.
float32 degrees
Pixel[<=1] over
# When it had come upright again.
builtin_interfaces/Time[<=1] ended
