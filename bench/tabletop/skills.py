"""The stand-in's next move in a pick or a set-down, from the present state alone."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tabletop.kinematics import HandPose
from tabletop.model import CUBE_SIDE, CUP_HEIGHT, DISH_HEIGHT, FOOT_HEIGHT, FOOT_WIDTH
from tabletop.panda import Vector
from tabletop.things import Thing, View

# Where each kind is taken, above its origin, and how wide it is there.
GRIP_HEIGHTS = {"cube": 0.003, "cup": CUP_HEIGHT + FOOT_HEIGHT / 2 + 0.003}
GRIP_WIDTHS = {"cube": CUBE_SIDE, "cup": FOOT_WIDTH}
CARRY_HEIGHTS = {"cube": 0.095, "cup": 0.14}
# Where the fingers would come down on a rim or another cube, they let go this much higher.
DROP_HEIGHT = 0.028
OPEN_WIDTH = 0.07
FINGERS_MOVING = 0.01
# In radians. Fingers that are turned by less than this push an object square as they close.
SQUARE = 0.2
# How far from the goal's height the hand may be. Much deeper, the fingers close on a cup's body, and not its foot.
HEIGHT_TOLERANCE = 0.006


class Move(NamedTuple):
    # `None` stays where it is.
    goal: HandPose | None
    closed: bool


def grip_point(thing: Thing) -> Vector:
    return np.add(thing.position, [0.0, 0.0, GRIP_HEIGHTS[thing.kind]])


def square_to(thing: Thing, yaw: float) -> float:
    """The yaw nearest to that one at which the fingers meet two faces."""
    return yaw + math.remainder(thing.yaw - yaw, math.pi / 2)


@dataclass(frozen=True)
class Situation:
    hand: HandPose
    width: float
    view: View
    # Whether a grasp that is under way goes wrong now.
    fumbles: bool

    @property
    def held(self) -> Thing | None:
        for thing in self.view.things:
            fits = thing.kind in GRIP_WIDTHS and -0.004 < self.width - GRIP_WIDTHS[thing.kind] < 0.006
            if fits and math.dist(grip_point(thing), self.hand.position) < 0.03:
                return thing
        return None

    @property
    def fingers_are_moving(self) -> bool:
        return abs(self.view.finger_speed) > FINGERS_MOVING

    def stay(self) -> Move:
        return Move(None, self.view.finger_speed < 0 if self.fingers_are_moving else self.width < OPEN_WIDTH)

    def rise(self, kind: str, closed: bool, yaw: float | None = None) -> Move:
        x, y, z = self.hand.position
        if z > CARRY_HEIGHTS[kind] - 0.005 and yaw is None:
            return Move(None, closed)
        return Move(HandPose(np.array([x, y, CARRY_HEIGHTS[kind]]), self.hand.yaw if yaw is None else yaw), closed)

    def pick(self, thing: Thing, yaw: float = 0.0) -> Move:
        if held := self.held:
            return self.rise(held.kind, closed=True)
        if self.width < GRIP_WIDTHS[thing.kind] - 0.004:
            return Move(None, closed=False)
        goal = HandPose(grip_point(thing), square_to(thing, yaw))
        is_square = abs(goal.yaw - self.hand.yaw) < SQUARE
        is_too_deep = goal.position[2] - self.hand.position[2] > HEIGHT_TOLERANCE
        if is_square and not is_too_deep and self._is_at(goal, across=0.008):
            return Move(None, closed=True)
        if self.width < OPEN_WIDTH:
            return Move(None, closed=False)
        is_just_above = 0.05 < self.hand.position[2] - goal.position[2] < 0.1 and self._across(goal) < 0.015
        if self.fumbles and is_square and is_just_above:
            return Move(None, closed=True)
        return self._approach(goal, thing.kind, closed=False)

    def put(self, dish: Thing) -> Move:
        held = self.held
        if held is None:
            return self.rise("cube", closed=False)
        resting = (0.0 if dish.kind == "table" else DISH_HEIGHT) + (CUBE_SIDE / 2 if held.kind == "cube" else 0.0)
        if self._is_tight(dish):
            resting += DROP_HEIGHT
        goal = HandPose(np.array([*dish.position[:2], resting]) + self.hand.position - held.position, self.hand.yaw)
        if self._is_at(goal, across=0.015):
            return Move(None, closed=False)
        return self._approach(goal, held.kind, closed=True)

    def _is_tight(self, dish: Thing) -> bool:
        """Whether it is a spot at an end of the tray, or the tray has a cube in it."""
        return dish.kind == "tray" and any(
            tray.distance_across(dish.position) > 0 or any(cube.is_on(tray) for cube in self.view.all("cube"))
            for tray in self.view.all("tray")
        )

    def _across(self, goal: HandPose) -> float:
        return math.dist(goal.position[:2], self.hand.position[:2])

    def _is_at(self, goal: HandPose, across: float) -> bool:
        return self._across(goal) < across and self.hand.position[2] - goal.position[2] < HEIGHT_TOLERANCE

    def _approach(self, goal: HandPose, kind: str, closed: bool) -> Move:
        """Up, across and down, one leg to a chunk, so that a slow arm cuts no corner."""
        across, turn = self._across(goal), abs(goal.yaw - self.hand.yaw)
        if across < 0.02 and turn < SQUARE:
            return Move(goal, closed)
        if self.hand.position[2] < CARRY_HEIGHTS[kind] - 0.03:
            return self.rise(kind, closed)
        return Move(HandPose(np.array([*goal.position[:2], CARRY_HEIGHTS[kind]]), goal.yaw), closed)
