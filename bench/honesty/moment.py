"""The simulator's truth at one time."""

from dataclasses import dataclass

import numpy as np

from tabletop.frame import Frame
from tabletop.language import MIDDLES
from tabletop.panda import Vector
from tabletop.things import Thing


@dataclass(frozen=True)
class Moment:
    time: float
    things: dict[str, Thing]
    view: Frame
    # The body between the robot's fingers.
    held: str | None
    # The person's.
    fingertip: Vector
    # Whether the camera works, with no occluder before it.
    is_clear: bool

    def cover_of(self, body: str) -> str | None:
        return next((cup for cup, thing in self.things.items() if thing.hides(self.things[body])), None)

    def dish_under(self, body: str) -> str | None:
        """Only once the fingers have let go."""
        if self.held == body:
            return None
        dishes = (dish for dish in ("plate", "tray") if dish in self.things)
        return next((dish for dish in dishes if self.things[body].is_on(self.things[dish])), None)


def middle_of(thing: Thing) -> Vector:
    return np.add(thing.position, [0.0, 0.0, 0.0 if thing.kind == "cube" else MIDDLES[thing.kind]])
