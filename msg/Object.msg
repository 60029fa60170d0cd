# An object as a line or a subgoal cites it.
# In a step, it is a place on the bench and no object. The class is that of what stood there, or is to stand there.
uint32 TRACK_PLACE=4294967295

# Its track, or 0 where an agent gave only a class and a point.
uint32 track
string class_name
Pixel point
