"""A kitchen for the simulated Panda: two drawers, a door, a low cubby and a can, with a local stand-in policy."""

# It chooses the renderer, which must come before mujoco.
import tabletop  # noqa: F401
