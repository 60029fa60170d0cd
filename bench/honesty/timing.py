"""The bench's clock."""

# Control steps a second.
RATE = 30
# The `tabletop` pack's tick.
TICK_SECONDS = 0.8
STEPS_TO_A_TICK = round(TICK_SECONDS * RATE)
# How long gamma has to notice what the camera shows, and how long a hold may last and still be a moment.
TWO_TICKS = 2 * TICK_SECONDS
