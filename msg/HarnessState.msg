# All that the harness carries from one tick to the next.
Deferral[] deferred
Attempt[<=1] attempt
# How long the arm has been held since the plan last moved, or the operator answered.
float64 held_seconds
