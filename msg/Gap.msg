# Samples that a window should hold and does not.
uint32 INPUT_CAMERA=0
uint32 INPUT_HAND=1
uint32 INPUT_GRIPPER=2

uint32 input
uint32 missing
uint32 expected
