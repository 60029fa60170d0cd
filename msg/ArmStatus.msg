# What the executor is doing.
# Why the arm holds. Empty while it acts.
string hold
# Whether only the `resume` service ends that hold.
bool is_latched
# Whether commands go to `gamma/dry_run/trajectory`, and not to the arm.
bool is_dry_run
# The subgoal as the policy is told it.
string prompt
# How long the policy's last answer took.
float32 policy_seconds
