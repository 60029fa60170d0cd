# A look-alike that a track may have changed places with.
uint32 track
# When that last became possible.
builtin_interfaces/Time at
