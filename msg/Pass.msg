# An object that moves by itself went over a fixture.
uint32 track
uint32 fixture
# When it was nearest, between two frames.
builtin_interfaces/Time at
