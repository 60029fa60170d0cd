# The end of a tick: the verified subgoal, or why there is none.
Tick tick
# The ruling on the proposal, if it held a subgoal.
Verdict[<=1] verdict
Subgoal[<=1] subgoal
# The plan's later steps, as far as the bank can ground them. A bag of gamma's keeps the first ten.
Subgoal[] remaining
# Why the arm must hold. Empty when it may act on the subgoal.
string hold
# Whether that is for good: a step has spent its budget, or the plan has failed.
bool given_up
HarnessState state
# What the operator must answer before the hold ends.
Doubt[<=1] doubt
Switch[<=1] next
