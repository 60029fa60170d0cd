# The writer's answer to one window. It is sent even when it holds no claim.
Tick tick
# The back end's name.
string writer
# A model's answer as it came. Empty for the rules.
string raw_answer
Claim[] claims
