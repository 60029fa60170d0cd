# What the robot should be doing now. Each tick renews it.
# The window that it rests on.
Tick tick
# Empty while the arm must hold.
Subgoal[<=1] subgoal
# Why it must hold.
string hold
