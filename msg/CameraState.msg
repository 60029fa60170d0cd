# What the pictures say of the camera itself.
uint32 SIGHT_CLEAR=0
uint32 SIGHT_DARK=1
# All of one colour, or with no colour and nothing of the pack in it.
uint32 SIGHT_GREY=2
# A camera that has noise repeats one picture.
uint32 SIGHT_FROZEN=3
# The background is not the bench's: the view is blocked, or the camera has moved too far to be followed.
uint32 SIGHT_LOST=4

# Of the window's last frame.
uint32 sight
# When it was last seen to move. Every point of a window's tracks is in the picture as it is now.
builtin_interfaces/Time[<=1] moved_at
