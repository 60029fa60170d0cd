# The subgoal in force, and how far it has come.
Subgoal subgoal
builtin_interfaces/Time began
# How often the executor has failed at it.
uint32 failures
# The reason that the executor gave for the last.
string last_failure
# The tick on which all its evidence first held, and that evidence.
uint32[<=1] evidenced_seq
Evidence[] evidence
# Each object that would do as well in one of the step's slots. The step follows the one that the hand takes.
Argument[] stand_ins
