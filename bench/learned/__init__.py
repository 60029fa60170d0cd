"""A small learned policy for the simulated table. It reads pixels, joints and the subgoal, and nothing else."""

# It chooses the renderer, which it must do before mujoco is imported.
import tabletop  # noqa: F401
