"""Whether an episode is won, from the simulator's truth."""

from typing import Literal

import numpy as np

from tabletop.model import CUBE_SIDE, DISH_HEIGHT, TRAY_HALF_SIDES
from tabletop.panda import Vector
from tabletop.tasks import Setup
from tabletop.things import Thing

Outcome = Literal["running", "won", "lost"]

# How far an underside must be above the table: 2 cm clear of a dish.
LIFTED = DISH_HEIGHT + 0.02
# How near to a point a cube must be put: its own side.
SAME_PLACE = CUBE_SIDE


def is_lifted(thing: Thing) -> bool:
    return bool(thing.position[2] - (CUBE_SIDE / 2 if thing.kind == "cube" else 0.0) > LIFTED)


class Judge:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.is_carrying = False
        self.set_downs = 0
        self.outcome: Outcome = "running"
        self.reason = "nothing has been lifted"

    def watch(self, things: dict[str, Thing], fingers_are_open: bool) -> None:
        if self.outcome != "running":
            return
        wanted = things[self._setup.wanted]
        if wrong := [thing for thing in things.values() if thing is not wanted and is_lifted(thing)]:
            self.outcome, self.reason = "lost", f"the wrong {wrong[0].kind} was lifted"
        elif is_lifted(wanted):
            self.is_carrying, self.reason = True, f"the right {wanted.kind} was lifted"
            if self._setup.destination is None:
                self.outcome = "won"
        elif self.is_carrying and fingers_are_open:
            dish = next((it for it in ("plate", "tray") if it in things and wanted.is_over(things[it])), None)
            if dish is None:
                self.reason = "the cube was let go beside the dishes"
            elif wanted.is_on(things[dish]):
                self._set_down(dish)
            else:
                self.reason = f"the cube was let go over the {dish}, but does not lie flat on it"

    def _set_down(self, dish: str) -> None:
        self.is_carrying = False
        self.set_downs += dish == "plate"
        asked = self._setup.set_downs
        self.reason = f"the cube reached the {dish}, with {self.set_downs} of {asked} set-downs on the plate"
        if dish == self._setup.destination:
            self.outcome = "won" if self.set_downs == asked else "lost"
        elif self.set_downs > asked:
            self.outcome = "lost"


class CarryJudge:
    """For a task with several carries. A win lasts only while every cube stays where it should be."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._carried: str | None = None
        # How many of an ordered task's carries have been made.
        self.set_downs = 0
        self.is_carrying = False
        self.outcome: Outcome = "running"
        self.reason = "nothing has been lifted"

    def watch(self, things: dict[str, Thing], fingers_are_open: bool) -> None:
        lifted = (name for name, it in things.items() if is_lifted(it) and not _is_in_the_tray(it, things))
        self._carried = next(lifted, self._carried)
        cube = things.get(self._carried or "")
        if self._carried and cube and fingers_are_open and (_is_down(cube) or _is_in_the_tray(cube, things)):
            self._set_down(self._carried, things)
        self.is_carrying = self._carried is not None
        if self.outcome == "lost":
            return
        ends = dict(self._setup.carries)
        astray = [cube for cube, place in ends.items() if not _is_at(things[cube], place, things)]
        has_made_all = not self._setup.is_ordered or self.set_downs == len(self._setup.carries)
        self.outcome = "won" if has_made_all and not astray and not self.is_carrying else "running"
        self.reason = f"{', '.join(astray) or 'no cube'} astray, after {self.set_downs} carries"

    def _set_down(self, cube: str, things: dict[str, Thing]) -> None:
        self._carried = None
        carries = self._setup.carries
        fits = [it == cube and _is_at(things[cube], place, things) for it, place in carries]
        if not self._setup.is_ordered or fits[self.set_downs : self.set_downs + 1] == [True]:
            self.set_downs += 1
        elif self.set_downs == len(carries) or cube != carries[self.set_downs][0]:
            self.outcome, self.reason = "lost", f"{cube} was carried out of turn"


def _is_down(cube: Thing) -> bool:
    return bool(cube.position[2] < CUBE_SIDE / 2 + DISH_HEIGHT + 0.003)


def _is_in_the_tray(cube: Thing, things: dict[str, Thing]) -> bool:
    """Three cubes fill it, so one may lean on its rim, or be wedged between the others."""
    offset = np.abs(cube.position - things["tray"].position)
    return bool(np.all(offset[:2] < TRAY_HALF_SIDES) and offset[2] < DISH_HEIGHT + 1.5 * CUBE_SIDE)


def _is_at(cube: Thing, place: str | Vector, things: dict[str, Thing]) -> bool:
    if isinstance(place, str):
        return _is_in_the_tray(cube, things) if place == "tray" else cube.is_on(things[place])
    return _is_down(cube) and cube.distance_across(place) < SAME_PLACE
