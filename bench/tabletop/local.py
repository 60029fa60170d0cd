"""What makes the kitchen's and RoboMemArena's stand-ins local: they finish only a contact that lies nearly ahead."""

from typing import NamedTuple

import numpy as np

from tabletop.panda import Vector

# In metres: how far to the side a stand-in corrects, with an empty hand and with a full one.
GRASP_BASIN, PLACE_BASIN = 0.02, 0.04
# In metres along the hand's axis: how far ahead it goes, and how far it backs off from an overshoot.
REACH, OVERSHOOT = 0.35, 0.03


class Offset(NamedTuple):
    """From the hand to a goal, in metres."""

    along: float
    aside: float

    @classmethod
    def of(cls, goal: Vector, hand: Vector, axis: Vector) -> "Offset":
        along = float((goal - hand) @ axis)
        return cls(along, float(np.linalg.norm(goal - hand - along * axis)))

    def is_within(self, basin: float, overshoot: float = OVERSHOOT) -> bool:
        return self.aside < basin and -overshoot < self.along < REACH
