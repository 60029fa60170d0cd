# Opens every tick message. Stages join on (episode, seq) and ignore repeats.
uint32 PHASE_DEMONSTRATION=0
uint32 PHASE_EXECUTION=1

string episode
# Counts the episode's windows from 0, across both phases.
uint32 seq
uint32 phase
# Counts the phase's windows from 0. Window 0 holds the phase's first frame alone.
uint32 number
# The window's end, on the camera's clock.
builtin_interfaces/Time end
