"""What stands on the table, as a camera could tell."""

import math
from dataclasses import dataclass

import numpy as np

from tabletop.model import CUBE_SIDE, CUP_RADIUS, DISH_HEIGHT, PLATE_RADIUS, TRAY_HALF_SIDES
from tabletop.panda import Vector


@dataclass(frozen=True)
class Thing:
    # cube, cup, plate or tray.
    kind: str
    colour: str | None
    # A cube's centre, or the middle of anything else's underside.
    position: Vector
    yaw: float

    @property
    def label(self) -> str:
        return f"{self.colour} {self.kind}" if self.colour else self.kind

    def distance_across(self, point: Vector) -> float:
        return math.dist(self.position[:2], point[:2])

    def hides(self, other: "Thing") -> bool:
        is_standing_cup = self.kind == "cup" and self.position[2] < CUBE_SIDE / 2
        return bool(is_standing_cup and other.kind == "cube" and self.distance_across(other.position) < CUP_RADIUS)

    def is_on(self, dish: "Thing") -> bool:
        return bool(abs(self.position[2] - DISH_HEIGHT - CUBE_SIDE / 2) <= 0.003) and self.is_over(dish)

    def is_over(self, dish: "Thing") -> bool:
        if dish.kind == "plate":
            return self.distance_across(dish.position) < PLATE_RADIUS
        return bool(np.all(np.abs(self.position - dish.position)[:2] < TRAY_HALF_SIDES))


@dataclass(frozen=True)
class View:
    """All that the stand-in may know of the scene. A cube under a cup is not in it."""

    things: list[Thing]
    # Positive while the fingers open.
    finger_speed: float

    def all(self, kind: str) -> list[Thing]:
        return [thing for thing in self.things if thing.kind == kind]
