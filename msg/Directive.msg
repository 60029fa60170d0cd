# What the robot should be doing now. Each tick renews it.
# The window that it rests on.
Tick tick
# Empty while the arm must hold.
Subgoal[<=1] subgoal
# Why it must hold.
string hold
# What the operator must answer before the hold ends.
Doubt[<=1] doubt
Switch[<=1] next
