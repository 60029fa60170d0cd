# One predicate, tried on a window.
string predicate
# When it came true. Empty when it does not hold.
builtin_interfaces/Time[<=1] held_at
# What was measured, for a person to read.
string detail
