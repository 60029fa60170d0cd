"""What a person's hand does before the robot starts. It is scripted: what it carries follows it exactly."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tabletop.panda import Vector

# In metres a second. A cup then moves by under 0.7 of its size in a frame at 5 Hz.
CARRY_SPEED, REACH_SPEED = 0.23, 0.33
OUT_OF_SIGHT = np.array([0.0, 0.0, 0.27])


@dataclass(frozen=True)
class Stroke:
    began: float
    seconds: float
    start: Vector
    end: Vector
    # How far the middle of its arc lies from the straight line.
    bulge: Vector
    # Each carried body's origin, from the fingertip.
    carried: dict[str, Vector]

    def fingertip(self, time: float) -> Vector:
        share = min(max((time - self.began) / self.seconds, 0.0), 1.0)
        turn = math.pi * share
        return self.start + (self.end - self.start) * (1 - math.cos(turn)) / 2 + self.bulge * math.sin(turn)


class Demonstration:
    def __init__(self, start: Vector) -> None:
        self._strokes: list[Stroke] = []
        self._fingertip = start
        self.seconds = 0.0

    def wait(self, seconds: float) -> None:
        self._add(seconds, self._fingertip, np.zeros(3), {})

    def reach(self, end: Vector, hop: float = 0.0) -> None:
        seconds = max(0.4, float(np.linalg.norm(end - self._fingertip)) / REACH_SPEED)
        self._add(seconds, end, np.array([0.0, 0.0, hop]), {})

    def carry(self, carried: dict[str, Vector], end: Vector, bulge: Vector) -> None:
        half_axes = np.linalg.norm(end - self._fingertip) / 2, np.linalg.norm(bulge)
        self._add(math.pi * float(np.mean(half_axes)) / CARRY_SPEED, end, bulge, carried)

    def leave(self) -> None:
        self.reach(self._fingertip + OUT_OF_SIGHT)

    def speed_up(self, factor: float) -> None:
        """Everything so far. A factor under 1 slows it down."""
        self._strokes = [replace(it, began=it.began / factor, seconds=it.seconds / factor) for it in self._strokes]
        self.seconds /= factor

    def places(self, time: float) -> dict[str, Vector]:
        """The person's fingertip, and each body that has been carried so far."""
        places = {}
        for stroke in self._strokes:
            if stroke.began <= time:
                places["person"] = fingertip = stroke.fingertip(time)
                places |= {body: fingertip + offset for body, offset in stroke.carried.items()}
        return places

    def _add(self, seconds: float, end: Vector, bulge: Vector, carried: dict[str, Vector]) -> None:
        self._strokes.append(Stroke(self.seconds, seconds, self._fingertip, end, bulge, carried))
        self._fingertip = end
        self.seconds += seconds
