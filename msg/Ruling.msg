# A verdict, for a person to read. The same verdict on several ticks in a row is one ruling, with the last one's evidence.
# The first of those ticks.
Tick tick
uint32 ticks
Verdict verdict
