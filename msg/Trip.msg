# An object's way from one rest to the next.
builtin_interfaces/Time began
Pixel origin
# Its box's height over its width, at `origin`.
float32 upright_aspect
# The point of the way that is furthest from `origin`.
Pixel farthest
# Where it came to rest, or else where it is.
Pixel to
builtin_interfaces/Time[<=1] ended
# Whether `origin` has since been seen in plain view, with nothing there.
bool is_vacated
