# One step of the plan, and how far it has come.
uint32 PROGRESS_DONE=0
# The arm is at it, or will be once a hold ends.
uint32 PROGRESS_CURRENT=1
uint32 PROGRESS_LATER=2

uint32 progress
string text
# For the current step: what its evidence still lacks.
string awaiting
