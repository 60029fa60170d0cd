"""The desired state of the arm over time, as ros2_control's joint trajectory controller works it out."""

from bisect import bisect_right
from typing import Any, NamedTuple

import numpy as np

from tabletop.panda import Vector


class Point(NamedTuple):
    time: float
    positions: Vector
    # Without them, the way to and from this point is a straight line.
    velocities: Vector | None


class Trajectory:
    def __init__(self, present: Point, points: list[Point]) -> None:
        """`present` is the desired state as the points arrive. It leads to the first, if that still lies ahead."""
        self._points = [present, *points] if not points or present.time < points[0].time else points
        self._times = [point.time for point in self._points]

    @classmethod
    def holding(cls, positions: Vector) -> "Trajectory":
        return cls(Point(0.0, positions, None), [])

    def followed_by(self, now: float, points: list[dict[str, Any]] | None) -> "Trajectory":
        """With the points of a lockstep request, if it has any."""
        if not points:
            return self
        timed = [Point(now + it["time"], *np.array([it["positions"], it["velocities"]])) for it in points]
        return Trajectory(Point(now, *self.sample(now)), timed)

    def sample(self, time: float) -> tuple[Vector, Vector]:
        after = bisect_right(self._times, time)
        if after in (0, len(self._points)):
            held = self._points[max(after - 1, 0)].positions
            return held, np.zeros_like(held)
        start, end = self._points[after - 1], self._points[after]
        span, elapsed = end.time - start.time, time - start.time
        slope = (end.positions - start.positions) / span
        if start.velocities is None or end.velocities is None:
            return start.positions + slope * elapsed, slope
        square = (3 * slope - 2 * start.velocities - end.velocities) / span
        cube = (start.velocities + end.velocities - 2 * slope) / span**2
        positions = start.positions + elapsed * (start.velocities + elapsed * (square + elapsed * cube))
        return positions, start.velocities + elapsed * (2 * square + 3 * elapsed * cube)
