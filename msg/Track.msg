# One object, followed through the episode, as it stands at a window's end.
uint32 PRESENCE_SEEN=0
# Unseen, with something in the way.
uint32 PRESENCE_OCCLUDED=1
# Unseen, under the track that `cover` names.
uint32 PRESENCE_COVERED=2
# Unseen, though its place is in plain view.
uint32 PRESENCE_GONE=3

# From 1, and never reused within an episode.
uint32 id
string class_name
# Where it is, or is believed to be while unseen.
Pixel point
# Its usual size in pixels. Radii follow it.
float32 size
uint32 presence
# When `presence` took its present value.
builtin_interfaces/Time presence_since
builtin_interfaces/Time first_seen
# Where it last stood still, and when it arrived there.
Pixel rest
builtin_interfaces/Time rested_at
# Whether it is away from `rest`.
bool moving
uint32[<=1] cover
# When a hand last stopped at it.
builtin_interfaces/Time[<=1] touched_at
Rival[] rivals
# Of its box at `rest`. They are 0 in a record of format 1 or 2.
float32 height
float32 width
# The last few, oldest first. The last has not ended while it is `moving`.
Trip[] trips
# When its box was last in plain view with nothing in it. Only a fixture has this.
builtin_interfaces/Time[<=1] clear_at
# When it was last seen to look otherwise than before, as it stood in plain view.
builtin_interfaces/Time[<=1] changed_at
