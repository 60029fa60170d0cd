# What the robot should be doing now. Each tick renews it.
# The harness has given no subgoal to act on. It is also the value while nothing holds the arm.
uint32 HOLD_CAUSE_HARNESS=0
uint32 HOLD_CAUSE_NO_EPISODE=1
# The episode's first tick has not been decided.
uint32 HOLD_CAUSE_STARTING=2
# The last subgoal is too old to act on.
uint32 HOLD_CAUSE_STALE=3
# A node has asked for it, as for a full disk.
uint32 HOLD_CAUSE_NODE=4
uint32 HOLD_CAUSE_ENDED=5

# The window that it rests on.
Tick tick
# Empty while the arm must hold.
Subgoal[<=1] subgoal
# Why it must hold, for a person and for a program.
string hold
uint32 hold_cause
# What the operator must answer before the hold ends.
Doubt[<=1] doubt
Switch[<=1] next
