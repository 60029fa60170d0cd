# How long one stage worked on one tick.
Tick tick
# grounding, writer, ruling, bank, reasoner or deciding. `latency` is the whole way, from the arrival of the window's
# last frame until its subgoal is heard.
string stage
float32 seconds
