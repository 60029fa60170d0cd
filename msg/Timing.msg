# How long one stage worked on one tick.
Tick tick
# grounding, writer, ruling, bank, reasoner or deciding.
string stage
float32 seconds
