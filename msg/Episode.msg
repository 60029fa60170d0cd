# The conductor's account of the present or the last episode.
uint32 OUTCOME_RUNNING=0
uint32 OUTCOME_COMPLETED=1
uint32 OUTCOME_CANCELED=2
uint32 OUTCOME_FAILED=3
# The goal was never started.
uint32 OUTCOME_REFUSED=4

uint32 EXECUTION_AT_ONCE=0
# A demonstration is running, and the operator will say when it is over.
uint32 EXECUTION_ON_REQUEST=1
# The operator has said so: the execution starts with the next frame.
uint32 EXECUTION_REQUESTED=2
# It starts at `execution_start`.
uint32 EXECUTION_AT_STAMP=3

string id
# The task, in words that the grammar reads.
string instruction
uint32 execution
builtin_interfaces/Time execution_start
# Every notice so far, oldest first.
Notice[] notices
uint32 outcome
string reason
# How many ticks had been decided when it ended.
uint32 ticks
# What the operator asked for, if the grammar refused that and `instruction` is a model's plan for it. Else empty.
string request
