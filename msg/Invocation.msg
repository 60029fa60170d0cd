# What the policy is told, and when it must stop. A grasp is kept unless it stops on a release.

# The fingers have stalled on something.
uint32 UNTIL_GRASPED=0
# And the hand has then risen by `rise` metres.
uint32 UNTIL_LIFTED=1
# The fingers have let go of what they held.
uint32 UNTIL_RELEASED=2
# The harness has gone on to a step after `plan_step`.
uint32 UNTIL_COMPLETED=3

string instruction
# With its points, and in words alone. The embodiment says which the policy gets.
string subgoal
string words
uint32 until
float64 rise
uint32 plan_step
# It fails once the policy has acted for this long.
float64 seconds
