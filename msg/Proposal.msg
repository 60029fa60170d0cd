# The reasoner's answer to one bank. Nothing acts on it until the harness has ruled.
Tick tick
# The back end's name.
string reasoner
# A model's answer as it came. Empty for the plan.
string raw_answer
Subgoal[<=1] subgoal
# Why there is no subgoal. With neither, the answer was none of the pack's sentences.
string reason
