"""The best that can be done with no memory: subgoals from the instruction and the true poses of what is in view."""

import numpy as np

from tabletop.follower import pointing_at
from tabletop.frame import Frame
from tabletop.guessing import REPEAT, any_of
from tabletop.judge import is_lifted
from tabletop.scene import Scene
from tabletop.skills import OPEN_WIDTH
from tabletop.tasks import TIMES
from tabletop.things import Thing, View


class Guesser:
    """It may keep to one guess until that carry ends, or the arm would waver between two."""

    def __init__(self, scene: Scene, seed: int) -> None:
        self._scene, self._seed, self._frame = scene, seed, Frame(scene.model)
        self._rng = np.random.default_rng([seed, *b"guess"])
        self._is_carrying, self._goes_to_the_tray = False, False

    def subgoal(self) -> str:
        view = self._scene.view()
        if cups := view.all("cup"):
            return f"lift the {pointing_at(any_of(cups, self._seed), self._frame)}"
        is_open = 2 * self._scene.positions[7] > OPEN_WIDTH
        self._is_carrying = not is_open and (self._is_carrying or any(map(is_lifted, view.all("cube"))))
        if not self._is_carrying:
            return f"pick up the {pointing_at(self._next_cube(view), self._frame)}"
        if self._goes_to_the_tray:
            return f"put it in the {pointing_at(view.all('tray')[0], self._frame)}"
        return f"put it on the {pointing_at(view.all('plate')[0], self._frame)}"

    def _next_cube(self, view: View) -> Thing:
        repeat = REPEAT.fullmatch(self._scene.setup.instruction)
        if repeat is None:
            return any_of(view.all("cube"), self._seed)
        (cube,) = (it for it in view.all("cube") if it.colour == repeat[1])
        (times,) = (count for count, words in TIMES.items() if words == repeat[2])
        # No other chance of stopping wins more often.
        self._goes_to_the_tray = cube.is_on(view.all("plate")[0]) and self._rng.random() < 1 / times
        return cube
