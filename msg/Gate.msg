# One of Baton's checks, as a verdict.
string episode
# On the robot's clock.
builtin_interfaces/Time stamp
uint32 plan_step
Verdict verdict
