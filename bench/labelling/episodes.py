"""Episodes of `repeat` as a scripted teleoperator would record them: done right, or with one mistake."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Literal

import numpy as np

from tabletop.follower import FINISHED, obey, stand_in_for
from tabletop.frame import Frame
from tabletop.judge import is_lifted
from tabletop.language import MIDDLES
from tabletop.model import CUBE_SIDE
from tabletop.panda import TICK
from tabletop.scene import Scene

# The recording goes on for this long after the last move, as it does until a person presses the key.
LAST_SECONDS = 2.4
MOVE_SECONDS = 30.0


class Mistake(Enum):
    NONE = "none"
    GIVES_UP = "the last carry is left out"
    WRONG_DISH = "the cube ends on the plate"
    WRONG_CUBE = "the other cube is carried"
    ONE_TOO_FEW = "one set-down on the plate too few"
    ONE_TOO_MANY = "one set-down on the plate too many"


@dataclass(frozen=True)
class Boundary:
    """A cube has been lifted clear of the dishes, or let go on one."""

    time: float
    verb: Literal["pick", "put"]
    # Whether it ends a step of the instruction, with no mistake before it.
    is_due: bool


def carries_of(set_downs: int, mistake: Mistake) -> list[tuple[str, str]]:
    cube = "cube1" if mistake is Mistake.WRONG_CUBE else "cube0"
    set_downs += {Mistake.ONE_TOO_FEW: -1, Mistake.ONE_TOO_MANY: 1}.get(mistake, 0)
    last = {Mistake.GIVES_UP: [], Mistake.WRONG_DISH: ["plate"]}.get(mistake, ["tray"])
    return [(cube, dish) for dish in ["plate"] * set_downs + last]


class Teleoperator:
    def __init__(self, scene: Scene, seed: int, mistake: Mistake) -> None:
        self._scene, self._mistake, self._frame = scene, mistake, Frame(scene.model)
        self._subgoal = FINISHED
        self._ticks = obey(scene, stand_in_for(scene, seed), lambda: self._subgoal)
        self.boundaries: list[Boundary] = []

    def play(self) -> Iterator[None]:
        """Yields after each tick of the physics."""
        for cube, dish in carries_of(self._scene.setup.set_downs, self._mistake):
            yield from self._move("pick", cube, dish)
            yield from self._move("put", cube, dish)
        for _ in range(round(LAST_SECONDS / TICK)):
            yield next(self._ticks)

    def _move(self, verb: Literal["pick", "put"], cube: str, dish: str) -> Iterator[None]:
        scene = self._scene
        for _ in range(round(MOVE_SECONDS / TICK)):
            words = "pick up the" if verb == "pick" else f"put it {'on' if dish == 'plate' else 'in'} the"
            thing = scene.things()[cube if verb == "pick" else dish]
            row, col = self._frame.point_of(np.array([*thing.position[:2], MIDDLES[thing.kind]]))
            self._subgoal = f"{words} {thing.label} at <{row:.0f}, {col:.0f}>"
            yield next(self._ticks)
            if self._is_done(verb, cube, dish):
                self.boundaries.append(Boundary(scene.data.time, verb, scene.judge.outcome != "lost"))
                return
        raise RuntimeError(f"the stand-in did not {self._subgoal}")

    def _is_done(self, verb: str, cube: str, dish: str) -> bool:
        things = self._scene.things()
        if verb == "pick":
            return is_lifted(things[cube])
        fingers_are_open = self._scene.positions[7] > CUBE_SIDE / 2 + 0.002
        return bool(fingers_are_open) and things[cube].is_on(things[dish])
