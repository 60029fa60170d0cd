# An object as a line or a subgoal cites it.
# Its track, or 0 where an agent gave only a class and a point.
uint32 track
string class_name
Pixel point
