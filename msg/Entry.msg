# An admitted event, on its way into the bank.
uint32 SOURCE_WRITER=0
# The writer missed it, and the harness raised it.
uint32 SOURCE_HARNESS=1
# It rests on the operator's word alone.
uint32 SOURCE_OPERATOR=2
# It rests on a model's word. Nothing that was measured speaks against it.
uint32 SOURCE_MODEL=3

Event event
string text
# When its evidence came true. Agents are never shown this, as models learn to use it as a clock.
builtin_interfaces/Time happened
uint32 source
