# An event from outside the memory stage.
uint32 KIND_OPERATOR_CONFIRMED=0
uint32 KIND_EXECUTOR_SUCCEEDED=1
uint32 KIND_EXECUTOR_FAILED=2
uint32 KIND_OPERATOR_ANSWERED=3
# text: a correction, the next instruction or a question, in the operator's words.
uint32 KIND_OPERATOR_SAID=4

uint32 kind
uint32 plan_step
string text
# For an answer: the doubt's subject, then the chosen candidate.
Object[] objects
