# One predicate, tried on a window.
string predicate
# When it came true. Empty when it does not hold.
builtin_interfaces/Time[<=1] held_at
# What was measured, for a person to read.
string detail
# For one that does not hold: true if that is for want of a measurement, and false if it was measured not to.
bool is_unknown
