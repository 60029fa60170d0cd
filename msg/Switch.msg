# A change of subgoal that falls before the next tick. It rests on a prediction, and not on evidence.
Subgoal subgoal
# On the camera's clock.
builtin_interfaces/Time start
