# What the policy should do.
# The step's place in the plan, from 0. It tells two equal sentences in a row apart.
uint32 plan_step
# Empty once the whole plan is completed.
Step[<=1] step
string text
