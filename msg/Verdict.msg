# The harness's ruling on one claim.
uint32 KIND_ADMIT=0
uint32 KIND_DEFER=1
uint32 KIND_CORRECT=2
uint32 KIND_REJECT=3

# A line about the scene or the demonstration.
uint32 SUBJECT_EVENT=0
# A line that says a step is completed.
uint32 SUBJECT_PROGRESS=1
# A proposed subgoal and its points.
uint32 SUBJECT_GROUNDING=2
# Baton's: the rival that fits the later steps, the state at a boundary, the wrist view before the policy, and the rest.
uint32 SUBJECT_LOOKAHEAD=3
uint32 SUBJECT_HANDOFF=4
uint32 SUBJECT_INVOCATION=5
uint32 SUBJECT_SKILL=6

uint32 kind
uint32 subject
string claim
# What stands in the claim's place after a correction.
string[<=1] correction
string reason
Evidence[] evidence
